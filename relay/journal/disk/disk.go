// Package disk keeps a hub's journal in a folder, with Pebble.
package disk

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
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
	options := &pebble.Options{
		FS:     fs,
		Logger: logger{log},
		// Pinned, because Pebble never goes back to an older format.
		FormatMajorVersion: pebble.FormatValueSeparation,
		// Both are ceilings: an idle journal takes a fraction of them.
		CacheSize:    32 << 20,
		MemTableSize: 4 << 20,
	}
	// Nearly every claim is for a key that is absent, which a filter tells without a read.
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	db, err := openPebble(dir, options)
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

// openPebble returns as an error what Pebble takes for fatal, such as a full disk.
func openPebble(dir string, options *pebble.Options) (db *pebble.DB, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	if db, err = pebble.Open(dir, options); errors.Is(err, syscall.EAGAIN) {
		err = fmt.Errorf("another hub is using it: %w", err)
	}
	return db, err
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

// logger passes on Pebble's errors and drops its chatter.
type logger struct{ log *slog.Logger }

func (logger) Infof(string, ...any) {}

func (l logger) Errorf(format string, args ...any) {
	l.log.Error("journal.failed", "error", fmt.Sprintf(format, args...))
}

// Fatalf must not return: Pebble would carry on as if the write had succeeded.
func (logger) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
