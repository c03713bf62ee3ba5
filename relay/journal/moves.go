package journal

import (
	"time"

	"github.com/indoubt/indoubt/relay/wire"
)

// These are the moves between states, for stores that read, change and write an entry in Go. Each
// takes the zero Entry for a key that is absent, and reports whether there is something to write.

// Claimed is Journal.Claim. The horizon is the time up to which entries have been dropped.
func (e Entry) Claimed(c Claim, horizon time.Time) (Entry, bool, error) {
	switch {
	case e.State == "" && !c.SentAt.IsZero() && c.SentAt.Before(horizon):
		return e, false, ErrTooOld
	case e.State == "", e.State == Released && e.Details == c.Details:
		return Entry{
			Key: c.Key, State: InDoubt, Attempt: e.Attempt + 1, Details: c.Details, Target: c.Target,
			Deadline: c.Deadline, Code: wire.CodeUnknown, ChangedAt: c.At,
		}, true, nil
	}
	return e, false, nil
}

// Released is Journal.Release.
func (e Entry) Released(attempt int, code wire.Code, at time.Time) (Entry, bool) {
	if e.State != InDoubt || e.Attempt != attempt {
		return e, false
	}
	e.State, e.Code, e.ChangedAt = Released, code, at
	return e, true
}

// Decided is Journal.Decide.
func (e Entry) Decided(key string, d Decision) (Entry, bool) {
	if e.State == Decided {
		return e, false
	}
	e.Key, e.State, e.Code, e.Receipt, e.ChangedAt = key, Decided, d.Code, d.Receipt, d.At
	return e, true
}

// Expired reports whether Journal.Expire drops the entry.
func (e Entry) Expired(before time.Time) bool {
	return (e.State == Released || e.State == Decided) && e.ChangedAt.Before(before)
}
