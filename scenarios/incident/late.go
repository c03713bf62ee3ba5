package incident

import (
	"fmt"
	"slices"
	"time"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/plain"
)

// lateBound is how long an equal payment stays a suspect. It covers a customer who tries again the
// next morning, and no weekly or monthly order.
const lateBound = 24 * time.Hour

// doubtful is a payment that moved money and was not answered as posted.
type doubtful struct {
	first, last *thread
	lines       int
}

// lateResends returns a suspect for each posting that repeats a doubtful payment after the window.
// It joins copies, so that the guess does not weaken a finding on either payment alone.
func (r *Result) lateResends(payments []*thread) (suspects []Finding) {
	window := r.options.Window
	bound := max(lateBound, 2*window)
	waiting := map[likeness][]doubtful{}
	for _, p := range payments {
		own, postings := doubtful{first: p}, 0
		for t := p; t != nil; t = t.next {
			own.last, own.lines, postings = t, own.lines+len(t.lines), postings+int(t.postings)
		}
		if postings == 0 || !p.described() {
			continue
		}
		like := p.likeness()
		for i, d := range slices.Backward(waiting[like]) {
			gap := time.Duration(p.start - d.last.settled)
			if gap <= window || !(open{d.last, d.lines + own.lines - len(p.lines)}).leadsTo(p, bound) {
				continue
			}
			waiting[like] = slices.Delete(waiting[like], i, i+1)
			if p.attempts == 0 {
				r.survey.count(unclaimed, p.lines[0])
			} else if c := r.examine(joined(d.first, p)); c.has(checks.ChannelResend) || c.has(checks.DuplicateTransfer) {
				c.doubt = fmt.Sprintf("The equal payment came %s later, beyond --window (%s), so it may be a new one. A longer --window counts it as sent again.",
					plain.About(gap, c.payment.grain()), plain.Span(window))
				suspects = append(suspects, c.finding(r.Logs))
			}
			break
		}
		if p.attempts > 0 && own.last.confirmed > own.last.settled {
			equal := waiting[like]
			waiting[like] = append(equal[max(0, len(equal)-recent+1):], own)
		}
	}
	return suspects
}

// joined returns a copy of one payment that goes on with another.
func joined(first, then *thread) *thread {
	if first == nil {
		return then
	}
	t := *first
	t.next = joined(first.next, then)
	return &t
}
