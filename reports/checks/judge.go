package checks

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/indoubt/indoubt/reports/history"
)

// Judge applies every check to one history.
func Judge(h history.History) Judgement {
	var found findings
	switch h.Inputs.Kind {
	case history.KindRelay:
		found = judgeRelay(h)
	case history.KindIngest:
		found = judgeIngest(h)
	default:
		found.doubt = fmt.Sprintf("no checks exist for a system of kind %q", h.Inputs.Kind)
	}
	skip, doubt := completeness(h)
	if skip != "" || doubt != "" {
		// A scenario that did not play out as written has no claim on its expectations.
		found.violations = slices.DeleteFunc(found.violations, func(v Violation) bool { return v.Check == Unexpected })
		found.comparisons = nil
	}
	j := Judgement{Notes: found.notes, NotMade: found.notMade, Comparisons: found.comparisons}
	j.cutShort = doubt != ""
	j.Violations, j.Waived = waive(found.violations, h.Inputs)
	switch {
	case len(j.Violations) > 0:
		j.Verdict = Fail
	case skip != "":
		j.Verdict, j.Reason = Skipped, skip
	case doubt != "" || found.doubt != "":
		j.Verdict, j.Reason = Inconclusive, cmp.Or(doubt, found.doubt)
	default:
		j.Verdict = Pass
	}
	return j
}

// NeedsConfirming reports whether a failure rests on the clock alone.
func (j Judgement) NeedsConfirming() bool {
	return j.Verdict == Fail && !slices.ContainsFunc(j.Violations, func(v Violation) bool { return !v.Clock })
}

// Confirm combines a scenario's first run with its confirming run. Only findings that rest on the
// clock give way to the second run; any other first judgement stands.
func Confirm(first, second Judgement) Judgement {
	if !first.NeedsConfirming() {
		return first
	}
	// A first run that was cut short may not have come far enough to find that it does not apply.
	if second.Verdict == Skipped && !first.cutShort {
		second.Verdict = Inconclusive
	}
	return second
}

// completeness says why a history is skipped, or why it cannot pass.
func completeness(h history.History) (skip, doubt string) {
	var armed []history.Armed
	fired := map[int]bool{}
	unsuited := map[int]string{}
	ended := false
	for _, event := range h.Events {
		switch fact := event.Fact.(type) {
		case history.Armed:
			armed = append(armed, fact)
		case history.Fired:
			fired[fact.Fault] = true
		case history.Unsuited:
			unsuited[fact.Fault] = fact.Reason
		case history.Skipped:
			return fact.Reason, ""
		case history.Aborted:
			return "", fact.Reason
		case history.Ended:
			ended = true
		}
	}
	if !ended {
		return "", "the scenario did not run to its end"
	}
	for _, fault := range armed {
		switch {
		case fired[fault.Fault] || fault.Optional:
		case unsuited[fault.Fault] != "":
			return unsuited[fault.Fault], ""
		default:
			return "", fmt.Sprintf("fault %d (%s at %q on the %s link) never fired", fault.Fault, fault.Action, fault.At, fault.Link)
		}
	}
	return "", ""
}

func waive(violations []Violation, in history.Inputs) (kept []Violation, waived []Waived) {
	for _, v := range violations {
		i := slices.IndexFunc(in.Waivers, func(w history.Waiver) bool {
			return w.Check == string(v.Check) && w.Scenario == in.Scenario && InForce(w, in.StartedAt)
		})
		if i < 0 {
			kept = append(kept, v)
		} else {
			waived = append(waived, Waived{v, in.Waivers[i]})
		}
	}
	return kept, waived
}

// InForce reports whether a waiver still holds at a time. It holds through its last UTC day.
func InForce(w history.Waiver, at time.Time) bool { return at.Before(w.Expires.AddDate(0, 0, 1)) }
