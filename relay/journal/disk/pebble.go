package disk

import (
	"errors"
	"fmt"
	"log/slog"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// retryPause slows Pebble, which tries a failed flush again at once, for ever.
const retryPause = 100 * time.Millisecond

// openPebble gives an error for a full disk. There pebble.Open panics in a new folder, and in an old
// one waits for a flush that cannot succeed.
func openPebble(fs vfs.FS, dir string, log *slog.Logger) (*pebble.DB, error) {
	options := &pebble.Options{
		FS:     unreserved{fs},
		Logger: logger{log},
		// Pinned, because Pebble never goes back to an older format.
		FormatMajorVersion: pebble.FormatValueSeparation,
		// Both are ceilings: an idle journal takes a fraction of them.
		CacheSize:    32 << 20,
		MemTableSize: 4 << 20,
	}
	// Nearly every claim is for a key that is absent, which a filter tells without a read.
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	failed, opened, abandoned := make(chan error, 1), make(chan *pebble.DB), make(chan struct{})
	defer close(abandoned)
	fail := func(err error) {
		select {
		case failed <- err:
		default:
		}
	}
	options.EventListener = &pebble.EventListener{BackgroundError: func(err error) {
		options.Logger.Errorf("%v", err)
		fail(err)
		time.Sleep(retryPause)
	}}
	go func() {
		db, err := openOrRecover(dir, options)
		if err != nil {
			fail(err)
			return
		}
		select {
		case opened <- db:
		case <-abandoned:
			_ = db.Close() // the caller has had its error
		}
	}()
	select {
	case db := <-opened:
		return db, nil
	case err := <-failed:
		return nil, err
	}
}

func openOrRecover(dir string, options *pebble.Options) (db *pebble.DB, err error) {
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

// unreserved keeps Pebble from reserving 4 MB for each log. A test run has hundreds of small journals,
// and a busy hub soon reuses its logs.
type unreserved struct{ vfs.FS }

func (fs unreserved) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := fs.FS.Create(name, category)
	if err != nil {
		return nil, err
	}
	return unreservedFile{file}, nil
}

type unreservedFile struct{ vfs.File }

func (unreservedFile) Preallocate(_, _ int64) error { return nil }

// logger passes on Pebble's errors and drops its chatter.
type logger struct{ log *slog.Logger }

func (logger) Infof(string, ...any) {}

func (l logger) Errorf(format string, args ...any) {
	l.log.Error("journal.failed", "error", fmt.Sprintf(format, args...))
}

// Fatalf must not return: Pebble would carry on as if the write had succeeded.
func (logger) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
