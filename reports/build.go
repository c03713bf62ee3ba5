package reports

import (
	"slices"
	"time"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// Build judges a record. It is a pure function, so verify can repeat it on any later day.
func Build(rec Record) Report {
	r := Report{Format: history.Format, Generator: history.Generator, Run: rec.Run, Scenarios: scenarios(rec)}
	if rec.Run.Search != nil {
		r.Schedules = &rec.Run.Search.Schedules
	}
	r.Counts = count(r.Scenarios)
	r.Verdict, r.Reason = verdict(rec.Run, r.Counts)
	r.Waivers = waivers(rec, r.Scenarios)
	r.NotTested = notTested(rec, r.Scenarios)
	return r
}

// slot is one planned run of a scenario.
type slot struct {
	name   string
	repeat int
}

func slotOf(h history.History) slot { return slot{h.Inputs.Scenario, h.Inputs.Repeat} }

// plan returns the slots of every shard, in order.
func plan(run history.Run) []slot {
	slots := make([]slot, len(run.Planned))
	seen := map[string]int{}
	for i, name := range run.Planned {
		slots[i] = slot{name, seen[name]}
		seen[name]++
	}
	return slots
}

// scenarios judges every history, whether planned or not, and adds what was planned and is missing.
func scenarios(rec Record) []Scenario {
	all := make([]Scenario, 0, len(rec.Histories))
	ran := map[slot]bool{}
	waiting := map[slot]int{}
	firsts := map[slot]checks.Judgement{}
	for i, h := range rec.Histories {
		key, judgement := slotOf(h), checks.Judge(h)
		if at, ok := waiting[key]; ok && h.Inputs.Confirming {
			all[at].Histories = append(all[at].Histories, i)
			all[at].adopt(checks.Confirm(firsts[key], judgement))
			delete(waiting, key)
			continue
		}
		s := Scenario{
			Name: plain.Line(key.name), Repeat: key.repeat, About: plain.Block(h.Inputs.About),
			Seconds: float64(h.Duration()/time.Millisecond) / 1000, Again: Again(rec.Run, h.Inputs), Histories: []int{i},
		}
		s.adopt(judgement)
		if judgement.NeedsConfirming() {
			s.Suspected, s.Violations = s.Violations, []checks.Violation{}
			s.Verdict, s.Reason = checks.Inconclusive, "a finding that rests on the clock was not confirmed by a second run"
			waiting[key], firsts[key] = len(all), judgement
		}
		all, ran[key] = append(all, s), true
	}
	for i, key := range plan(rec.Run) {
		if !ran[key] && (rec.Run.Search != nil || rec.Run.Shard.Has(i)) {
			all = append(all, Scenario{
				Name: plain.Line(key.name), Repeat: key.repeat, Verdict: checks.Inconclusive,
				Reason: "it was planned and did not run", Violations: []checks.Violation{},
			})
		}
	}
	return all
}

func (s *Scenario) adopt(j checks.Judgement) {
	s.Verdict, s.Reason, s.NotMade = j.Verdict, plain.Block(j.Reason), j.NotMade
	s.Violations, s.Notes = printable(j.Violations), printable(j.Notes)
	s.Waived, s.Comparisons = slices.Clone(j.Waived), slices.Clone(j.Comparisons)
	for i, w := range s.Waived {
		s.Waived[i] = checks.Waived{Violation: printableViolation(w.Violation), Waiver: printableWaiver(w.Waiver)}
	}
	for i, c := range s.Comparisons {
		c.Subject, c.Expected, c.Observed = plain.Line(c.Subject), plain.Line(c.Expected), plain.Line(c.Observed)
		s.Comparisons[i] = c
	}
}

func printable(violations []checks.Violation) []checks.Violation {
	out := make([]checks.Violation, len(violations))
	for i, v := range violations {
		out[i] = printableViolation(v)
	}
	return out
}

func printableViolation(v checks.Violation) checks.Violation {
	v.Message, v.Subject = plain.Line(v.Message), plain.Line(v.Subject)
	return v
}

func count(scenarios []Scenario) Counts {
	var c Counts
	for _, s := range scenarios {
		switch s.Verdict {
		case checks.Pass:
			c.Passed++
		case checks.Fail:
			c.Failed++
		case checks.Skipped:
			c.Skipped++
		default:
			c.Inconclusive++
		}
		if len(s.Waived) > 0 {
			c.Waived++
		}
	}
	return c
}

func verdict(run history.Run, c Counts) (checks.Verdict, string) {
	switch {
	case c.Failed > 0:
		return checks.Fail, ""
	case run.Incomplete != "":
		return checks.Inconclusive, "the run is incomplete: " + plain.Block(run.Incomplete)
	case c.Inconclusive > 0:
		return checks.Inconclusive, plain.Count(c.Inconclusive, "scenario") + " could not be judged"
	case c.Passed == 0:
		return checks.Inconclusive, "no scenario was judged"
	case run.Search != nil && run.Search.Schedules == 0:
		return checks.Inconclusive, "no schedule was judged"
	}
	return checks.Pass, ""
}
