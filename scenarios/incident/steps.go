package incident

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/indoubt/indoubt/fixtures/channel"
	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

func relayStep(step scenarios.RelayStep) scenarios.Step { return scenarios.Step{RelayStep: step} }

// retry returns the channel's policy, where what it did depended on the answer. A relay that has
// been fixed gives another answer, and the channel must then not send again.
func (p plot) retry(r round) *scenarios.Retry {
	denials := []history.Outcome{history.OutcomeFailed, history.OutcomeNotSent}
	doubts := []history.Outcome{history.OutcomeUnknown, history.OutcomeSilence}
	switch {
	case p.then == nil || r.overlaps:
	case p.then.lookup && p.resent && !p.restarts:
		return &scenarios.Retry{On: slices.Concat(doubts, denials), With: channel.LookupFirst, Times: 2}
	case p.then.lookup:
	case p.first.denied() && p.then.thread == p.first.thread:
		return &scenarios.Retry{On: denials, With: channel.SameKey}
	case p.first.denied():
		return &scenarios.Retry{On: denials, With: channel.NewKey}
	case p.then.thread != p.first.thread && !p.restarts:
		return &scenarios.Retry{On: doubts, With: channel.NewKey}
	}
	return nil
}

// steps plays the plot under one round's faults.
func (p plot) steps(r round) (steps []scenarios.Step) {
	add := func(wanted bool, step scenarios.Step) {
		if wanted {
			steps = append(steps, step)
		}
	}
	add(r.warm, relayStep(scenarios.RelayStep{Send: &scenarios.Send{As: "before-" + r.name}}))
	for _, f := range r.faults {
		add(true, scenarios.Step{Fault: &f})
	}
	send := &scenarios.Send{As: r.name, Amount: p.amount, Retry: p.retry(r), Background: r.overlaps}
	if r.rejected {
		send.Account = corebank.Empty
	}
	// A fault that holds both copies of a request has fired only once the second is on its way.
	together := r.overlaps && r.faults[0].Times > 1
	fired := scenarios.Step{Await: &scenarios.Await{Fired: true}}
	add(true, relayStep(scenarios.RelayStep{Send: send}))
	add(r.overlaps && !together, fired)
	add(p.restarts && !r.overlaps, scenarios.Step{Restart: &scenarios.Worker{}})
	add(p.restarts && p.then == nil, scenarios.Step{Wait: "read/4"}) // recovery must not meet the next round's fault
	if p.then != nil && send.Retry == nil {
		add(p.then.lookup, relayStep(scenarios.RelayStep{Lookup: &scenarios.Lookup{Of: r.name}}))
		add(!p.then.lookup, relayStep(scenarios.RelayStep{Resend: &scenarios.Resend{Of: r.name, NewKey: p.then.thread != p.first.thread, Background: together}}))
	}
	add(together, fired)
	add(r.lasts, scenarios.Step{Heal: scenarios.AllLinks})
	add(r.overlaps, scenarios.Step{Await: &scenarios.Await{Answer: r.name}})
	add(r.held, scenarios.Step{Await: &scenarios.Await{Core: r.name}})
	return steps
}

func (p plot) expectation(r round) scenarios.Expect {
	switch {
	case r.rejected:
		return scenarios.Expect{Outcome: []history.Outcome{history.OutcomeFailed}, Calls: []int{1}, Postings: []int{0}}
	case r.mayVanish:
		return scenarios.Expect{Postings: []int{0, 1}}
	case p.channelsFault:
		return scenarios.Expect{Postings: []int{1, 2}}
	case r.silent || p.then != nil:
		return scenarios.Expect{Postings: []int{1}}
	}
	return scenarios.Expect{Outcome: []history.Outcome{history.OutcomeUnknown, history.OutcomePosted}, Calls: []int{1}, Postings: []int{1}}
}

// Marshal writes the scenario's file, with a comment above each round.
func (r Replay) Marshal() ([]byte, error) {
	plain, err := r.Scenario.Marshal()
	if err != nil {
		return nil, err
	}
	out := fmt.Appendf(nil, "# %s\n", r.Reasoning)
	step, rounds := 0, r.Rounds
	for line := range bytes.Lines(plain) {
		if bytes.HasPrefix(line, []byte("  - ")) {
			if len(rounds) > 0 && rounds[0].Step == step {
				out, rounds = fmt.Appendf(out, "  # %s\n", rounds[0].About), rounds[1:]
			}
			step++
		}
		out = append(out, line...)
	}
	return out, nil
}
