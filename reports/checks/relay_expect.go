package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indoubt/indoubt/reports/history"
)

// expectations holds the scenario to its own expect, and to what goes without saying: a transfer
// that meets no fault posts, a spoiled message is not sent, and the relay works once all is healed.
func (f *findings) expectations(t *trace) {
	last := map[string]*request{}
	groups := map[string][]*request{} // "storm" has "storm/1", "storm/2", ...
	for _, r := range t.requests {
		last[r.Name] = r
	}
	for _, r := range t.requests {
		if last[r.Name] == r {
			group, _, _ := strings.Cut(r.Name, "/")
			groups[group] = append(groups[group], r)
		}
	}
	before := len(f.violations)
	stated := map[string]bool{}
	for _, e := range t.in.Relay.Expect {
		stated[e.Name] = len(e.Outcome)+len(e.Code) > 0
		f.expectOfGroup(t, e, groups[e.Name], last[e.Before])
	}
	var probe *request
	for _, r := range t.requests {
		group, _, _ := strings.Cut(r.Name, "/")
		switch {
		case r.Probe:
			probe = r
		case stated[group] || !r.calm || !r.alone || r.Op != history.OpTransfer || r.gaveUp != nil && r.gaveUp.Stale:
		case r.Flaw != "":
			f.expect(t, history.Expectation{Outcome: []history.Outcome{history.OutcomeNotSent}}, r, nil)
		case !slices.ContainsFunc(r.intent.calls, rejected) && !overloaded(r):
			f.expect(t, history.Expectation{Outcome: []history.Outcome{history.OutcomePosted}}, r, nil)
		}
	}
	if probe != nil && probe.outcome() != history.OutcomePosted && probe.outcome() != "" {
		f.violateLate(t.slow(probe), Unexpected, probe.intent.name, fmt.Sprintf(
			"With every fault healed, the relay still did not post a new transfer: %s.", probe.observed()))
	}
	// One late answer can shift every later step, so none of them stands without a second run.
	if slices.ContainsFunc(f.violations, func(v Violation) bool { return v.Clock }) {
		for i := before; i < len(f.violations); i++ {
			f.violations[i].Clock = true
		}
	}
}

func rejected(c *call) bool {
	return c.exact && c.reply != nil && c.reply.Code != codeOK && c.Malformed == ""
}

// overloaded reports a request of a storm that the relay turned away, as it may past its limit.
func overloaded(r *request) bool {
	return strings.Contains(r.Name, "/") && r.outcome() == history.OutcomeNotSent
}

func (f *findings) expectOfGroup(t *trace, e history.Expectation, group []*request, other *request) {
	comparison := Comparison{Subject: e.Name, Expected: expected(e), Observed: "it was never sent"}
	if len(group) == 0 {
		f.violate(Unexpected, e.Name, fmt.Sprintf("%q has an expectation, and was never sent.", e.Name))
		f.comparisons = append(f.comparisons, comparison)
		return
	}
	met := count(group, func(r *request) bool { return f.expect(t, e, r, other) })
	comparison.Met, comparison.Observed = met == len(group), group[0].observed()
	if len(group) > 1 {
		comparison.Observed = observedOfAll(group)
	}
	f.comparisons = append(f.comparisons, comparison)
}

// expect reports whether a request meets an expectation, and adds a violation if it does not.
func (f *findings) expect(t *trace, e history.Expectation, r, other *request) bool {
	in := r.intent
	if r.outcome() == "" {
		return false // a malformed reply or an unlisted code, which is reported as such
	}
	classOK := len(e.Outcome) == 0 || slices.ContainsFunc(e.Outcome, func(o history.Outcome) bool { return t.satisfies(r.outcome(), o) })
	codeOK := len(e.Code) == 0 || r.answer != nil && slices.Contains(e.Code, r.answer.Code)
	// A relay may repeat a call that the core declared unprocessed, and any call if the core dedupes.
	callsOK := allows(e.Calls, len(in.calls)) || allows(e.Calls, unexcusedCalls(in)) ||
		t.in.Relay.Dedupes && slices.Max(e.Calls) > 0 && len(in.calls) > slices.Max(e.Calls)
	countsOK := callsOK && allows(e.Postings, len(in.postings))
	switch {
	case classOK && countsOK && codeOK:
		if other == nil || r.ended.at < other.ended.at && r.answer != nil {
			return true
		}
		f.violateLate(true, Unexpected, in.name, fmt.Sprintf("%s had to wait for %q, which was sent before it and was slow.", r, e.Before))
	case classOK && countsOK && len(e.Outcome) == 1 && t.in.Relay.StandardChannel:
		if !r.miscoded {
			f.violate(WrongCode, in.name, fmt.Sprintf("%s was answered %s, where the code is %s.", r, r.code(), either(e.Code)))
		}
	default:
		// A busy machine makes timeouts and so fewer calls. It makes no other answer, and no more money.
		excess := len(e.Postings) > 0 && len(in.postings) > slices.Max(e.Postings)
		late := !excess && slices.ContainsFunc(in.requests, t.slow)
		f.violateLate(late, Unexpected, in.name, fmt.Sprintf("%s: expected %s; observed %s.", r, expected(e), r.observed()))
	}
	return false
}

// satisfies reports whether an outcome meets an expected one. Other banks' codes need not tell "not
// sent" from "failed", and a relay with no code for "not sent" can only say "unknown".
func (t *trace) satisfies(got, want history.Outcome) bool {
	if got == want || want != history.OutcomeNotSent {
		return got == want
	}
	return got == history.OutcomeFailed && !t.in.Relay.StandardChannel || got == history.OutcomeUnknown && t.in.Relay.NoNotSent
}

// slow reports whether one of the relay's timers may have decided a request's answer.
func (t *trace) slow(r *request) bool {
	return r.took() >= min(t.in.Timeouts.Connect, t.in.Timeouts.Read)*9/10
}

func allows(counts []int, n int) bool { return len(counts) == 0 || slices.Contains(counts, n) }
