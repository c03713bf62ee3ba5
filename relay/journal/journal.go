// Package journal remembers which transfers a hub may have sent, and what became of them.
//
// An entry is in one of three states. Only the moves drawn here exist, so no order of resends,
// lookups and restarts can replace an answer with a staler one:
//
//	(none) --Claim--> in doubt --Release--> released --Claim--> in doubt
//	any state but decided --Decide--> decided
package journal

import (
	"context"
	"errors"
	"time"

	"github.com/indoubt/indoubt/relay/wire"
)

// Journal is safe for concurrent use. A write that returns no error is durable. One that returns
// an error may still take effect. Times are kept to the microsecond.
type Journal interface {
	// Claim reserves a key for one call, if the key is new, or released with the same details.
	// Otherwise it returns the entry that stands, and false.
	Claim(ctx context.Context, c Claim) (Entry, bool, error)
	// Release records that an attempt did nothing. It changes nothing unless that very attempt is
	// still in doubt.
	Release(ctx context.Context, key string, attempt int, code wire.Code, at time.Time) error
	// Decide records the target's last word on a key, claimed or not. The first decision stands.
	Decide(ctx context.Context, key string, d Decision) error
	// Get returns a key's entry, or false if there is none.
	Get(ctx context.Context, key string) (Entry, bool, error)
	// InDoubt returns up to limit entries in doubt whose keys follow after, in byte order.
	InDoubt(ctx context.Context, after string, limit int) ([]Entry, error)
	// Expire drops the entries last changed before a time, but none in doubt, and counts them.
	Expire(ctx context.Context, before time.Time) (int, error)
}

// ErrTooOld refuses a key that is not in the journal but may have been: its request was written
// before the time up to which entries have been dropped.
var ErrTooOld = errors.New("the request is older than the journal's retention")

// Digest stands for a transfer's details, which the journal does not keep.
type Digest [16]byte

// Claim asks for the right to send a transfer once.
type Claim struct {
	Key     string
	Details Digest
	Target  string
	// SentAt is when the channel wrote the request, or zero if its format does not say.
	SentAt time.Time
	At     time.Time
	// Deadline is when the claimant will have given up.
	Deadline time.Time
}

// Decision is an answer that can never change: posted, rejected or voided.
type Decision struct {
	Code    wire.Code
	Receipt wire.Receipt
	At      time.Time
}

// State is how far a key has come. The values are stored.
type State string

// The states of an entry.
const (
	InDoubt  State = "in_doubt"
	Released State = "released"
	Decided  State = "decided"
)

// Entry is what is known of one key.
type Entry struct {
	Key   string
	State State
	// Attempt counts the claims. It is zero for a key known only from a lookup, which has no
	// Details, Target or Deadline.
	Attempt  int
	Details  Digest
	Target   string
	Deadline time.Time
	// Code is E901 while the entry is in doubt.
	Code      wire.Code
	Receipt   wire.Receipt
	ChangedAt time.Time
}

// EachInDoubt visits every entry in doubt, a page at a time, until visit returns false.
func EachInDoubt(ctx context.Context, j Journal, visit func(Entry) bool) error {
	const pageSize = 500
	for after := ""; ; {
		page, err := j.InDoubt(ctx, after, pageSize)
		if err != nil {
			return err
		}
		for _, e := range page {
			if !visit(e) {
				return nil
			}
		}
		if len(page) < pageSize {
			return nil
		}
		after = page[pageSize-1].Key
	}
}
