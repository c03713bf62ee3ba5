package incident

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

// recent is how many equal payments are looked through for a match, which keeps linking linear.
const recent = 16

// likeness is what two keys must share to be one payment.
type likeness struct {
	from, to logs.Word
	amount   int64
}

func (t *thread) likeness() likeness { return likeness{t.details.From, t.details.To, t.details.Amount} }

// described reports that the accounts and the amount are all logged.
func (t *thread) described() bool {
	return t.details.From != 0 && t.details.To != 0 && t.details.Amount != 0
}

// adoptReferences gives core banking's lines to their requests where the relay calls under a
// reference of its own, or core banking logs no key.
func adoptReferences(threads []*thread, window time.Duration) []*thread {
	owed := map[likeness][]*thread{}
	for _, t := range threads {
		if t.attempts > 0 && !t.arrived && t.described() {
			owed[t.likeness()] = append(owed[t.likeness()], t)
		}
	}
	return slices.DeleteFunc(threads, func(orphan *thread) bool {
		if orphan.attempts > 0 || !orphan.arrived {
			return false
		}
		owner := ownerOf(orphan, owed[orphan.likeness()], window)
		if owner == nil {
			return false
		}
		lines := slices.Concat(owner.lines, orphan.lines)
		slices.SortStableFunc(lines, func(a, b *logs.Record) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Event, b.Event)) })
		*owner = *newThread(lines)
		owner.byReference = true
		return true
	})
}

// ownerOf prefers the latest request that has no call yet and was not denied, then any with no call.
func ownerOf(orphan *thread, equal []*thread, window time.Duration) (owner *thread) {
	rank := func(t *thread) (n int) {
		for _, better := range []bool{!t.arrived, !t.denied, t.start <= orphan.start} {
			if n *= 2; better {
				n++
			}
		}
		return n
	}
	now := sort.Search(len(equal), func(i int) bool { return equal[i].start > orphan.start })
	for _, t := range equal[max(0, now-recent):min(len(equal), now+recent)] {
		near := orphan.start-t.start <= int64(window) && t.start-orphan.start <= int64(slack)
		if near && len(t.lines)+len(orphan.lines) <= MaxPaymentLines && (owner == nil || rank(t) >= rank(owner)) {
			owner = t
		}
	}
	return owner
}

// open is a payment whose latest key may yet be followed by another.
type open struct {
	last  *thread
	lines int
}

// link joins each thread to an equal payment that had ended shortly before with no word of
// "posted". It returns the payments.
func (s *survey) link(threads []*thread, window time.Duration) (payments []*thread) {
	waiting := map[likeness][]open{}
	var doubtfulUntil int64
	for _, t := range threads {
		if t.attempts == 0 {
			if t.postings > 0 && slices.ContainsFunc(waiting[t.likeness()], func(o open) bool { return o.last.postings > 0 && o.leadsTo(t, window) }) {
				s.count(unclaimed, t.lines[0])
			}
			payments = append(payments, t)
			continue
		}
		like := t.likeness()
		equal, lines := waiting[like], len(t.lines)
		if i := predecessor(equal, t, window); i >= 0 {
			equal[i].last.next, lines = t, lines+equal[i].lines
			equal = slices.Delete(equal, i, i+1)
		} else {
			payments = append(payments, t)
		}
		unconfirmed := t.confirmed > t.settled
		if !t.described() && t.postings > 0 && (unconfirmed || t.start < doubtfulUntil) {
			s.count(undescribed, t.lines[0])
		}
		if unconfirmed && t.postings > 0 {
			doubtfulUntil = t.settled + int64(window)
		}
		if unconfirmed && (like.amount != 0 || like.from != 0 && like.to != 0) {
			equal = append(crowdOut(equal), open{t, lines})
		}
		if len(equal) > 0 {
			waiting[like] = equal
		} else {
			delete(waiting, like)
		}
	}
	return payments
}

// predecessor returns the latest open payment that t may repeat, or -1. A memo only chooses between
// several: first one with the same, then one that moved money.
func predecessor(equal []open, t *thread, window time.Duration) int {
	best, bestRank := -1, 0
	for i, o := range equal {
		rank := 0
		switch {
		case !o.leadsTo(t, window):
			continue
		case agree(o.last.details, t.details):
			rank = 2
		case t.postings == 0 && t.key() == o.last.key():
			continue // a relay refuses a key that comes back with another memo
		case o.last.postings > 0:
			rank = 1
		}
		if rank >= bestRank {
			best, bestRank = i, rank
		}
	}
	return best
}

// crowdOut makes room for one more, at the cost of a payment that moved no money if there is one.
func crowdOut(equal []open) []open {
	if len(equal) < recent {
		return equal
	}
	i := max(0, slices.IndexFunc(equal, func(o open) bool { return o.last.postings == 0 }))
	return slices.Delete(equal, i, i+1)
}

func (o open) leadsTo(t *thread, window time.Duration) bool {
	earlier := o.last
	currency := logs.Details{Currency: earlier.details.Currency}
	return earlier.settled <= t.start && t.start-earlier.settled <= int64(window) && earlier.confirmed > t.start &&
		agree(currency, t.details) && o.lines+len(t.lines) <= MaxPaymentLines
}
