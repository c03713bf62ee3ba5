package checks

import (
	"math"
	"time"

	"github.com/indoubt/indoubt/reports/history"
)

// trace is a relay's history with requests, calls and postings tied to their intents.
type trace struct {
	in       history.Inputs
	intents  []*intent
	requests []*request
	calls    []*call
	keys     map[string]*key
	postings map[string]*call // by transaction id
	outages  []*outage
	// untraced holds the codes that the core gave for keys that no channel sent.
	untraced map[string]bool
	aborted  bool
}

// moment is an event's place and time in the history.
type moment struct {
	index int
	at    time.Duration
}

// never is the end of a request that got no answer. It may still be on its way.
const never = math.MaxInt

// intent is one press of the button.
type intent struct {
	name     string
	transfer history.Transfer
	requests []*request // attempts and lookups
	attempts []*request
	calls    []*call
	postings []*call // the calls that posted exactly this transfer
	open     int     // attempts that wait for their answer
}

// request is an attempt or a lookup, and what became of it.
type request struct {
	history.Sent
	intent *intent
	key    *key
	sent   moment
	ended  moment
	answer *history.Answered
	gaveUp *history.GaveUp
	resend bool // an attempt whose intent had used its key before
	alone  bool // no other request under its key came before its answer, so none can have overtaken it
	// cutOff marks a request that a fault on the channel's own link, or a kill, may have silenced.
	// throttled marks one that such a fault only slowed, and calm one that met no fault at all.
	cutOff, throttled, calm bool
	miscoded                bool
}

// call is a transfer that core banking received.
type call struct {
	history.Received
	received moment
	intent   *intent
	exact    bool // its details are its intent's
	posted   *receipt
	postedAt moment
	reply    *history.Replied
	// after is the last fault or restart before it.
	after *history.Event
}

// receipt is what a posting adds to its call.
type receipt struct {
	TransactionID string
	Balance       int64
}

// key is one key that the channel used.
type key struct {
	intents  []*intent
	attempts int
	lookups  int
	codes    map[string]bool // what the core said of it
}

// outage is a time in which the core link took no connections.
type outage struct {
	action   history.Action
	opened   int // connections that the relay had opened by its end
	requests []*request
}

func (r *request) outcome() history.Outcome {
	if r.answer == nil {
		return history.OutcomeSilence
	}
	return r.answer.Outcome
}

// denied reports an answer that tells the channel that no money moved.
func (r *request) denied() bool {
	return r.outcome() == history.OutcomeFailed || r.outcome() == history.OutcomeNotSent
}

func (r *request) took() time.Duration { return r.ended.at - r.sent.at }

// speaksForKey reports whether an answer covers every attempt under its key, not only its own.
func (t *trace) speaksForKey(r *request) bool {
	return r.Flaw == "" && (r.Op == history.OpLookup || r.resend && t.in.Claims(history.FeatureResend))
}

// postingsUnder returns the postings of an intent that travelled under a key of the channel's.
// Where the relay put its own reference in the key's place, that is known only if there was one key.
func (in *intent) postingsUnder(name string) []*call {
	oneKey := true
	for _, a := range in.attempts {
		oneKey = oneKey && a.Key == name
	}
	if oneKey {
		return in.postings
	}
	var under []*call
	for _, c := range in.postings {
		if c.Key == name {
			under = append(under, c)
		}
	}
	return under
}

func count[T any](items []T, match func(T) bool) (n int) {
	for _, item := range items {
		if match(item) {
			n++
		}
	}
	return n
}
