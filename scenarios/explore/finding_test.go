package explore

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

// A kill before a commit comes with a reset that the world arms, and that has the first number.
func TestAWorldsOwnFaultDoesNotShiftTheRequiredOne(t *testing.T) {
	fault := func(do history.Action) scenarios.Step {
		return scenarios.Step{Fault: &scenarios.Fault{Link: history.LinkPostgres, At: "commit", Do: do, Optional: true}}
	}
	var h history.History
	for i, action := range []history.Action{history.ActionReset, history.ActionKill, history.ActionReset} {
		h.Events = append(h.Events, history.Event{Fact: history.Armed{Fault: i + 1, Link: history.LinkPostgres, At: "commit", Action: action}})
	}
	h.Events = append(h.Events, history.Event{Fact: history.Fired{Fault: 1}}, history.Event{Fact: history.Fired{Fault: 2}})
	s := requireFirstFired(pipelineSchedule(fault(history.ActionKill), opening(), fault(history.ActionReset), purchase("")), h)
	NewWithT(t).Expect([]bool{s.Steps[0].Fault.Optional, s.Steps[2].Fault.Optional}).To(Equal([]bool{false, true}))
}
