package incident

import (
	"fmt"
	"slices"
	"time"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

// survey is what the logs hold as a whole, and so what the lack of a line can mean.
type survey struct {
	lines    [logs.ChannelAnswered + 1]int
	restarts []*logs.Record
	// confirmations counts the answers that say "posted".
	confirmations int
	// asked is the time covered by the files that show requests, and booked by those with postings.
	asked, booked period
	// cutAfter reports that core banking's log goes on after the requests' logs have ended.
	cutAfter bool
	// whole counts the payments seen from both ends, and matched the keys whose amounts agree there.
	whole, matched int
	holes          [holeKinds]tally
}

type period struct{ from, to int64 }

func (p period) with(q period) period { return period{min(p.from, q.from), max(p.to, q.to)} }

// atEdge reports a time just outside a period, where one log was cut a moment before another.
func (p period) atEdge(at int64) bool {
	const edge = int64(time.Minute)
	return at < p.from && p.from-at <= edge || at > p.to && at-p.to <= edge
}

// hole is a way in which some payments cannot be judged.
type hole int

const (
	unposted hole = iota
	unrequested
	unclaimed
	undescribed
	unlisted
	unsettled
	disagreeing
	oversized
	troubled
	cutOff
	holeKinds
)

type tally struct {
	n     int
	first *logs.Record
}

func (s *survey) count(h hole, r *logs.Record) {
	if s.holes[h].n++; s.holes[h].first == nil {
		s.holes[h].first = r
	}
}

func surveyOf(set *logs.Set) survey {
	empty := period{never, 0}
	s := survey{asked: empty, booked: empty}
	spans := make([]period, len(set.Files))
	asks, books := make([]bool, len(set.Files)), make([]bool, len(set.Files))
	for i := range set.Records {
		r := &set.Records[i]
		span := &spans[r.File]
		if span.from == 0 {
			span.from = r.At
		}
		span.to = r.At + int64(r.Grain())
		s.lines[r.Event]++
		switch r.Event {
		case logs.RelayRestarted:
			// The hub logs every start alike, and one that nothing precedes is no restart.
			if set.Files[r.File].Hub && s.lines[r.Event] == 1 && r.At-set.Records[0].At < jitter {
				continue
			}
			s.restarts = append(s.restarts, r)
		case logs.CorePosted:
			books[r.File] = true
		case logs.ChannelSent, logs.RelayReceived, logs.ChannelAnswered, logs.RelayAnswered:
			asks[r.File] = true
			if r.Outcome() == history.OutcomePosted {
				s.confirmations++
			} else if r.Outcome() == "" && r.Event >= logs.RelayAnswered {
				s.count(unlisted, r)
			}
		}
	}
	for file, span := range spans {
		if asks[file] {
			s.asked = s.asked.with(span)
		}
		if books[file] {
			s.booked = s.booked.with(span)
		}
	}
	return s
}

func (s *survey) has(events ...logs.Event) bool {
	for _, event := range events {
		if s.lines[event] > 0 {
			return true
		}
	}
	return false
}

// inspect counts what a payment lacks. A line that is absent proves nothing, so "posted" with no
// posting is a hole in the logs here, where a run would call it false-success.
func (s *survey) inspect(payment *thread) {
	var attempts, postings int
	var confirmed, arrived, unbooked bool
	for t := payment; t != nil; t = t.next {
		attempts, postings, confirmed = attempts+int(t.attempts), postings+int(t.postings), confirmed || t.confirmed != never
		arrived = arrived || t.arrived
		unbooked = unbooked || t.confirmed != never && t.postings == 0
		if t.coreAmount != 0 {
			s.count(disagreeing, t.lines[0])
		} else if t.attempts > 0 && t.postings > 0 && t.all(logs.CorePosted)[0].Amount != 0 {
			s.matched++
		}
	}
	first := payment.lines[0]
	switch {
	case attempts > 0 && arrived:
		s.whole++
	case attempts == 0 && postings > 0:
		s.cutAfter = s.cutAfter || first.At > s.asked.to
	}
	switch {
	case attempts == 0 && postings == 1 && s.asked.atEdge(first.At), attempts == 1 && postings == 0 && confirmed && s.booked.atEdge(first.At):
		if payment.smooth() {
			s.count(cutOff, first)
		} else {
			s.count(troubled, first)
		}
	case attempts == 0 && postings > 0:
		s.count(unrequested, first)
	case unbooked && s.has(logs.CorePosted):
		s.count(unposted, first)
	case attempts > 0 && !payment.arrived && !payment.denied && payment.confirmed > payment.settled && (first.At < s.booked.from || first.At > s.booked.to):
		s.count(unsettled, first)
	case attempts > 1 && postings <= 1 && s.beyondBooks(payment):
		s.count(troubled, first)
	}
}

// smooth reports a thread with no sign of trouble: at most one call, and no answer but "posted".
func (t *thread) smooth() bool {
	return t.calls <= 1 && !slices.ContainsFunc(t.lines, func(r *logs.Record) bool {
		return r.Event == logs.RelayCallFailed || r.Trouble != logs.Untold || r.Event >= logs.RelayAnswered && r.Outcome() != history.OutcomePosted
	})
}

// beyondBooks reports an attempt that may have been posted at a time that no log of postings covers.
func (s *survey) beyondBooks(payment *thread) bool {
	for t := payment; t != nil; t = t.next {
		if called := len(t.all(logs.RelayCalled)); called > 0 && called <= int(t.postings) {
			continue // the relay's log accounts for every call
		}
		live := slices.DeleteFunc(t.requests(), func(q request) bool { return q.lookup || q.denied() })
		if len(live) > int(t.postings) && slices.ContainsFunc(live, func(q request) bool {
			return q.at > s.booked.to || q.end != nil && q.endAt()+int64(q.end.Grain()) < s.booked.from
		}) {
			return true
		}
	}
	return false
}

func (s *survey) unjudged() (n int) {
	for _, h := range []hole{unposted, unrequested, unsettled, oversized, troubled, cutOff} {
		n += s.holes[h].n
	}
	return n
}

// report returns what keeps the logs from ruling out an incident, and what only limits them.
func (s *survey) report(set *logs.Set) (gaps, notes []string) {
	asked, answered := s.has(logs.ChannelSent, logs.RelayReceived), s.has(logs.ChannelAnswered, logs.RelayAnswered)
	switch {
	case !s.has(logs.CorePosted):
		gaps = append(gaps, "There is no core.posted line, so the logs cannot show money that moved. Add core banking's log.")
	case s.whole == 0 && (asked || answered):
		gaps = append(gaps, "No payment appears both as a request and in core banking's log. Check that the logs cover the same time and use the same key.")
	}
	switch {
	case !asked && !answered:
		s.holes[unrequested] = tally{}
		gaps = append(gaps, "There is no line for a request or an answer, so a payment sent again under a new key cannot be told from a new one. Add the channel's or the relay's log.")
	case !answered:
		gaps = append(gaps, "There is no line for an answer, so the logs cannot show what the channel was told. Add channel.answered or relay.answered lines.")
	case !s.has(logs.ChannelAnswered, logs.ChannelGaveUp):
		notes = append(notes, "There is no log of the channel's answers. One that the relay logged is taken to have arrived, so a resend after a lost \"posted\" looks like a new payment.")
	}
	for _, f := range set.Files {
		if len(f.Damaged) > 0 {
			gaps = append(gaps, fmt.Sprintf("%s of %s could not be used.", plain.Count(len(f.Damaged), "damaged line"), f.Name))
		}
	}
	if len(set.Twins) > 0 {
		gaps = append(gaps, fmt.Sprintf("Postings that two files have alike, to the second, were counted once, though the files differ otherwise; a posting_id column would tell: %s, the first at %s.",
			plain.Number(len(set.Twins)), set.Place(&set.Twins[0])))
	}
	for h, t := range s.holes {
		if t.n == 0 {
			continue
		}
		text := fmt.Sprintf("%s: %s, the first at %s.", hole(h), plain.Number(t.n), set.Place(t.first))
		if hole(h) == cutOff {
			notes = append(notes, text)
		} else {
			gaps = append(gaps, text)
		}
	}
	return gaps, notes
}

func (h hole) String() string {
	return [holeKinds]string{
		unposted:    "Payments answered as posted that have no core.posted line",
		unrequested: "Payments in core banking's log that have no line for a request",
		unclaimed:   "Postings with no request that repeat a payment which was in doubt, and may be that one sent again",
		undescribed: "Keys that lack accounts or an amount, where a resend under a new key was possible",
		unlisted:    "Answers with no code, or with one whose meaning a map's `outcomes` must give",
		unsettled:   "Payments left unknown or unanswered at a time for which no log shows postings",
		disagreeing: "Keys for which core banking logged another amount than was asked for (a map's `decimals` sets a file's unit)",
		oversized:   fmt.Sprintf("Keys that were not judged, because they have more than %s lines", plain.Number(MaxPaymentLines)),
		troubled:    "Payments that show trouble or a second attempt and were not judged, because they reach beyond the end of another log",
		cutOff:      "Payments that were not judged, because they lie within a minute beyond the end of another log",
	}[h]
}
