package reports

import (
	"fmt"
	"time"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// Waiver is one of the target's waivers, and what became of it in this run.
type Waiver struct {
	history.Waiver
	State WaiverState `json:"state"`
}

// WaiverState says whether a waiver accepted anything.
type WaiverState string

// The states of a waiver.
const (
	WaiverApplied WaiverState = "applied"
	WaiverUnused  WaiverState = "unused"
	WaiverExpired WaiverState = "expired"
)

func (w Waiver) String() string {
	return fmt.Sprintf("%s in %s (%s): %s Owner: %s. Last day: %s.",
		w.Check, w.Scenario, w.State, plain.Sentence(w.Reason), w.Owner, w.Expires.Format(time.DateOnly))
}

// waivers lists each waiver once, although every history carries its own copy.
func waivers(rec Record, scenarios []Scenario) []Waiver {
	applied := map[history.Waiver]bool{}
	for _, s := range scenarios {
		for _, waived := range s.Waived {
			applied[waived.Waiver] = true
		}
	}
	var all []Waiver
	places := map[history.Waiver]int{}
	for _, h := range rec.Histories {
		for _, original := range h.Inputs.Waivers {
			w := printableWaiver(original)
			if _, listed := places[w]; !listed {
				places[w] = len(all)
				all = append(all, Waiver{w, WaiverUnused})
			}
			switch {
			case applied[w]:
				all[places[w]].State = WaiverApplied
			case !checks.InForce(original, h.Inputs.StartedAt):
				all[places[w]].State = WaiverExpired
			}
		}
	}
	return all
}

func printableWaiver(w history.Waiver) history.Waiver {
	return history.Waiver{
		Check: plain.Line(w.Check), Scenario: plain.Line(w.Scenario), Reason: plain.Line(w.Reason),
		Owner: plain.Line(w.Owner), Expires: w.Expires.UTC(),
	}
}
