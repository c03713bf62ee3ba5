package scenarios

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/fixtures/channel"
	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/reports/history"
)

// Limits on a storm and on a retry policy.
const (
	MaxTransfers   = 1_000_000
	MaxChannels    = 1000
	MaxStormFaults = 10_000
	MaxRetries     = 100
)

const probeName = "probe"

// names is the steps' names so far. Those of sends are true: later steps can refer to them.
type names map[string]bool

func (relayKind) validate(s Scenario) *problem {
	known, requests := names{}, 0
	for i, step := range s.Steps {
		if p := known.step(step); p != nil {
			return p.under(fmt.Sprintf(".steps[%d]", i))
		}
		if step.Send != nil || step.Storm != nil || step.Lookup != nil {
			requests++
		}
	}
	if requests == 0 {
		return problemf(".steps", "the scenario sends nothing, so there is nothing to judge")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Expect)) {
		e := s.Expect[name]
		p := cmp.Or(known.refer("", name, false), outcomesProblem(".outcome", e.Outcome))
		switch {
		case p != nil:
		case len(e.Rows)+len(e.Events) > 0:
			p = problemf("", "rows and events are for `kind: ingest`")
		case len(e.Outcome)+len(e.Code)+len(e.Calls)+len(e.Postings) == 0 && e.Before == "":
			p = problemf("", "an expectation needs outcome, code, calls, postings or before")
		case slices.Min(slices.Concat(e.Calls, e.Postings, []int{0})) < 0:
			p = problemf("", "calls and postings cannot be negative")
		case e.Before != "":
			p = known.refer(".before", e.Before, false)
		}
		if p != nil {
			return p.under(".expect." + name)
		}
	}
	return nil
}

func (n names) step(step Step) *problem {
	switch {
	case step.Send != nil:
		s := step.Send
		return cmp.Or(n.maybeRefer(".like", s.Like), n.maybeRefer(".key_of", s.KeyOf), s.problem(), n.add(s.As, true)).under(".send")
	case step.Resend != nil:
		return cmp.Or(n.refer(".of", step.Resend.Of, true), n.add(step.Resend.As, false)).under(".resend")
	case step.Lookup != nil:
		return cmp.Or(n.maybeRefer(".of", step.Lookup.Of), n.add(step.Lookup.As, step.Lookup.Of == "")).under(".lookup")
	case step.Storm != nil:
		return cmp.Or(step.Storm.problem(), n.add(step.Storm.As, false)).under(".storm")
	case step.Fault != nil:
		return relayFaultProblem(*step.Fault).under(".fault")
	case step.Await != nil && step.Await.Answer != "":
		return n.refer(".await.answer", step.Await.Answer, false)
	case step.Await != nil:
		return n.maybeRefer(".await.core", step.Await.Core)
	case step.Kill != nil && step.Kill.Worker != 0, step.Restart != nil && step.Restart.Worker != 0:
		return problemf("", "a relay is one process: write \"target\"")
	}
	return nil
}

func (n names) add(name string, intent bool) *problem {
	_, taken := n[name]
	switch {
	case name == "":
		return nil
	case taken || name == probeName:
		return problemf(".as", "the name %q is taken", name)
	case strings.ContainsAny(name, "/#") || len(name) > 120:
		return problemf(".as", "a name has at most 120 characters, and no / or #")
	}
	n[name] = intent
	return nil
}

func (n names) refer(path, name string, intent bool) *problem {
	isIntent, ok := n[name]
	switch {
	case !ok:
		return problemf(path, "no earlier step is named %q", name)
	case intent && !isIntent:
		return problemf(path, "%q is not the name of a send", name)
	}
	return nil
}

func (n names) maybeRefer(path, name string) *problem {
	if name == "" {
		return nil
	}
	return n.refer(path, name, true)
}

func ifSet[S ~string](path, what string, word S, known ...S) *problem {
	if word == "" {
		return nil
	}
	return oneOf(path, what, word, known...)
}

