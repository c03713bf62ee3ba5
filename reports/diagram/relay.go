package diagram

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// relaySteps describes a relay's events, each under the name of its intent.
type relaySteps struct {
	named map[string]bool
	// roles has, by event index, the intent of a request, call or posting, and its number there.
	roles map[int]role
	// A reply has the intent of its request or call. A lookup at the core has that of its key.
	requests, calls map[int]*checks.Intent
	keys            map[string]*checks.Intent
}

type role struct {
	intent *checks.Intent
	nth    int
}

func newRelaySteps(h history.History, named map[string]bool) *relaySteps {
	r := &relaySteps{named, map[int]role{}, map[int]*checks.Intent{}, map[int]*checks.Intent{}, map[string]*checks.Intent{}}
	for _, intent := range checks.Reconcile(h).Intents {
		attempts := 0
		for _, request := range intent.Requests {
			if request.Op == history.OpTransfer {
				attempts++
			}
			r.roles[request.Sent] = role{&intent, attempts}
		}
		for _, indexes := range [][]int{intent.Calls, intent.Postings} {
			for n, index := range indexes {
				r.roles[index] = role{&intent, n + 1}
			}
		}
	}
	return r
}

func (r *relaySteps) describe(index int, fact history.Fact) step {
	var s step
	intent, nth := r.roles[index].intent, r.roles[index].nth
	switch f := fact.(type) {
	case history.Sent:
		s = sent(f, nth, r.keys[f.Key] == intent)
		r.requests[f.Request], r.keys[f.Key] = intent, intent
	case history.Answered:
		intent = r.requests[f.Request]
		if r.routine(intent) {
			return step{label: "A probe transfer was posted"}
		}
		s = step{from: relay, to: channel, tone: reply, label: name(intent) + ": " + answer(f)}
	case history.GaveUp:
		intent = r.requests[f.Request]
		s = step{from: channel, to: channel, label: name(intent) + ": no answer"}
	case history.Received:
		if f.Op != history.OpTransfer {
			intent = r.keys[f.Key]
		}
		s, r.calls[f.Call] = received(f, intent, nth), intent
	case history.Posted:
		s = posted(f, intent, nth)
	case history.Replied:
		intent = r.calls[f.Call]
		s = step{from: core, to: relay, tone: reply, label: name(intent) + ": replies " + coreReply(f)}
	}
	if r.routine(intent) {
		return step{}
	}
	s.named = intent != nil && r.named[intent.Name]
	return s
}

// routine reports a probe that went as it should. It gets one row in place of five.
func (r *relaySteps) routine(intent *checks.Intent) bool {
	return intent != nil && intent.Probe && !r.named[intent.Name] && len(intent.Requests) == 1 &&
		len(intent.Calls) == 1 && len(intent.Postings) == 1 && intent.Requests[0].Outcome == history.OutcomePosted
}

func name(intent *checks.Intent) string {
	if intent == nil {
		return "unmatched"
	}
	return plain.Clip(intent.Name, 40)
}

func sent(f history.Sent, attempt int, sameKey bool) step {
	what := "transfer of " + checks.Money(f.Transfer)
	switch {
	case f.Op == history.OpLookup:
		what = "lookup"
	case f.Flaw != "":
		what = "spoiled message (" + f.Flaw + ")"
	case attempt > 1 && sameKey:
		what = fmt.Sprintf("attempt %d, same key", attempt)
	case attempt > 1:
		what = fmt.Sprintf("attempt %d, new key", attempt)
	}
	return step{from: channel, to: relay, label: plain.Clip(f.Intent, 40) + ": " + what}
}

func answer(f history.Answered) string {
	if f.Malformed != "" {
		return "malformed reply, " + f.Malformed
	}
	return strings.TrimSpace(fmt.Sprintf("%s (%s)", f.Code, cmp.Or(f.Outcome.Words(), "unlisted")))
}

func received(f history.Received, intent *checks.Intent, nth int) step {
	what := "call"
	switch {
	case f.Malformed != "":
		what = "unreadable request"
	case f.Op == history.OpVoid:
		what = "void, unless already seen"
	case f.Op != history.OpTransfer:
		what = string(f.Op)
	case nth > 1:
		what = "call " + strconv.Itoa(nth)
	}
	return step{from: relay, to: core, label: name(intent) + ": " + what}
}

func posted(f history.Posted, intent *checks.Intent, nth int) step {
	s := step{from: core, to: core, tone: alarm}
	switch amount := checks.Money(f.Transfer); {
	case intent == nil:
		s.label = "Unrequested posting of " + amount
	case nth == 2:
		s.label = "Second posting of " + name(intent) + ", " + amount
	case nth > 2:
		s.label = fmt.Sprintf("Posting %d of %s, %s", nth, name(intent), amount)
	default:
		s.tone, s.label = money, "Posted "+name(intent)+", "+amount
	}
	return s
}

func coreReply(f history.Replied) string {
	switch {
	case f.Status != 0:
		return strconv.Itoa(f.Status)
	case f.Code != "":
		return f.Code
	}
	return "outside its API"
}
