package incident

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

// subject is the name of the one intent in a payment's history.
const subject = "payment"

// call is a transfer that reached core banking.
type call struct {
	// line tells of its arrival: core.received, or else relay.called or the posting itself.
	line, posted, reply *logs.Record
	at, postedAt        int64
	// request indexes the attempt that it most likely came of.
	request int
	// extra marks a call beyond one for each attempt.
	extra bool
}

// timeline is a payment's requests and calls, in an order that keeps cause before effect.
type timeline struct {
	requests []request
	calls    []call
	restart  *logs.Record
	// unasked marks a call that came before any request that is logged.
	unasked bool
}

// timelineOf orders a payment. With hearsay, a call that only the relay logged counts as received.
func (r *Result) timelineOf(payment *thread, hearsay bool) timeline {
	var tl timeline
	for t := payment; t != nil; t = t.next {
		requests := t.requests()
		if kept := slices.DeleteFunc(slices.Clone(requests), func(q request) bool { return q.refused(r.Logs) }); len(kept) > 0 {
			requests = kept
		}
		calls := t.arrivals(hearsay)
		first := slices.IndexFunc(requests, func(q request) bool { return !q.lookup })
		if len(calls) > 0 && (first < 0 || calls[0].at+int64(slack+calls[0].line.Grain()) < requests[first].at) {
			tl.unasked = true
			requests = slices.Insert(requests, 0, request{at: calls[0].at, thread: t})
		}
		assign(calls, requests, len(tl.requests))
		tl.requests, tl.calls = append(tl.requests, requests...), append(tl.calls, calls...)
	}
	slices.SortStableFunc(tl.calls, func(a, b call) int { return cmp.Compare(a.at, b.at) })
	tl.restart = r.survey.restartIn(tl, payment.lines[0].Run)
	return tl
}

// arrivals returns the thread's calls, each with its posting.
func (t *thread) arrivals(hearsay bool) (calls []call) {
	lines, postings := t.all(logs.CoreReceived), t.posted()
	if called := t.all(logs.RelayCalled); len(lines) == 0 && (hearsay || len(called) <= len(postings)) {
		lines = called
	}
	for _, line := range lines {
		calls = append(calls, call{line: line, at: line.At})
	}
	for i, reply := range t.all(logs.CoreReplied) {
		if i < len(calls) {
			calls[i].reply = reply
		}
	}
	for n, posting := range postings {
		// With a posting for each call they pair off in order. If not, it is the latest call's.
		i := n
		if len(postings) != len(lines) {
			for i = len(calls) - 1; i >= 0 && (calls[i].posted != nil || calls[i].at > posting.At && i > 0); {
				i--
			}
		}
		if i < 0 {
			i, calls = len(calls), append(calls, call{line: posting, at: posting.At})
		}
		calls[i].posted, calls[i].postedAt = posting, posting.At
	}
	slices.SortStableFunc(calls, func(a, b call) int { return cmp.Compare(a.at, b.at) })
	return calls
}

// assign gives each call of one key to an attempt, and moves it to where that attempt could have
// caused it. Where the clocks leave a choice, it takes the one that speaks for the relay.
func assign(calls []call, requests []request, offset int) {
	used := make([]bool, len(requests))
	// spare is how many more attempts could have posted than did. Below zero, a denied one has.
	spare := 0
	for _, q := range requests {
		if !q.lookup && !q.denied() {
			spare++
		}
	}
	for _, c := range calls {
		if c.posted != nil {
			spare--
		}
	}
	for i := range calls {
		c := &calls[i]
		reach := c.at + int64(slack+c.line.Grain())
		own := -1
		for _, suits := range []func(request) bool{
			func(q request) bool {
				return spare < 0 || !q.denied() || c.posted == nil && q.outcome() == history.OutcomeFailed
			},
			func(request) bool { return true },
		} {
			for j := 0; j < len(requests) && own < 0; j++ {
				if q := requests[j]; !used[j] && !q.lookup && q.at <= reach && suits(q) {
					own = j
				}
			}
		}
		if c.extra = own < 0; c.extra {
			own = max(0, slices.IndexFunc(requests, func(q request) bool { return !q.lookup }))
			for j, q := range requests {
				if !q.lookup && q.at <= c.at {
					own = j
				}
			}
		}
		q := requests[own]
		used[own], c.request = true, offset+own
		if q.at <= reach {
			c.at = max(c.at, q.at)
		}
		if c.line.Event == logs.CorePosted && !c.extra && len(requests) == 1 {
			c.at = min(c.at, q.at) // a late posting is no reason to draw its call after the answer
		}
		c.postedAt = max(c.postedAt, c.at)
		if end := q.endAt(); q.outcome() == history.OutcomePosted && c.postedAt > end && c.postedAt-end < int64(q.end.Grain()) {
			c.at, c.postedAt = min(c.at, end), end
		}
	}
}

