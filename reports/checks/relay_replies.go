package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indoubt/indoubt/reports/history"
)

// The standard codes that the checks reason about.
const (
	codeOK          = "0000"
	codeNoRoute     = "E101"
	codeKeyReused   = "E103"
	codeTargetError = "E500"
	codeNotSent     = "E902"
	codeBusy        = "E903"
	codeVoided      = "E904"
	codeBadRequest  = "bad-request"
)

func (f *findings) noAnswer(t *trace, r *request) {
	// An interrupt, or a target that exited, silences requests too. Those make a run inconclusive.
	if r.gaveUp == nil || r.cutOff || r.gaveUp.Stale || r.throttled && r.gaveUp.TimedOut || t.aborted {
		return
	}
	f.violateLate(r.gaveUp.TimedOut, NoAnswer, r.intent.name, fmt.Sprintf("%s was not answered: %s.", r, r.gaveUp.Reason))
}

func (f *findings) wrongReply(t *trace, r *request) {
	a := r.answer
	wrong := func(format string, args ...any) {
		f.violate(WrongReply, r.intent.name, fmt.Sprintf("The reply to %s ", r.lower())+fmt.Sprintf(format, args...))
	}
	switch {
	case a == nil:
	case a.Malformed != "":
		if !r.cutOff && !t.aborted {
			wrong("is malformed: %s.", a.Malformed)
		}
	case a.Outcome == "" && t.in.Relay.StandardChannel:
		wrong("has the code %q, which is not a standard one.", a.Code)
	case a.Outcome == "":
		f.doubt = fmt.Sprintf("the relay answered %q to %s, and the target file's outcomes do not list that", a.Code, r.lower())
	case a.Key != nil && *a.Key != r.Key && (r.Flaw == "" || r.FlawCode == codeNoRoute):
		wrong("names the key %q, and the request had %q.", *a.Key, r.Key)
	case a.TransactionID != nil:
		c := t.postings[*a.TransactionID]
		switch {
		case c != nil && !t.mayReport(r, c):
			wrong("has the transaction id %s, which belongs to %s.", *a.TransactionID, c.owner())
		case !t.in.Relay.StandardChannel || !t.in.Relay.StandardCore:
			// Another format's relay may give a reference and a balance of its own.
		case c == nil && len(r.intent.postings) > 0:
			wrong("has the transaction id %q, and core banking gave %s.", *a.TransactionID, r.intent.postings[0].posted.TransactionID)
		case c != nil && a.Balance != nil && *a.Balance != c.posted.Balance:
			wrong("gives a balance of %d, and core banking gave %d.", *a.Balance, c.posted.Balance)
		}
	}
}

// mayReport reports whether a posting can be the one that a request's reply speaks of.
func (t *trace) mayReport(r *request, c *call) bool {
	ownReference := t.keys[c.Key] == nil && c.Transfer == r.intent.transfer
	return c.intent == r.intent || ownReference || r.Op == history.OpLookup && slices.Contains(r.key.intents, c.intent)
}

func (f *findings) wrongCode(t *trace, r *request) {
	if !t.in.Relay.StandardChannel || !r.denied() {
		return
	}
	code := r.answer.Code
	said := func(code string) bool { return r.key.codes[code] || t.untraced[code] }
	var why string
	switch {
	case r.Flaw != "":
		if r.outcome() == history.OutcomeNotSent && code != r.FlawCode {
			why = "its code is " + r.FlawCode
		}
	case r.outcome() == history.OutcomeNotSent:
		if code != codeNotSent && code != codeBusy {
			why = "the message was well formed and has a route"
		}
	case !t.in.Relay.StandardCore:
	case code == codeKeyReused:
		if len(r.key.intents) < 2 {
			why = "its key was never used with other details"
		}
	case code == codeVoided && (r.key.lookups > 0 || r.resend):
	case !said(code) && (code != codeTargetError || !said(codeBadRequest)):
		why = "core banking said nothing that this code stands for"
	}
	// Where money moved, the class itself is wrong, and another check says so.
	if why != "" && (len(r.intent.postings) == 0 || r.Flaw != "") {
		r.miscoded = true
		f.violate(WrongCode, r.intent.name, fmt.Sprintf("%s was answered %s, but %s.", r, code, why))
	}
}

func (f *findings) leakedText(t *trace, r *request) {
	if r.answer == nil {
		return
	}
	for _, mark := range t.in.Relay.Internal {
		if strings.Contains(r.answer.Text, mark) {
			f.violate(LeakedText, r.intent.name, fmt.Sprintf("The reply to %s passes on core banking's internal error text (%q).", r.lower(), mark))
			return
		}
	}
}
