package checks

import "github.com/indoubt/indoubt/reports/history"

// Intent is one press of the button, with all that the channel and core banking saw of it.
type Intent struct {
	Name     string
	Transfer history.Transfer
	// Probe marks a transfer that the harness sent after healing the faults.
	Probe bool
	// Requests are its attempts and lookups, in the order in which they were sent.
	Requests []Request
	Attempts int
	// Calls and Postings are indexes into the history's events. Every posting after the first is a
	// duplicate.
	Calls, Postings []int
}

// Request is an attempt or a lookup, and its answer.
type Request struct {
	Name string
	Op   history.Op
	Key  string
	// Outcome is OutcomeSilence where no answer came, and Code is then empty.
	Outcome history.Outcome
	Code    string
	// Sent is its index into the history's events.
	Sent int
}

// Reconciliation ties a relay's calls and postings to its intents.
type Reconciliation struct {
	Intents []Intent
	// Unrequested indexes the postings that match no intent.
	Unrequested []int
}

// Reconcile counts a relay's history by intent, as the checks do.
func Reconcile(h history.History) Reconciliation {
	t := traceRelay(h)
	rec := Reconciliation{Intents: make([]Intent, 0, len(t.intents))}
	for _, in := range t.intents {
		row := Intent{Name: in.name, Transfer: in.transfer, Probe: in.requests[0].Probe, Attempts: len(in.attempts)}
		for _, r := range in.requests {
			request := Request{Name: r.Name, Op: r.Op, Key: r.Key, Outcome: r.outcome(), Sent: r.sent.index}
			if r.answer != nil {
				request.Code = r.answer.Code
			}
			row.Requests = append(row.Requests, request)
		}
		for _, c := range in.calls {
			row.Calls = append(row.Calls, c.received.index)
		}
		for _, c := range in.postings {
			row.Postings = append(row.Postings, c.postedAt.index)
		}
		rec.Intents = append(rec.Intents, row)
	}
	for _, c := range t.calls {
		if c.posted != nil && !c.exact {
			rec.Unrequested = append(rec.Unrequested, c.postedAt.index)
		}
	}
	return rec
}