// restartIn returns the first restart between a payment's first request and its last event. A relay
// may log its start just after its recovery has begun.
func (s *survey) restartIn(tl timeline, run int32) *logs.Record {
	if len(tl.calls) == 0 {
		return nil
	}
	last, lastRequest := tl.calls[len(tl.calls)-1], tl.requests[len(tl.requests)-1]
	from, to := tl.requests[0].at, max(last.at, lastRequest.at)+jitter
	if q := tl.requests[last.request]; last.extra && q.overBy(last.at) {
		to += int64(slack)
	}
	const nearest = 256 // a history has the restarts of many scenarios at once
	i := sort.Search(len(s.restarts), func(i int) bool { return s.restarts[i].At >= from })
	for _, restart := range s.restarts[i:min(len(s.restarts), i+nearest)] {
		if restart.At > to {
			break
		}
		// A relay that answered a request was not restarted while it had it: that is another node.
		if restart.Run == run && !slices.ContainsFunc(tl.requests, func(q request) bool {
			return q.outcome() != history.OutcomeSilence && q.at+jitter < restart.At && restart.At < q.endAt()-jitter
		}) {
			return restart
		}
	}
	return nil
}

// recovered reports a call that the relay made by itself once it had restarted.
func (tl timeline) recovered(c call) bool {
	q := tl.requests[c.request]
	return tl.restart != nil && c.extra && q.at <= tl.restart.At && q.overBy(tl.restart.At) && q.overBy(c.at) && tl.restart.At <= c.at+int64(slack)
}

// overBy reports a request that the relay had answered by a time, or never did.
func (q request) overBy(at int64) bool {
	return q.outcome() == history.OutcomeSilence || q.endAt() <= at+jitter
}

// entry is an event, and its place among those of the same instant.
type entry struct {
	at          int64
	round, step int
	fact        history.Fact
	inferred    bool
}

// The steps of a round, which is one request and what came of it.
const (
	stepSent = iota
	stepCall
	stepEnd
	stepRestart
	stepRecovery
)

// entries turns the timeline into facts. All carry the payment's details, and none its identifiers.
func (tl timeline) entries(set *logs.Set) (entries []entry) {
	details := tl.requests[0].thread.details
	transfer := history.Transfer{From: "payer", To: "payee", Amount: details.Amount, Currency: currencyOf(set, details)}
	keys := map[*thread]string{}
	for i, q := range tl.requests {
		if keys[q.thread] == "" {
			keys[q.thread] = strconv.Itoa(len(keys) + 1)
		}
		sent := history.Sent{Request: i + 1, Name: subject, Intent: subject, Op: history.OpLookup, Key: keys[q.thread]}
		if !q.lookup {
			sent.Op, sent.Transfer = history.OpTransfer, transfer
		}
		entries = append(entries, entry{q.at, i, stepSent, sent, q.sent == nil})
		switch {
		case q.end == nil:
		case q.end.Event == logs.ChannelGaveUp:
			entries = append(entries, entry{q.endAt(), i, stepEnd, history.GaveUp{Request: i + 1, Reason: "the channel gave up"}, false})
		default:
			answer := history.Answered{Request: i + 1, Outcome: q.outcome(), Code: cmp.Or(set.Text(q.end.Code), "another code")}
			entries = append(entries, entry{q.endAt(), i, stepEnd, answer, false})
		}
	}
	restartAt := int64(never)
	for i, c := range tl.calls {
		t, moved, step := tl.requests[c.request].thread, transfer, stepCall
		if t.altered {
			moved.Amount = t.coreAmount
		}
		if tl.recovered(c) {
			step, restartAt = stepRecovery, min(restartAt, c.at)
		}
		received := history.Received{Call: i + 1, Op: history.OpTransfer, Key: keys[t], Transfer: moved}
		entries = append(entries, entry{c.at, c.request, step, received, c.line.Event == logs.CorePosted})
		if c.posted != nil {
			entries = append(entries, entry{c.postedAt, c.request, step, history.Posted{Call: i + 1, Key: keys[t], Transfer: moved}, false})
		}
		if c.reply != nil && c.reply.Trouble == logs.Unprocessed {
			entries = append(entries, entry{max(c.at, c.reply.At), c.request, step, history.Replied{Call: i + 1, Code: "an error", Unprocessed: true}, false})
		}
	}
	if tl.restart != nil {
		entries = append(entries, entry{min(restartAt, tl.restart.At), 0, stepRestart, history.Started{Restart: true}, false})
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.round, b.round), cmp.Compare(a.step, b.step))
	})
	return entries
}

// currencyOf returns a currency only if it looks like one, since it is written out as it is.
func currencyOf(set *logs.Set, d logs.Details) string {
	if currency := set.Text(d.Currency); len(currency) == 3 && plain.Line(currency) == currency {
		return currency
	}
	return ""
}

func historyOf(entries []entry, inputs history.Inputs) history.History {
	inputs.Kind, inputs.StartedAt = history.KindRelay, timeOf(entries[0].at)
	h := history.History{Inputs: inputs, Events: make([]history.Event, len(entries))}
	for i, e := range entries {
		h.Events[i] = history.Event{At: time.Duration(e.at - entries[0].at), Fact: e.fact}
	}
	return h
}
