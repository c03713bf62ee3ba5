package reports

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/diagram"
	"github.com/indoubt/indoubt/reports/folder"
	"github.com/indoubt/indoubt/reports/plain"
)

var (
	//go:embed page.html
	pageTemplates string
	//go:embed page.css
	pageStyle template.CSS
)

// Style returns the report's style sheet, diagrams included, for other pages that should look like it.
func Style() template.CSS { return pageStyle + diagram.Style }

// The page stays below 10 MB whatever the run. Scenarios are described, most urgent first, until
// they fill scenarioBytes. The more there are, the fewer rows each diagram gets.
const (
	scenarioBytes = 8_500_000
	allRows       = 24_000
	fewestRows    = 16
	passingRows   = 48
	failingRows   = 80
	// fullFailures is how many failures get failingRows and the target's output in any run.
	fullFailures = 100
)

// page is what page.html shows.
type page struct {
	Report
	Mark        template.HTML
	Style       template.CSS
	Word        string
	Qualifiers  []string
	Particulars []particular
	Broken      []broken
	Excused     []broken
	Matrix      matrix
	Ledger      reconciliation
	Groups      []group
	// LeftOut counts the scenarios for which the page has no room.
	LeftOut Counts
}

// group is the scenarios of one urgency.
type group struct {
	Heading   string
	Scenarios []template.HTML
}

// broken is a guarantee that did not hold, and where.
type broken struct {
	checks.Check
	Scenarios []anchor
	More      int
}

// anchor links to a scenario. ID is empty for one that the page leaves out.
type anchor struct{ Title, ID string }

func writePage(w io.Writer, rec Record, r Report) error {
	templates, err := template.New("page").Funcs(template.FuncMap{
		"number": plain.Number[int], "count": plain.Count, "line": plain.Line, "sentence": plain.Sentence, "verdict": verdictWord,
	}).Parse(strings.ReplaceAll(pageTemplates, "\t", ""))
	if err != nil {
		return err
	}
	p := page{
		Report: r, Mark: folder.Mark, Style: Style(), Word: verdictWord(r.Verdict), Qualifiers: r.qualifiers(),
		Particulars: slices.Insert(particulars(r), 3, promises(rec)...), Ledger: reconcile(rec, r.Scenarios),
	}
	ordered := failuresFirst(r.Scenarios)
	anchors, err := p.describe(templates, rec, ordered)
	if err != nil {
		return err
	}
	p.Broken = brokenGuarantees(r, ordered, anchors, Scenario.breaks)
	p.Excused = brokenGuarantees(r, ordered, anchors, Scenario.waives)
	p.Matrix = newMatrix(rec, ordered, anchors)
	return templates.Execute(w, p)
}

// promises gives what the target file claims, by which the target was judged.
func promises(rec Record) []particular {
	if len(rec.Histories) == 0 {
		return nil
	}
	in := rec.Histories[0].Inputs
	var features, timeouts []string
	for _, feature := range in.Features {
		features = append(features, plain.Line(string(feature)))
	}
	t := in.Timeouts
	for i, timeout := range []time.Duration{t.Connect, t.Read, t.Answer, t.Settle} {
		if timeout > 0 {
			timeouts = append(timeouts, []string{"connect", "read", "answer", "settle"}[i]+" "+timeout.String())
		}
	}
	return []particular{
		{Label: "Features", Value: cmp.Or(strings.Join(features, ", "), "none claimed")},
		{Label: "Timeouts", Value: cmp.Or(strings.Join(timeouts, ", "), unrecorded)},
	}
}

// Tone is the banner's colour. Green is for a whole, clean pass alone.
func (p page) Tone() string {
	if p.Verdict == checks.Pass && len(p.Qualifiers) > 0 {
		return "warned"
	}
	return string(p.Verdict)
}

// describe renders the scenarios that fit, and returns an anchor for each of all.
func (p *page) describe(templates *template.Template, rec Record, ordered []Scenario) ([]anchor, error) {
	anchors := make([]anchor, len(ordered))
	rows := min(passingRows, max(fewestRows, allRows/max(1, len(ordered))))
	size := 0
	var leftOut []Scenario
	for i, s := range ordered {
		anchors[i].Title = plain.Clip(s.Title(), maxTitle)
		if size > scenarioBytes {
			leftOut = append(leftOut, s)
			continue
		}
		anchors[i].ID = fmt.Sprint("s", i+1)
		view := scenarioPage{Scenario: s, Anchor: anchors[i], Open: s.urgency() < clean && i < fullFailures}
		if view.Open {
			view.fill(rec, failingRows)
		} else {
			view.fill(rec, rows)
		}
		var html bytes.Buffer
		if err := templates.ExecuteTemplate(&html, "scenario", view); err != nil {
			return nil, err
		}
		size += html.Len()
		if i == 0 || s.urgency() != ordered[i-1].urgency() {
			p.Groups = append(p.Groups, group{Heading: s.urgency().String()})
		}
		last := &p.Groups[len(p.Groups)-1]
		last.Scenarios = append(last.Scenarios, template.HTML(html.String()))
	}
	p.LeftOut = count(leftOut)
	return anchors, nil
}

// Omitted is the number of scenarios for which the page has no room.
func (p page) Omitted() int {
	return p.LeftOut.Passed + p.LeftOut.Failed + p.LeftOut.Inconclusive + p.LeftOut.Skipped
}

func brokenGuarantees(r Report, ordered []Scenario, anchors []anchor, in func(Scenario, checks.Name) bool) []broken {
	const linked = 3
	var all []broken
	for _, check := range checks.Of(r.Run.Target.Kind) {
		b := broken{Check: check}
		for i, s := range ordered {
			switch {
			case !in(s, check.Name):
			case len(b.Scenarios) < linked:
				b.Scenarios = append(b.Scenarios, anchors[i])
			default:
				b.More++
			}
		}
		if len(b.Scenarios) > 0 {
			all = append(all, b)
		}
	}
	return all
}

// Stopped is why the run is incomplete, where that takes more than the one line of the verdict.
func (p page) Stopped() string {
	if reason := strings.TrimSpace(p.Run.Incomplete); reason != firstLine(reason) {
		return plain.Clip(plain.Block(reason), pageOutputBytes)
	}
	return ""
}
