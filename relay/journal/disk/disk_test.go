package disk

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/indoubt/indoubt/relay/journal"
	"github.com/indoubt/indoubt/relay/journal/journaltest"
	"github.com/indoubt/indoubt/relay/wire"
)

var quiet = slog.New(slog.DiscardHandler)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func opened(t *testing.T, fs vfs.FS, dir string) *Journal {
	t.Helper()
	j, err := open(fs, dir, quiet)
	must(t, err)
	t.Cleanup(func() { must(t, j.Close()) })
	return j
}

func TestContract(t *testing.T) {
	journaltest.Run(t, func(t *testing.T) journal.Journal { return opened(t, vfs.NewMem(), "journal") })
}

func TestAFullDiskIsAnErrorAtOpen(t *testing.T) {
	used := vfs.NewMem()
	j, err := open(used, "journal", quiet)
	must(t, err)
	_, _, err = j.Claim(t.Context(), journaltest.Claim("key"))
	must(t, errors.Join(err, j.Close()))
	for name, fs := range map[string]vfs.FS{"new": vfs.NewMem(), "used": used} {
		var roomy atomic.Bool
		defer roomy.Store(true) // which ends Pebble's retries
		full := errorfs.Wrap(fs, errorfs.InjectorFunc(func(op errorfs.Op) error {
			if op.Kind == errorfs.OpFileWrite && !roomy.Load() {
				return syscall.ENOSPC
			}
			return nil
		}))
		if _, err := open(full, "journal", quiet); err == nil || !strings.Contains(err.Error(), "no space left") {
			t.Errorf("a %s journal: got %v", name, err)
		}
	}
}

func TestPowerLossLosesNoClaim(t *testing.T) {
	fs := vfs.NewCrashableMem()
	j := opened(t, fs, "state/journal")
	ctx, fail := context.WithCancelCause(t.Context())
	granted := make(chan string)
	var claimants sync.WaitGroup
	defer claimants.Wait()
	defer fail(nil)
	for worker := range 8 {
		claimants.Go(func() {
			for i := 0; ; i++ {
				key := fmt.Sprint(worker, "-", i)
				if _, _, err := j.Claim(ctx, journaltest.Claim(key)); err != nil {
					fail(err)
					return
				}
				select {
				case granted <- key:
				case <-ctx.Done():
				}
			}
		})
	}
	var keys []string
	for crash := range 12 {
		for range 1 + crash*7 {
			select {
			case key := <-granted:
				keys = append(keys, key)
			case <-ctx.Done():
				t.Fatal(context.Cause(ctx))
			}
		}
		after := opened(t, fs.CrashClone(vfs.CrashCloneCfg{
			UnsyncedDataPercent: crash % 2 * 50, RNG: rand.New(rand.NewPCG(1, uint64(crash))),
		}), "state/journal")
		for _, key := range keys {
			if e, _, err := after.Get(ctx, key); e.State != journal.InDoubt {
				t.Fatalf("crash %d lost the claim of %s: %v", crash, key, err)
			}
		}
	}
}

func TestClaimsSeeKeysInTheLastLevel(t *testing.T) {
	j := opened(t, vfs.NewMem(), "journal")
	claimAll := func(step int) (granted int) {
		for n := 0; n < 200; n += step {
			_, claimed, err := j.Claim(t.Context(), journaltest.Claim(fmt.Sprint(n)))
			must(t, err)
			if claimed {
				granted++
			}
		}
		return granted
	}
	claimAll(2)
	must(t, j.db.Compact(t.Context(), []byte("a"), []byte("z"), false))
	if granted := claimAll(1); granted != 100 {
		t.Errorf("%d keys were new, want 100", granted)
	}
	if spared := j.db.Metrics().Filter.Hits; spared < 90 {
		t.Errorf("filters spared only %d of 100 reads", spared)
	}
}

