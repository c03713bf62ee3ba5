package checks

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// Money writes a transfer's amount, in minor units as it travelled, with its currency.
func Money(t history.Transfer) string {
	return strings.TrimSpace(plain.Number(t.Amount) + " " + t.Currency)
}

func (in *intent) String() string {
	if len(in.attempts) == 0 {
		return strconv.Quote(in.name)
	}
	return fmt.Sprintf("%q (%s)", in.name, Money(in.transfer))
}

// String starts a sentence about a request.
func (r *request) String() string {
	text := r.lower()
	return strings.ToUpper(text[:1]) + text[1:]
}

func (r *request) lower() string {
	switch {
	case r.Op != history.OpTransfer:
		return "a " + string(r.Op) + " of " + r.intent.String()
	case r != r.intent.attempts[0]:
		return "a resend of " + r.intent.String()
	case r.Flaw != "":
		return fmt.Sprintf("the spoiled message %q", r.intent.name)
	}
	return r.intent.String()
}

func (r *request) code() string {
	switch {
	case r.answer == nil:
		return "no answer"
	case r.answer.Code == "":
		return "an unreadable reply"
	}
	return r.answer.Code
}

func (r *request) observed() string {
	answer := r.code()
	if r.answer != nil && r.answer.Outcome != "" {
		answer += " (" + r.answer.Outcome.Words() + ")"
	}
	return fmt.Sprintf("%s, %s, %s", answer, plain.Count(len(r.intent.calls), "call"), plain.Count(len(r.intent.postings), "posting"))
}

func observedOfAll(group []*request) string {
	codes := map[string]int{}
	calls, postings := 0, 0
	for _, r := range group {
		codes[r.code()]++
		calls += len(r.intent.calls)
		postings += len(r.intent.postings)
	}
	var parts []string
	for _, code := range slices.Sorted(maps.Keys(codes)) {
		parts = append(parts, fmt.Sprintf("%d × %s", codes[code], code))
	}
	return fmt.Sprintf("%s, %s, %s", strings.Join(parts, ", "), plain.Count(calls, "call"), plain.Count(postings, "posting"))
}

func expected(e history.Expectation) string {
	var outcomes, parts []string
	for _, o := range e.Outcome {
		outcomes = append(outcomes, o.Words())
	}
	switch {
	case len(e.Code) > 0 && len(outcomes) > 0:
		parts = append(parts, either(e.Code)+" ("+either(outcomes)+")")
	case len(e.Code)+len(outcomes) > 0:
		parts = append(parts, either(append(outcomes, e.Code...)))
	}
	for i, counts := range [][]int{e.Calls, e.Postings} {
		if n := len(counts); n > 0 {
			words := strings.Fields(strings.Trim(fmt.Sprint(counts[:n-1]), "[]"))
			parts = append(parts, either(append(words, plain.Count(counts[n-1], []string{"call", "posting"}[i]))))
		}
	}
	if e.Before != "" {
		parts = append(parts, fmt.Sprintf("answered before %q", e.Before))
	}
	return strings.Join(parts, ", ")
}

func (c *call) owner() string {
	if c.intent == nil {
		return "another transfer"
	}
	return c.intent.String()
}

// difference names the first field in which got is not want.
func difference(want, got history.Transfer) string {
	switch {
	case got.Amount != want.Amount || got.Currency != want.Currency:
		return "the amount " + Money(got)
	case got.From != want.From:
		return fmt.Sprintf("the payer %q in place of %q", got.From, want.From)
	case got.To != want.To:
		return fmt.Sprintf("the payee %q in place of %q", got.To, want.To)
	}
	return fmt.Sprintf("the memo %q in place of %q", got.Memo, want.Memo)
}

// beside places a moment beside a request's answer.
func beside(m moment, r *request) string {
	if m.index < r.ended.index {
		return span(r.ended.at-m.at) + " before that answer"
	}
	return span(m.at-r.ended.at) + " after that answer"
}

// afterAnswer says what the channel knew of one request when it sent the next.
func afterAnswer(earlier, later *request) string {
	switch {
	case earlier.answer == nil:
		return "after it got no answer"
	case earlier.ended.index > later.sent.index:
		return "before it had an answer"
	}
	return fmt.Sprintf("after the answer %s (%s)", earlier.code(), earlier.outcome().Words())
}

// sinceFault places a repeated call after the fault that led to it, or else after the first call.
func sinceFault(second, first *call) string {
	cause, at := "the first call", first.received.at
	if event := second.after; event != nil && event.At >= at {
		switch fact := event.Fact.(type) {
		case history.Started:
			cause, at = "it was restarted", event.At
		case history.Fired:
			if words, ok := faultWords[fact.Action]; ok {
				cause, at = words, event.At
			}
		}
	}
	return " " + span(second.received.at-at) + " after " + cause
}

var faultWords = map[history.Action]string{
	history.ActionReset:  "the connection was reset",
	history.ActionClose:  "the connection was closed",
	history.ActionCut:    "the message was cut",
	history.ActionStatus: "an odd reply",
	history.ActionJunk:   "an unreadable reply",
}

func span(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "less than 1 ms"
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func either(words []string) string { return strings.Join(words, " or ") }

func times(n int) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return fmt.Sprintf("%d times", n)
}