func (s *Send) problem() *problem {
	switch {
	case s.Amount < 0:
		return problemf(".amount", "the amount is a whole number of minor units, above zero")
	case s.Slice < 0:
		return problemf(".slice", "a slice has at least 1 byte")
	case s.KeyChange != "" && s.KeyOf == "":
		return problemf(".key_change", "key_change needs key_of")
	case s.Fill && s.Memo == "":
		return problemf(".fill", "fill needs a memo to repeat")
	case s.Background && (s.SameConnection || s.PastPool):
		return problemf(".background", "same_connection and past_pool cannot run in the background")
	case s.Flaw != "" && s.Retry != nil:
		return problemf(".retry", "a message with a flaw cannot be retried")
	case s.PastPool && (s.KeyOf != "" || s.Retry != nil):
		return problemf(".past_pool", "past_pool sends new intents, so it goes with neither key_of nor retry")
	}
	return cmp.Or(
		ifSet(".key_change", "place", s.KeyChange, "first", "last"),
		ifSet(".account", "standing", s.Account, corebank.Empty, corebank.Missing, corebank.Limited, corebank.Frozen),
		ifSet(".flaw", "flaw", s.Flaw, channel.Flaws()...),
		s.Retry.problem())
}

func (s *Storm) problem() *problem {
	switch {
	case s.Transfers < 1 || s.Transfers > MaxTransfers:
		return problemf(".transfers", "a storm has from 1 to %d transfers", MaxTransfers)
	case s.Channels < 0 || s.Channels > MaxChannels:
		return problemf(".channels", "a storm has from 1 to %d channels", MaxChannels)
	case s.Faults < 0 || s.Faults > MaxStormFaults:
		return problemf(".faults", "a storm has at most %d faults", MaxStormFaults)
	}
	return s.Retry.problem()
}

func (r *Retry) problem() *problem {
	switch {
	case r == nil:
		return nil
	case len(r.On) == 0:
		return problemf(".retry", "retry needs `on`, the outcomes after which the channel tries again")
	case r.Times < 0 || r.Times > MaxRetries:
		return problemf(".retry.times", "times is from 1 to %d", MaxRetries)
	}
	return cmp.Or(outcomesProblem(".retry.on", r.On), oneOf(".retry.with", "way", r.With, channel.SameKey, channel.NewKey, channel.LookupFirst))
}

func outcomesProblem(path string, outcomes []history.Outcome) *problem {
	for i, o := range outcomes {
		if p := oneOf(fmt.Sprintf("%s[%d]", path, i), "outcome", o, history.OutcomePosted, history.OutcomeFailed,
			history.OutcomeNotSent, history.OutcomeUnknown, history.OutcomeSilence); p != nil {
			return p
		}
	}
	return nil
}

func relayFaultProblem(f Fault) *problem {
	byCore := []history.Action{history.ActionSlow, history.ActionStatus, history.ActionJunk}
	inCore := f.At == chaos.AtReceived || f.At == chaos.AtCommitted
	if p := cmp.Or(
		oneOf(".at", "point", f.At, chaos.AtConnecting, chaos.AtRequest, chaos.AtReceived, chaos.AtCommitted, chaos.AtReply, chaos.AtNow),
		oneOf(".do", "action", f.Do, append(linkActions(), byCore...)...),
		ifSet(".of", "message", wire.Op(f.Of), wire.OpTransfer, wire.OpLookup, wire.OpVoid),
	); p != nil {
		return p
	}
	switch {
	case slices.Contains(byCore, f.Do) && (f.Link != history.LinkCore || !inCore):
		return problemf(".at", "core banking performs `do: %s`, so it needs `link: core` and `at: received` or `at: committed`", f.Do)
	case f.Status == 400 && f.At == chaos.AtCommitted:
		return problemf(".status", "core banking never sends 400 after posting")
	}
	return nil
}