// onSync returns a file system that asks hook before each sync of the write-ahead log.
func onSync(hook func() error) vfs.FS {
	return errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if strings.HasSuffix(op.Path, ".log") && (op.Kind == errorfs.OpFileSyncData || op.Kind == errorfs.OpFileSync) {
			return hook()
		}
		return nil
	}))
}

func TestAFailedSyncGrantsNothingEverAfter(t *testing.T) {
	var full atomic.Bool
	j, err := open(onSync(func() error {
		if full.Swap(false) {
			return errors.New("no space left")
		}
		return nil
	}), "journal", quiet)
	must(t, err)
	full.Store(true)
	for _, key := range []string{"a", "b"} {
		if _, claimed, err := j.Claim(t.Context(), journaltest.Claim(key)); claimed || err == nil || !strings.Contains(err.Error(), "no space left") {
			t.Errorf("claim of %s: %v, %v", key, claimed, err)
		}
	}
	if j.Close() == nil {
		t.Error("Close hid the failure")
	}
}

func TestACallerCanLeaveAHungDisk(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	var hung atomic.Bool
	recovered := make(chan struct{})
	defer close(recovered)
	j := opened(t, onSync(func() error {
		if hung.Load() {
			leave()
			<-recovered
		}
		return nil
	}), "journal")
	hung.Store(true)
	if _, claimed, err := j.Claim(ctx, journaltest.Claim("a")); claimed || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", claimed, err)
	}
}

func TestRefusesALaterFormat(t *testing.T) {
	fs := vfs.NewMem()
	j, err := open(fs, "journal", quiet)
	must(t, err)
	must(t, j.db.Set([]byte(formatKey), []byte("2"), pebble.Sync))
	must(t, j.Close())
	if _, err := open(fs, "journal", quiet); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Errorf("got %v", err)
	}
}

func TestRefusesASecondHub(t *testing.T) {
	dir := t.TempDir()
	opened(t, vfs.Default, dir)
	if _, err := Open(dir, quiet); err == nil {
		t.Error("the folder was opened twice")
	}
}

func TestRefusesACutEntry(t *testing.T) {
	e, _ := journal.Entry{}.Decided("a", journaltest.Posted())
	stored := appendEntry(nil, e)
	for size := range stored {
		if _, err := parseEntry("a", stored[:size]); err == nil {
			t.Errorf("%d of %d bytes were taken for an entry", size, len(stored))
		}
	}
}

// The sample was written by the first release. It must never be made anew.
func TestOpensFormat1(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	j := opened(t, vfs.Default, dir)
	c := journaltest.Claim("")
	entry := func(key string, state journal.State, code wire.Code, day int, receipt wire.Receipt) journal.Entry {
		return journal.Entry{Key: key, State: state, Attempt: 1, Details: c.Details, Target: c.Target,
			Deadline: c.Deadline, Code: code, Receipt: receipt, ChangedAt: journaltest.Day(day)}
	}
	unknown := entry("unknown", journal.InDoubt, wire.CodeUnknown, 0, wire.Receipt{})
	for _, want := range []journal.Entry{
		unknown,
		entry("posted", journal.Decided, wire.CodeOK, 1, journaltest.Posted().Receipt),
		entry("refused", journal.Released, wire.CodeNotSent, 1, wire.Receipt{}),
	} {
		if got, _, err := j.Get(t.Context(), want.Key); got != want {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
	if open, err := j.InDoubt(t.Context(), "", 10); len(open) != 1 || open[0] != unknown {
		t.Errorf("in doubt: %+v, %v", open, err)
	}
	c.Key, c.SentAt = "expired", journaltest.Day(-9)
	if _, _, err := j.Claim(t.Context(), c); !errors.Is(err, journal.ErrTooOld) {
		t.Errorf("the horizon was lost: %v", err)
	}
}

func BenchmarkOpen(b *testing.B) {
	for b.Loop() {
		j, err := Open(b.TempDir(), quiet)
		must(b, err)
		must(b, j.Close())
	}
}
