package disk

import (
	"context"
	"errors"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indoubt/indoubt/relay/journal"
	"github.com/indoubt/indoubt/relay/wire"
)

// Claim implements journal.Journal.
func (j *Journal) Claim(ctx context.Context, c journal.Claim) (journal.Entry, bool, error) {
	var e journal.Entry
	var claimed bool
	err := j.submit(ctx, func(g *group) error {
		old, err := g.getUnlikely(c.Key)
		if err != nil {
			return err
		}
		if e, claimed, err = old.Claimed(c, j.horizon); !claimed {
			return err
		}
		return g.put(old, e)
	})
	if err != nil {
		return journal.Entry{}, false, err
	}
	return e, claimed, nil
}

// Release implements journal.Journal.
func (j *Journal) Release(ctx context.Context, key string, attempt int, code wire.Code, at time.Time) error {
	return j.move(ctx, key, func(e journal.Entry) (journal.Entry, bool) { return e.Released(attempt, code, at) })
}

// Decide implements journal.Journal.
func (j *Journal) Decide(ctx context.Context, key string, d journal.Decision) error {
	return j.move(ctx, key, func(e journal.Entry) (journal.Entry, bool) { return e.Decided(key, d) })
}

func (j *Journal) move(ctx context.Context, key string, move func(journal.Entry) (journal.Entry, bool)) error {
	return j.submit(ctx, func(g *group) error {
		old, err := g.get(key)
		if err != nil {
			return err
		}
		if e, changed := move(old); changed {
			return g.put(old, e)
		}
		return nil
	})
}

// Get implements journal.Journal. It goes through the writer, so that it shows only what is
// durable, and fails when the journal cannot be written.
func (j *Journal) Get(ctx context.Context, key string) (journal.Entry, bool, error) {
	var e journal.Entry
	err := j.submit(ctx, func(g *group) (err error) {
		e, err = g.get(key)
		return err
	})
	if err != nil {
		return journal.Entry{}, false, err
	}
	return e, e.State != "", nil
}

// InDoubt implements journal.Journal.
func (j *Journal) InDoubt(ctx context.Context, after string, limit int) (open []journal.Entry, err error) {
	snapshot := j.db.NewSnapshot()
	defer func() { err = errors.Join(err, snapshot.Close()) }()
	err = scan(ctx, snapshot, doubtPrefix, after, func(key string, _ []byte) (bool, error) {
		e, err := entry(snapshot, key)
		open = append(open, e)
		return len(open) < limit, err
	})
	return open, err
}

// Expire implements journal.Journal. It reads every entry: an index by time would cost each
// transfer a write, to save a scan that runs once an hour.
func (j *Journal) Expire(ctx context.Context, before time.Time) (int, error) {
	const keysPerWrite = 256
	total := 0
	for after := ""; ; {
		var keys []string
		err := scan(ctx, j.db, entryPrefix, after, func(key string, stored []byte) (bool, error) {
			e, err := parseEntry(key, stored)
			if e.Expired(before) {
				keys = append(keys, key)
			}
			return len(keys) < keysPerWrite, err
		})
		if err != nil || len(keys) == 0 {
			return total, err
		}
		dropped, err := j.drop(ctx, keys, before)
		if err != nil {
			return total, err
		}
		total += dropped
		after = keys[len(keys)-1]
	}
}

// drop looks at each key again, because a resend may have claimed it since the scan.
func (j *Journal) drop(ctx context.Context, keys []string, before time.Time) (int, error) {
	dropped := 0
	err := j.submit(ctx, func(g *group) error {
		if before.After(j.horizon) {
			stored, err := before.UTC().MarshalBinary()
			if err != nil {
				return err
			}
			if err := g.batch.Set([]byte(horizonKey), stored, nil); err != nil {
				return err
			}
			j.horizon = before
		}
		for _, key := range keys {
			e, err := g.get(key)
			if err == nil && e.Expired(before) {
				err = g.drop(key)
				dropped++
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return dropped, nil
}

// scan visits the keys under a prefix that follow after, until visit returns false or an error.
func scan(ctx context.Context, r pebble.Reader, prefix byte, after string, visit func(key string, stored []byte) (bool, error)) error {
	it, err := r.NewIter(&pebble.IterOptions{LowerBound: storedKey(prefix, after+"\x00"), UpperBound: []byte{prefix + 1}})
	if err != nil {
		return err
	}
	for more := it.First(); more; more = it.Next() {
		if err = ctx.Err(); err == nil {
			more, err = visit(string(it.Key()[1:]), it.Value())
		}
		if err != nil || !more {
			break
		}
	}
	return errors.Join(err, it.Close())
}
