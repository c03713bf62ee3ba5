// Package disk keeps a hub's journal in a folder, with Pebble.
package disk

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// Journal is a journal.Journal that one process at a time may have open.
type Journal struct {
	db     *pebble.DB
	writes chan *write
	// closing asks the writer to stop.
	closing chan struct{}
	// stopped is done once the writer takes no more writes. Its cause says why.
	stopped context.Context
	writer  sync.WaitGroup
	// horizon belongs to the writer.
	horizon time.Time
}

// Open opens the journal in dir, or creates it.
func Open(dir string, log *slog.Logger) (*Journal, error) {
	return open(vfs.Default, dir, log)
}

func open(fs vfs.FS, dir string, log *slog.Logger) (*Journal, error) {
	db, err := openPebble(fs, dir, log)
	if err != nil {
		return nil, fmt.Errorf("journal %s cannot be opened: %w", dir, err)
	}
	j := &Journal{db: db, writes: make(chan *write, maxGroup), closing: make(chan struct{})}
	if err := j.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("journal %s: %w", dir, err), db.Close())
	}
	stopped, stop := context.WithCancelCause(context.Background())
	j.stopped = stopped
	j.writer.Go(func() { stop(j.commitGroups()) })
	return j, nil
}

func (j *Journal) load() error {
	version, err := value(j.db, []byte(formatKey))
	switch {
	case err != nil:
		return err
	case version == nil:
		// The first claim's sync covers this write too.
		return j.db.Set([]byte(formatKey), []byte(format), pebble.NoSync)
	case string(version) != format:
		return fmt.Errorf("it has format %s, and this release reads format %s", version, format)
	}
	horizon, err := value(j.db, []byte(horizonKey))
	if horizon != nil {
		return j.horizon.UnmarshalBinary(horizon)
	}
	return err
}

// Close releases the folder. No other method may be running, or be called afterwards.
func (j *Journal) Close() error {
	close(j.closing)
	j.writer.Wait()
	return j.db.Close()
}
