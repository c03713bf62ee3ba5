package reports

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/diagram"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// What one scenario shows at most.
const (
	maxTitle        = 160
	maxAbout        = 2000
	pageRemarks     = 3
	pageComparisons = 12
	pageFaults      = 10
	pageOutputBytes = 4 << 10
)

// scenarioPage is one scenario's part of the page.
type scenarioPage struct {
	Scenario
	Anchor anchor
	Open   bool
	Took   string

	Remarks         []remark
	MoreRemarks     int
	MoreComparisons int
	Runs            []runPage
}

// runPage is the evidence from one history.
type runPage struct {
	// Heading is empty unless the scenario ran twice.
	Heading    string
	Story      []string
	Faults     []faultEvidence
	MoreFaults int
	Diagram    template.HTML
	Output     string
}

// faultEvidence is a fault, and what was seen when it first fired.
type faultEvidence struct {
	What, Seen string
	Fired      int
	At         string
	Optional   bool
}

// deciding returns the history on which a scenario's verdict rests. The scenario must have run.
func (rec Record) deciding(s Scenario) history.History {
	return rec.Histories[s.Histories[len(s.Histories)-1]]
}

func (v *scenarioPage) fill(rec Record, rows int) {
	v.About, v.Reason = plain.Clip(v.About, maxAbout), plain.Clip(v.Reason, maxAbout)
	if v.Verdict == checks.Skipped || len(v.Histories) == 0 {
		return
	}
	v.Took = plain.Duration(time.Duration(v.Seconds * float64(time.Second)))
	v.Remarks, v.MoreRemarks = remarks(v.Scenario, pageRemarks)
	v.Comparisons, v.MoreComparisons = firstOf(v.Comparisons, pageComparisons, func(c checks.Comparison) bool { return !c.Met })
	var subjects []string
	for _, finding := range v.findings() {
		subjects = append(subjects, finding.Subject)
	}
	for n, index := range v.Histories {
		h := rec.Histories[index]
		run := runPage{Story: story(h, subjects), Diagram: diagram.Draw(h, diagram.Options{Rows: rows, Subjects: subjects})}
		run.Faults, run.MoreFaults = firstOf(faultsOf(h), pageFaults, func(f faultEvidence) bool { return f.Fired == 0 && !f.Optional })
		if len(v.Histories) > 1 {
			run.Heading = []string{"First run, whose findings a busy machine could have caused", "Confirming run, alone, which gave the verdict"}[n]
		}
		if v.Open {
			run.Output = targetOutput(h, pageOutputBytes)
		}
		v.Runs = append(v.Runs, run)
	}
}

// firstOf returns at most limit items and the number left out. If some must go, the urgent ones stay.
func firstOf[T any](items []T, limit int, urgent func(T) bool) ([]T, int) {
	if len(items) <= limit {
		return items, 0
	}
	kept := make([]T, 0, limit)
	for _, wanted := range []bool{true, false} {
		for _, item := range items {
			if len(kept) < limit && urgent(item) == wanted {
				kept = append(kept, item)
			}
		}
	}
	return kept, len(items) - limit
}

// findings returns all that the checks said of a scenario.
func (s Scenario) findings() []checks.Violation {
	all := slices.Concat(s.Violations, s.Suspected, s.Notes)
	for _, w := range s.Waived {
		all = append(all, w.Violation)
	}
	return all
}

func faultsOf(h history.History) []faultEvidence {
	var faults []faultEvidence
	places := map[int]int{}
	entry := func(number int, what string) *faultEvidence {
		if _, ok := places[number]; !ok {
			places[number] = len(faults)
			faults = append(faults, faultEvidence{What: plain.Clip(plain.Line(what), maxMessage)})
		}
		return &faults[places[number]]
	}
	for _, event := range h.Events {
		switch f := event.Fact.(type) {
		case history.Armed:
			entry(f.Fault, faultWords(f)).Optional = f.Optional
		case history.Fired:
			fault := entry(f.Fault, faultWords(history.Armed{Link: f.Link, At: f.At, Action: f.Action}))
			if fault.Fired++; fault.Fired == 1 {
				fault.At, fault.Seen = fmt.Sprintf("%.3f s", event.At.Seconds()), plain.Clip(plain.Line(f.Evidence), maxMessage)
			}
		}
	}
	return faults
}

func faultWords(f history.Armed) string {
	words := string(f.Action)
	if strings.HasPrefix(f.Detail, words) {
		words = f.Detail
	} else if f.Detail != "" {
		words += " (" + f.Detail + ")"
	}
	if f.Action == history.ActionKill {
		words += " the target"
	} else if f.Link != "" {
		words += " on the " + string(f.Link) + " link"
	}
	moments := map[string]string{
		"now": "at once", "connecting": "while connecting", "request": "in the request", "reply": "in the reply",
		"received": "once the request was received", "committed": "after the commit", "commit": "before the commit",
		"publish": "before the broker has the event", "published": "once the broker has the event", "fetched": "as events are fetched",
		"offset-commit": "as the offset is committed", "page": "at a page", "next-page": "between pages",
	}
	return words + ", " + cmp.Or(moments[f.At], fmt.Sprintf("at %q", f.At))
}
