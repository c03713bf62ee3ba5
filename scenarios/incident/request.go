package incident

import (
	"slices"

	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

// request is an attempt or a lookup. Either of its lines may be missing.
type request struct {
	sent, end *logs.Record
	at        int64
	lookup    bool
	thread    *thread
}

func (q request) outcome() history.Outcome {
	if q.end == nil {
		return history.OutcomeSilence
	}
	return q.end.Outcome()
}

func (q request) denied() bool {
	return q.outcome() == history.OutcomeFailed || q.outcome() == history.OutcomeNotSent
}

func (q request) endAt() int64 {
	if q.end == nil {
		return q.at
	}
	return max(q.at, q.end.At)
}

// refused reports an answer about the message alone, or about other details under the same key.
func (q request) refused(set *logs.Set) bool {
	return q.end != nil && slices.Contains([]wire.Code{wire.CodeNoRoute, wire.CodeMalformed, wire.CodeKeyReused}, wire.Code(set.Text(q.end.Code)))
}

// requests returns the channel's view of the thread, or the relay's where that shows more attempts.
func (t *thread) requests() []request {
	channel, relay := t.pair(logs.ChannelSent), t.pair(logs.RelayReceived)
	attempts := func(requests []request) (n int) {
		for _, q := range requests {
			if !q.lookup {
				n++
			}
		}
		return n
	}
	if attempts(relay) > attempts(channel) {
		return relay
	}
	for i := range channel {
		if len(relay) == len(channel) && channel[i].end == nil && channel[i].lookup == relay[i].lookup {
			channel[i].end = relay[i].end
		}
	}
	return channel
}

// pair matches one side's requests with their ends. If each has one, they end in order. If not, an
// end is the latest request's, and one with no request implies a request that was not logged.
func (t *thread) pair(begin logs.Event) (requests []request) {
	ends := func(r *logs.Record) bool { return r.Event >= logs.RelayAnswered && r.Event.Side() == begin.Side() }
	unended := 0
	for _, r := range t.lines {
		if r.Event == begin {
			unended++
		} else if ends(r) {
			unended--
		}
	}
	for _, r := range t.lines {
		if r.Event == begin {
			requests = append(requests, request{sent: r, at: r.At, lookup: r.Lookup, thread: t})
		} else if ends(r) {
			if i := awaiting(requests, r, unended <= 0); i >= 0 {
				requests[i].end = r
			} else {
				requests = append(requests, request{end: r, at: r.At, lookup: r.Lookup, thread: t})
			}
		}
	}
	return requests
}

// awaiting returns the request that an end belongs to, or -1. An end need not say that it is a lookup's.
func awaiting(requests []request, end *logs.Record, oldest bool) int {
	for _, lookup := range []bool{end.Lookup, true} {
		for i := range requests {
			if !oldest {
				i = len(requests) - 1 - i
			}
			if requests[i].end == nil && requests[i].lookup == lookup {
				return i
			}
		}
	}
	return -1
}
