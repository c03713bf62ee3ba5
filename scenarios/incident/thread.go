package incident

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

const (
	never = math.MaxInt64
	// slack is how far two systems' clocks may still differ once they have been corrected.
	slack = 2 * time.Second
	// jitter is less than any restart takes, and more than corrected clocks usually differ.
	jitter = int64(50 * time.Millisecond)
	// MaxPaymentLines is the most lines of one payment. A key with more is no key, but a placeholder.
	MaxPaymentLines = 1000
)

// thread is the lines of one key with one set of details. A payment is its first thread, and those
// that follow from it.
type thread struct {
	lines   []*logs.Record
	details logs.Details
	next    *thread
	// settled is when the first attempt ended, and confirmed when an answer first said "posted".
	start, settled, confirmed int64
	// coreAmount is set where core banking logged another amount than was asked for.
	coreAmount int64
	// altered marks a coreAmount that no difference of unit explains.
	altered bool

	attempts, calls, postings int16
	denied, arrived           bool
	// unanswered marks a first attempt with no line for its end.
	unanswered bool
	// byReference marks core lines that carry another key, and were matched by their details.
	byReference bool
}

// groupByKey returns the records of each key in order of time. A posting with no key stands alone.
func groupByKey(set *logs.Set) (keys [][]*logs.Record) {
	ends := make([]int32, set.Words()+1)
	for i := range set.Records {
		ends[set.Records[i].Key+1]++
	}
	for w := 1; w < len(ends); w++ {
		ends[w] += ends[w-1]
	}
	sorted := make([]*logs.Record, len(set.Records))
	for i := range set.Records {
		r := &set.Records[i]
		sorted[ends[r.Key]] = r
		ends[r.Key]++
	}
	for i, r := range sorted[:ends[0]] {
		if r.Event == logs.CorePosted {
			keys = append(keys, sorted[i:i+1:i+1])
		}
	}
	for w := 1; w < set.Words(); w++ {
		if from, to := ends[w-1], ends[w]; from < to {
			keys = append(keys, sorted[from:to:to])
		}
	}
	return keys
}

// threadsOf returns the threads in order of their start. Within one instant, a payment that was
// confirmed comes after one that was not, since it may be that one sent again.
func (s *survey) threadsOf(keys [][]*logs.Record) []*thread {
	threads := make([]*thread, 0, len(keys))
	for _, lines := range keys {
		if len(lines) > MaxPaymentLines {
			s.count(oversized, lines[0])
			continue
		}
		for _, part := range splitByDetails(lines) {
			if t := newThread(part); t.attempts+t.calls > 0 {
				threads = append(threads, t)
			}
		}
	}
	slices.SortFunc(threads, func(a, b *thread) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.confirmed, a.confirmed), cmp.Compare(a.lines[0].Line, b.lines[0].Line))
	})
	return threads
}

// agree reports whether nothing that both give differs.
func agree(a, b logs.Details) bool { return filled(a, b) == filled(b, a) }

// filled returns a, with what it lacks taken from b.
func filled(a, b logs.Details) logs.Details {
	return logs.Details{Amount: cmp.Or(a.Amount, b.Amount), From: cmp.Or(a.From, b.From), To: cmp.Or(a.To, b.To),
		Currency: cmp.Or(a.Currency, b.Currency), Memo: cmp.Or(a.Memo, b.Memo)}
}

func newThread(lines []*logs.Record) *thread {
	t := &thread{lines: lines, start: lines[0].At, confirmed: never}
	var bySide [logs.Core + 1]logs.Details
	for _, r := range lines {
		if side := r.Event.Side(); !r.Lookup {
			bySide[side] = filled(bySide[side], r.Details)
		}
	}
	asked := filled(bySide[logs.Channel], bySide[logs.Relay])
	t.details = filled(asked, bySide[logs.Core])
	t.details.Amount = abs(t.details.Amount)
	if amount := abs(bySide[logs.Core].Amount); amount != t.details.Amount {
		t.coreAmount = amount
	}
	received := len(t.all(logs.CoreReceived))
	t.postings = int16(len(t.posted()))
	t.calls = max(t.postings, int16(received), int16(len(t.all(logs.RelayCalled))))
	t.arrived = received > 0 || t.postings > 0
	for _, q := range t.requests() {
		if !q.lookup {
			if t.attempts++; t.attempts == 1 {
				t.start, t.settled, t.unanswered = q.at, q.endAt(), q.end == nil
			}
		}
		t.denied = t.denied || q.denied()
		// A code that nothing lists may well mean "posted".
		if q.outcome() == history.OutcomePosted || q.outcome() == "" {
			t.confirmed = min(t.confirmed, q.end.At)
		}
	}
	return t
}

func abs(n int64) int64 { return max(n, -n) }

// all returns the thread's lines of one event, without those of lookups.
func (t *thread) all(event logs.Event) (lines []*logs.Record) {
	for _, r := range t.lines {
		if r.Event == event && !r.Lookup {
			lines = append(lines, r)
		}
	}
	return lines
}

// posted returns one line for each posting.
func (t *thread) posted() (postings []*logs.Record) {
	for _, r := range t.all(logs.CorePosted) {
		if r.PostingID == 0 || !slices.ContainsFunc(postings, func(p *logs.Record) bool { return p.PostingID == r.PostingID }) {
			postings = append(postings, r)
		}
	}
	return postings
}

// eventful reports a payment that a check could have something to say about.
func (t *thread) eventful() bool {
	calls, denied := 0, false
	for ; t != nil; t = t.next {
		calls, denied = calls+int(t.calls), denied || t.denied || t.coreAmount != 0
	}
	return calls > 1 || calls == 1 && denied
}
