package explore

import (
	"slices"

	fixture "github.com/indoubt/indoubt/fixtures/channel"
	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

// The names of a schedule's transfers.
const (
	warmup = "warmup"
	rent   = "rent"
	other  = "other"
)

// behaviour is what the channel does: how it sends "rent", and what it does next.
type behaviour struct {
	send  scenarios.Send
	then  []scenarios.Step
	needs []history.Feature
}

func send(s scenarios.Send) scenarios.Step {
	return scenarios.Step{RelayStep: scenarios.RelayStep{Send: &s}}
}

func resend(r scenarios.Resend) scenarios.Step {
	return scenarios.Step{RelayStep: scenarios.RelayStep{Resend: &r}}
}

func lookup(l scenarios.Lookup) scenarios.Step {
	return scenarios.Step{RelayStep: scenarios.RelayStep{Lookup: &l}}
}

func restart() scenarios.Step { return scenarios.Step{Restart: &scenarios.Worker{}} }

func heal() scenarios.Step { return scenarios.Step{Heal: scenarios.AllLinks} }

func steps(all ...scenarios.Step) []scenarios.Step { return all }

// behaviours are tried with every fault. One that sends in the background goes on once the fault has fired.
func behaviours() []behaviour {
	again, ask, next := resend(scenarios.Resend{Of: rent}), lookup(scenarios.Lookup{Of: rent}), send(scenarios.Send{As: other})
	resending := []history.Feature{history.FeatureResend}
	background := scenarios.Send{Background: true}
	denied := []history.Outcome{history.OutcomeFailed, history.OutcomeNotSent}
	return []behaviour{
		{},
		{then: steps(again), needs: resending},
		{then: steps(ask)},
		{send: scenarios.Send{Retry: &scenarios.Retry{On: denied, With: fixture.NewKey}}},
		{then: steps(heal(), next)},
		{then: steps(restart())},
		{then: steps(restart(), again), needs: resending},
		{then: steps(restart(), ask)},
		{send: background, then: steps(next)},
		{send: background, then: steps(again), needs: resending},
		{send: background, then: steps(ask)},
		{then: steps(heal(), again), needs: resending},
	}
}

// oddities need no fault: they are values and messages that hurt.
func oddities() []behaviour {
	resending := []history.Feature{history.FeatureResend}
	twin := resend(scenarios.Resend{Of: rent, Background: true})
	all := []behaviour{
		{send: scenarios.Send{Amount: 5_000_000_123}},
		{send: scenarios.Send{Memo: "월세입금", Fill: true}},
		{send: scenarios.Send{Memo: `a"b\c%s<&>`}},
		{send: scenarios.Send{From: "00042", To: "0007"}},
		{send: scenarios.Send{Slice: 5}},
		{send: scenarios.Send{SameConnection: true}, then: steps(send(scenarios.Send{As: other, SameConnection: true}))},
		{send: scenarios.Send{Background: true}, then: steps(twin, twin, twin), needs: resending},
		{then: steps(send(scenarios.Send{As: other, Like: rent}))},
		{then: steps(send(scenarios.Send{As: other, KeyOf: rent, KeyChange: "first"}))},
		{then: steps(send(scenarios.Send{As: other, KeyOf: rent, KeyChange: "last"}))},
		{then: steps(lookup(scenarios.Lookup{}))},
	}
	for _, changed := range []scenarios.Send{{Amount: 70_000}, {From: "9001"}, {To: "9002"}, {Currency: "USD"}, {Memo: "other"}} {
		changed.As, changed.Like, changed.KeyOf = other, rent, rent
		all = append(all, behaviour{then: steps(send(changed)), needs: resending})
	}
	for _, standing := range []corebank.Standing{corebank.Empty, corebank.Missing, corebank.Limited, corebank.Frozen} {
		all = append(all, behaviour{send: scenarios.Send{Account: standing}})
	}
	for _, flaw := range fixture.Flaws() {
		all = append(all, behaviour{send: scenarios.Send{Flaw: flaw}})
	}
	return all
}

// last returns the kind of message that the behaviour ends with, or "" if it sends only once.
func (b behaviour) last() string {
	switch {
	case slices.ContainsFunc(b.then, func(s scenarios.Step) bool { return s.Lookup != nil }):
		return ofLookup
	case slices.ContainsFunc(b.then, func(s scenarios.Step) bool { return s.Resend != nil || s.Send != nil }):
		return ofTransfer
	}
	return ""
}

// relayKinds names what a step adds to a cause. A plain transfer adds nothing.
func relayKinds(step scenarios.Step) []string {
	s := step.Send
	switch {
	case step.Resend != nil || s != nil && s.Retry != nil:
		return []string{"resend"}
	case step.Lookup != nil:
		return []string{"lookup"}
	case s == nil:
		return nil
	case s.Flaw != "":
		return []string{"spoiled message"}
	case s.KeyOf != "" || s.Like != "":
		return []string{"similar transfer"}
	case s.Account != "":
		return []string{"rejection"}
	case s.Slice != 0:
		return []string{"channel request in pieces"}
	case s.Amount != 0 || s.Memo != "" || s.From != "":
		return []string{"awkward value"}
	}
	return nil
}

func plainerRelayStep(step scenarios.Step) (plainer []scenarios.Step) {
	if step.Send != nil {
		for _, s := range variants(*step.Send,
			func(s *scenarios.Send) { *s = scenarios.Send{As: s.As, Background: s.Background} },
			func(s *scenarios.Send) { s.Background = false },
			func(s *scenarios.Send) { s.Retry = nil },
		) {
			plainer = append(plainer, send(s))
		}
	}
	if r := step.Resend; r != nil && r.Background {
		plainer = append(plainer, resend(scenarios.Resend{Of: r.Of}))
	}
	if l := step.Lookup; l != nil && l.Background {
		plainer = append(plainer, lookup(scenarios.Lookup{Of: l.Of}))
	}
	return plainer
}
