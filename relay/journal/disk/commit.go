package disk

import (
	"context"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indoubt/indoubt/relay/journal"
)

// maxGroup is the most writes that share one sync.
const maxGroup = 1024

var errClosed = errors.New("the journal is closed")

// write is a change that waits for the writer.
type write struct {
	change func(*group) error
	err    error
	done   chan struct{}
}

// group is the writes that share a sync. Each sees the ones before it.
type group struct {
	db    *pebble.DB
	batch *pebble.Batch
	// changed holds the entries in the batch; a dropped one is the zero Entry.
	changed map[string]journal.Entry
	// filtered is opened by the group's first claim.
	filtered *pebble.Iterator
	scratch  []byte
}

// submit has the writer make a change, and waits until it is durable. A caller that runs out of
// time leaves, so a disk that hangs does not hang the hub.
func (j *Journal) submit(ctx context.Context, change func(*group) error) error {
	w := &write{change: change, done: make(chan struct{})}
	select {
	case j.writes <- w:
	case <-j.stopped.Done():
		return context.Cause(j.stopped)
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case <-w.done:
		return w.err
	case <-j.stopped.Done():
		return context.Cause(j.stopped)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// commitGroups is the only writer, which makes each change atomic without a lock. It stops for
// good at the first failed sync, since nobody knows what the disk holds after one.
func (j *Journal) commitGroups() error {
	g := &group{db: j.db, changed: map[string]journal.Entry{}}
	var writes []*write
	for {
		select {
		case w := <-j.writes:
			writes = append(writes[:0], w)
		case <-j.closing:
			return errClosed
		}
		g.batch = j.db.NewBatch()
		for i := 0; i < len(writes); i++ {
			writes[i].err = writes[i].change(g)
			if len(writes) < maxGroup && len(j.writes) > 0 {
				writes = append(writes, <-j.writes)
			}
		}
		if err := g.commit(); err != nil {
			return fmt.Errorf("the journal cannot be written: %w", err)
		}
		for _, w := range writes {
			close(w.done)
		}
	}
}

func (g *group) commit() error {
	clear(g.changed)
	if g.filtered != nil {
		// Any error has gone to the claim that met it.
		_ = g.filtered.Close()
		g.filtered = nil
	}
	if !g.batch.Empty() {
		// Commit treats a failed sync as fatal; this pair returns it.
		if err := g.db.ApplyNoSyncWait(g.batch, pebble.Sync); err != nil {
			return err
		}
		if err := g.batch.SyncWait(); err != nil {
			return err
		}
	}
	return g.batch.Close()
}

func (g *group) get(key string) (journal.Entry, error) {
	if e, ok := g.changed[key]; ok {
		return e, nil
	}
	return entry(g.db, key)
}

// getUnlikely is get for a key that is most likely absent. Pebble's Get passes over the filters of
// the last level, which holds most keys, and would read a block from disk for every new transfer.
func (g *group) getUnlikely(key string) (e journal.Entry, err error) {
	if e, ok := g.changed[key]; ok {
		return e, nil
	}
	if g.filtered == nil {
		if g.filtered, err = g.db.NewIter(&pebble.IterOptions{UseL6Filters: true}); err != nil {
			return e, err
		}
	}
	if !g.filtered.SeekPrefixGE(storedKey(entryPrefix, key)) {
		return e, g.filtered.Error()
	}
	return parseEntry(key, g.filtered.Value())
}

// put replaces an entry, and keeps the index of those in doubt in step.
func (g *group) put(old, e journal.Entry) error {
	g.changed[e.Key] = e
	g.scratch = appendEntry(g.scratch[:0], e)
	err := g.batch.Set(storedKey(entryPrefix, e.Key), g.scratch, nil)
	switch {
	case err != nil:
		return err
	case e.State == journal.InDoubt:
		return g.batch.Set(storedKey(doubtPrefix, e.Key), nil, nil)
	case old.State == journal.InDoubt:
		// Sets and deletes of an index key alternate, so the pair can vanish at the next flush.
		return g.batch.SingleDelete(storedKey(doubtPrefix, e.Key), nil)
	}
	return nil
}

func (g *group) drop(key string) error {
	g.changed[key] = journal.Entry{}
	return g.batch.Delete(storedKey(entryPrefix, key), nil)
}
