package incident

import (
	"slices"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

// provable lists, gravest first, the checks that rest on lines that are there. The others rest on a
// line being absent, or on what only a run knows.
func provable() []checks.Name {
	return []checks.Name{checks.DuplicateTransfer, checks.ChannelResend, checks.FalseFailure, checks.FalseNotSent,
		checks.UnrequestedPosting, checks.DuplicateCall}
}

// examined is a payment and what the checks say of it.
type examined struct {
	timeline
	payment    *thread
	inputs     history.Inputs
	entries    []entry
	violations []checks.Violation
	sender     Sender
	doubt      string
	// promiseKnown reports that inputs has the relay's features, rather than none for want of them.
	promiseKnown bool
}

func (r *Result) examine(payment *thread) *examined {
	c := &examined{payment: payment}
	for t := payment; t != nil; t = t.next {
		t.altered = t.coreAmount != 0 && r.survey.matched > 0 && !byPowerOfTen(t.coreAmount, t.details.Amount)
	}
	if c.judge(r, false); len(c.violations) == 0 && !r.survey.has(logs.CoreReceived) && r.survey.has(logs.RelayCalled) {
		c.doubt = "Only the relay logged these calls, and it does so before they leave. Core banking's core.received lines would show whether they arrived."
		c.judge(r, true)
	}
	if len(c.violations) == 0 {
		return c
	}
	unseen := r.unseen(c)
	if c.sender = c.whoSentAgain(); unseen != "" && c.sender != Nobody && c.sender != ByChannel {
		c.sender = ByUnknown
	}
	if c.doubt == "" {
		c.doubt = r.doubtOf(c, unseen)
	}
	// With two postings, a second call goes without saying. Without them it may have been allowed.
	if c.sender == ByUnknown || !c.repliesLogged() && !c.has(checks.DuplicateTransfer) {
		gravest := c.violations[0].Check
		c.violations = slices.DeleteFunc(c.violations, func(v checks.Violation) bool {
			return v.Check != gravest && (v.Check == checks.DuplicateCall || c.sender == ByUnknown)
		})
	}
	return c
}

// byPowerOfTen reports two amounts that may be one, in different units.
func byPowerOfTen(a, b int64) bool {
	a, b = max(a, b), min(a, b)
	for a > b && a%10 == 0 {
		a /= 10
	}
	return a == b
}

func (c *examined) judge(r *Result, hearsay bool) {
	if c.timeline = r.timelineOf(c.payment, hearsay); len(c.calls) == 0 {
		return
	}
	c.inputs.Features, c.promiseKnown = r.promises(c.payment)
	if c.restart != nil && !c.inputs.Claims(history.FeatureRestart) {
		c.inputs.Features = nil // its promises end with its process
	}
	c.inputs.Relay.Dedupes = r.options.Target != nil && r.options.Target.Relay.Dedupes
	c.entries = c.timeline.entries(r.Logs)
	judgement := checks.Judge(historyOf(c.entries, c.inputs))
	all := append(judgement.Violations, judgement.Notes...)
	for _, check := range provable() {
		if i := slices.IndexFunc(all, func(v checks.Violation) bool { return v.Check == check }); i >= 0 {
			c.violations = append(c.violations, all[i])
		}
	}
}

func (r *Result) promises(payment *thread) (features []history.Feature, known bool) {
	if t := r.options.Target; t != nil {
		return t.Features, true
	}
	for t := payment; t != nil; t = t.next {
		for _, line := range t.lines {
			if features = r.Logs.Files[line.File].Promised; features != nil {
				return features, true
			}
		}
	}
	return nil, false
}

func (c *examined) has(check checks.Name) bool {
	return slices.ContainsFunc(c.violations, func(v checks.Violation) bool { return v.Check == check })
}

func (c *examined) repliesLogged() bool { return c.calls[0].reply != nil }

func (c *examined) whoSentAgain() Sender {
	i := slices.IndexFunc(c.calls, func(call call) bool { return call.extra })
	switch {
	case !c.has(checks.DuplicateTransfer) && !c.has(checks.ChannelResend) && !c.has(checks.DuplicateCall):
		return Nobody
	case i < 0 || c.has(checks.ChannelResend):
		return ByChannel
	case c.recovered(c.calls[i]):
		return ByRecovery
	}
	return ByRelay
}

// unseen says why the logs may lack a request of the payment, or nothing if they give no such reason.
func (r *Result) unseen(c *examined) string {
	last, s := c.calls[len(c.calls)-1], &r.survey
	switch {
	case c.payment.attempts == 0:
		return "No log has a request for this key."
	case c.unasked:
		return "Core banking had this key before the first request that is logged, so an earlier one is missing."
	case s.cutAfter && last.at > s.asked.to:
		return "The logs of the requests end before the last call, while core banking's goes on."
	case c.nearDamage(r.Logs):
		return "A damaged line lies among this payment's, and may have been a request."
	}
	return ""
}

// nearDamage reports a damaged line that may be one of the payment's requests: every log that has
// them has such a line between or just after them.
func (c *examined) nearDamage(set *logs.Set) bool {
	const after = 20 // lines
	spans := map[uint16][2]int32{}
	for t := c.payment; t != nil; t = t.next {
		for _, line := range t.lines {
			span, seen := spans[line.File]
			if line.Event == logs.ChannelSent || line.Event == logs.RelayReceived || seen {
				if !seen {
					span[0] = line.Line
				}
				spans[line.File] = [2]int32{min(span[0], line.Line), max(span[1], line.Line)}
			}
		}
	}
	for file, span := range spans {
		damaged := set.Files[file].Damaged
		if i, _ := slices.BinarySearch(damaged, span[0]); i == len(damaged) || damaged[i] > span[1]+after {
			return false
		}
	}
	return len(spans) > 0
}

// doubtOf says why a finding is only a suspect.
func (r *Result) doubtOf(c *examined, unseen string) string {
	gravest := c.violations[0].Check
	twice := gravest == checks.DuplicateTransfer || gravest == checks.ChannelResend
	for t := c.payment; t != nil; t = t.next {
		switch {
		case t.next != nil && twice && !t.described():
			return "The keys were linked without all of payer, payee and amount, so they may be different payments."
		case t.next != nil && twice && t.unanswered && r.survey.confirmations == 0:
			return "The logs have no answer that says \"posted\" for any payment, so these may be two payments that both went well."
		case t.byReference && gravest != checks.ChannelResend:
			return "Core banking's lines do not carry the channel's key. They were matched by accounts and amount, and may be another payment's."
		}
	}
	switch {
	case unseen != "" && !twice:
		return unseen + " A request that is not logged could account for the call."
	case gravest == checks.DuplicateCall && !c.repliesLogged():
		return "A second call is allowed after a 400 or 500, or to a core that deduplicates. The logs do not have core banking's replies (core.replied)."
	}
	return ""
}

func (c *examined) finding(set *logs.Set) Finding {
	f := Finding{Sender: c.sender, Doubt: c.doubt, At: timeOf(c.entries[0].at), Place: set.Place(c.payment.lines[0]), payment: c.payment}
	for _, v := range c.violations {
		f.Checks = append(f.Checks, v.Check)
	}
	return f
}
