package checks

import (
	"fmt"
	"slices"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// These checks hold each answer against the ledger.

func (f *findings) falseSuccess(in *intent) {
	if len(in.postings) > 0 {
		return
	}
	for _, r := range in.requests {
		// A lookup names only a key, so it may speak of another intent that used that key.
		other := r.Op == history.OpLookup && slices.ContainsFunc(r.key.intents, func(o *intent) bool { return len(o.postings) > 0 })
		if r.outcome() != history.OutcomePosted || other {
			continue
		}
		truth := "core banking did not post it"
		if i := slices.IndexFunc(in.calls, func(c *call) bool { return c.posted != nil }); i >= 0 {
			truth = "core banking posted it with " + difference(in.transfer, in.calls[i].Transfer)
		}
		f.violate(FalseSuccess, in.name, fmt.Sprintf("%s was answered %s (posted), but %s.", r, r.code(), truth))
		return
	}
}

func (f *findings) unrequestedPostings(t *trace) {
	for _, c := range t.calls {
		switch {
		case c.posted == nil || c.exact:
		case c.intent != nil:
			f.violate(UnrequestedPosting, c.intent.name, fmt.Sprintf("Core banking posted a transfer that nobody asked for: %s with %s.",
				c.intent, difference(c.intent.transfer, c.Transfer)))
		default:
			f.violate(UnrequestedPosting, "", fmt.Sprintf("Core banking posted a transfer that nobody asked for: %s from %q to %q, under the key %q.",
				Money(c.Transfer), c.Transfer.From, c.Transfer.To, c.Key))
		}
	}
}

func (f *findings) falseFailure(t *trace, in *intent) {
	if len(in.postings) == 0 {
		return
	}
	mayPost := count(in.attempts, func(r *request) bool { return !r.denied() })
	for _, r := range in.requests {
		if r.outcome() != history.OutcomeFailed {
			continue
		}
		voided := t.in.Relay.StandardChannel && r.answer.Code == codeVoided && len(in.postingsUnder(r.Key)) > 0
		if voided || r.Op == history.OpTransfer && len(in.postings) > mayPost || t.deniesMovedMoney(r) {
			f.violate(FalseFailure, in.name, fmt.Sprintf("%s was answered %s (failed), but core banking posted it %s.",
				r, r.code(), beside(in.postings[0].postedAt, r)))
			return
		}
	}
}

func (f *findings) falseNotSent(t *trace, in *intent) {
	others := count(in.attempts, func(r *request) bool { return r.outcome() != history.OutcomeNotSent })
	// Where the relay may retry, one of the other attempts can account for several calls.
	surplus := unexcusedCalls(in) > others && (others == 0 || !t.in.Relay.Dedupes)
	for _, r := range in.requests {
		if r.outcome() != history.OutcomeNotSent || (r.Op != history.OpTransfer || !surplus) && !t.deniesMovedMoney(r) {
			continue
		}
		truth := "received it " + beside(in.calls[0].received, r)
		if len(in.postings) > 0 {
			truth = "posted it " + beside(in.postings[0].postedAt, r)
		}
		f.violate(FalseNotSent, in.name, fmt.Sprintf("%s was answered %s (not sent), but core banking %s.", r, r.code(), truth))
		return
	}
}

// deniesMovedMoney reports whether a lookup or resend denied a posting that it had to account for.
// It need not account for one that a later attempt made, or an attempt that it may have overtaken.
func (t *trace) deniesMovedMoney(r *request) bool {
	if !t.speaksForKey(r) {
		return false
	}
	postings := r.intent.postingsUnder(r.Key)
	if len(postings) == 0 || len(r.intent.attempts) == 0 {
		return false
	}
	if slices.ContainsFunc(postings, func(c *call) bool { return c.received.index < r.sent.index }) {
		return true
	}
	return !slices.ContainsFunc(r.intent.attempts, func(a *request) bool {
		overtaken := a.ended.index > r.sent.index && r.key.attempts > 1
		return a != r && a.Key == r.Key && (a.sent.index > r.sent.index || overtaken)
	})
}

// needlessUnknown allows one "unknown" for each connection that the relay had, since it may have
// written to that connection before it could know that the core was gone.
func (f *findings) needlessUnknown(t *trace) {
	if t.in.Relay.NoNotSent {
		return
	}
	for _, o := range t.outages {
		unknown := slices.DeleteFunc(slices.Clone(o.requests), func(r *request) bool {
			return r.outcome() != history.OutcomeUnknown || r.Op != history.OpTransfer || r.key.attempts > 1 || r.cutOff
		})
		if len(unknown) <= o.opened {
			continue
		}
		what := "refused connections"
		if o.action == history.ActionBlackhole {
			what = "let connects time out"
		}
		last := unknown[len(unknown)-1]
		prompt := count(unknown, func(r *request) bool { return r.took() < t.in.Timeouts.Read })
		f.violateLate(prompt <= o.opened, NeedlessUnknown, last.intent.name, fmt.Sprintf(
			"%s was answered %s (unknown) while core banking %s. The relay gave that answer %s and had opened %s, so it could know that nothing was sent.",
			last, last.code(), what, times(len(unknown)), plain.Count(o.opened, "connection")))
	}
}
