package incident

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

// Incident is a finding in full. What was logged is kept apart from what was inferred.
type Incident struct {
	Finding
	Violations []checks.Violation
	Logged     []Line
	// Grain is the coarsest precision among the logged times.
	Grain    time.Duration
	Inferred []string
	// Missing says what the logs lack for this payment.
	Missing []string
	// History is what was judged. Supposed has the indexes of its events that no line gives.
	History  history.History
	Supposed map[int]bool
	Replay   Replay
}

// Line is one line of a log, with its identifiers replaced.
type Line struct {
	// At is the logged time, after any correction of its clock.
	At               time.Time
	Grain            time.Duration
	Event, Key, Says string
	Place            string
}

// Clock writes the time of day with no more decimals than were logged.
func (l Line) Clock() string { return plain.Clock(l.At, l.Grain) }

// Explain returns a finding in full, with a scenario of the given name.
func (r *Result) Explain(f Finding, name string) Incident {
	c := r.examine(f.payment)
	in := Incident{Finding: f, Violations: c.violations, History: historyOf(c.entries, c.inputs), Supposed: map[int]bool{}}
	for i, e := range c.entries {
		if e.inferred {
			in.Supposed[i] = true
		}
	}
	for i, v := range in.Violations {
		if c.sender == ByUnknown { // the rest of the message would name the relay
			first, _, _ := strings.Cut(v.Message, ". ")
			v.Message = plain.Sentence(first)
		}
		what := "the payment"
		if c.payment.details.Amount != 0 {
			what += " of " + r.money(c.payment.details)
		}
		named := fmt.Sprintf("%q (%s)", subject, r.money(c.payment.details))
		in.Violations[i].Message = plain.Sentence(coarsened(strings.ReplaceAll(v.Message, named, what), c.payment.grain()))
	}
	var records []*logs.Record
	if c.restart != nil {
		records = append(records, c.restart)
	}
	for t := c.payment; t != nil; t = t.next {
		records = append(records, t.lines...)
	}
	slices.SortStableFunc(records, func(a, b *logs.Record) int { return cmp.Compare(a.At, b.At) })
	for _, record := range records {
		in.Grain = max(in.Grain, record.Grain())
		in.Logged = append(in.Logged, Line{timeOf(record.At), record.Grain(), record.Event.String(),
			r.aliases.of("key", record.Key), r.says(record), r.Logs.Place(record)})
	}
	in.Replay = r.replay(c, name)
	in.Inferred, in.Missing = append(r.inferences(c), in.Replay.Reasoning), r.missing(c)
	return in
}

func (r *Result) money(d logs.Details) string {
	return checks.Money(history.Transfer{Amount: d.Amount, Currency: currencyOf(r.Logs, d)})
}

func (r *Result) says(record *logs.Record) string {
	var words []string
	add := func(set bool, text string) {
		if set {
			words = append(words, text)
		}
	}
	add(record.Lookup, "lookup")
	add(record.Amount != 0, r.money(record.Details))
	add(record.From != 0, "from "+r.aliases.of("account", record.From))
	add(record.To != 0, "to "+r.aliases.of("account", record.To))
	add(record.Memo != 0, "("+r.aliases.of("memo", record.Memo)+")")
	add(record.Code != 0, fmt.Sprintf("%s (%s)", plain.Line(r.Logs.Text(record.Code)), record.Outcome().Words()))
	add(record.Trouble != logs.Untold, troubleWords(record.Trouble))
	return strings.Join(words, " ")
}

func troubleWords(t logs.Trouble) string {
	return [...]string{logs.TimedOut: "a timeout", logs.Reset: "a reset connection", logs.Closed: "a closed connection",
		logs.Gateway: "a gateway's error", logs.Garbled: "an unreadable reply", logs.Unprocessed: "a 400 or 500"}[t]
}

func (r *Result) inferences(c *examined) (all []string) {
	const mostLinks = 3
	for t := c.payment; t.next != nil && len(all) < mostLinks; t = t.next {
		after := "was sent and never answered"
		if q := t.requests()[0]; q.outcome() != history.OutcomeSilence {
			after = fmt.Sprintf("was answered %q", q.outcome().Words())
		} else if q.end != nil {
			after = "was given up"
		}
		alike := "the details that are logged agree"
		if !agree(t.details, t.next.details) {
			alike += " but for the memo"
		}
		all = append(all, fmt.Sprintf("%s is %s sent again: %s, and it came %s after that one %s.",
			r.aliases.of("key", t.next.key()), r.aliases.of("key", t.key()), alike, plain.About(time.Duration(t.next.start-t.settled), t.grain()), after))
	}
	if c.payment.byReference {
		all = append(all, "Core banking's lines belong to this payment by their accounts, amount and time. They do not carry its key.")
	}
	if slices.ContainsFunc(c.requests, func(q request) bool { return q.sent == nil }) {
		all = append(all, "A request that no line shows was sent, since its answer or its call is logged.")
	}
	if slices.ContainsFunc(c.calls, func(c call) bool { return c.line.Event == logs.CorePosted }) {
		all = append(all, "Each posting came of a call of its own. Not every call has a line.")
	}
	return append(all, c.blame()...)
}

func (t *thread) key() logs.Word {
	i := slices.IndexFunc(t.lines, func(r *logs.Record) bool { return r.Event.Side() != logs.Core })
	return t.lines[max(i, 0)].Key
}

func (c *examined) blame() []string {
	attempts := 0
	for t := c.payment; t != nil; t = t.next {
		attempts += int(t.attempts)
	}
	counts := fmt.Sprintf("the logs have %s for %s", plain.Count(len(c.calls), "call"), plain.Count(attempts, "attempt"))
	switch {
	case c.sender == ByRelay:
		return []string{"The relay sent it again by itself: " + counts + "."}
	case c.sender == ByRecovery:
		return []string{"The relay's recovery sent it again: " + counts + ", and the extra call came with the restart."}
	case c.sender != ByChannel:
		return nil
	case c.violations[0].Check == checks.ChannelResend:
		return []string{"The channel sent it again without having been told that no money moved. The relay is not blamed."}
	case c.has(checks.FalseFailure) || c.has(checks.FalseNotSent):
		return []string{"The channel sent it again, as it may after an answer that no money moved. That answer is the relay's fault."}
	}
	return []string{"The channel sent the same key again, which this relay promises is safe. The second call is the relay's fault."}
}

func (r *Result) missing(c *examined) (all []string) {
	if unseen := r.unseen(c); unseen != "" && c.doubt == "" && c.sender == ByUnknown {
		all = append(all, unseen+" So the logs do not show who sent it again.")
	} else if last := c.calls[len(c.calls)-1]; last.extra && last.at > r.survey.asked.to {
		all = append(all, "The logs of the requests end before the last call. If they were cut there, the channel may have sent it.")
	}
	sameKey := false
	for t := c.payment; t != nil; t = t.next {
		sameKey = sameKey || t.attempts > 1 && t.postings > 1
		if t.unanswered && t.next != nil {
			all = append(all, fmt.Sprintf("%s has no answer. If it was \"posted\" and only the line is lost, these are two payments.", r.aliases.of("key", t.key())))
			break
		}
	}
	if sameKey && !c.promiseKnown && c.has(checks.ChannelResend) {
		all = append(all, "The logs do not say whether the relay promises that a key can be sent again. If it does, this is its duplicate-transfer: give its target file, with `features: [resend]`, as --target.")
	}
	if c.payment.details.Amount == 0 {
		all = append(all, "No line has the amount.")
	}
	return all
}
