package relay_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/relay"
	"github.com/indoubt/indoubt/relay/journal"
	"github.com/indoubt/indoubt/relay/wire"
)

// dice is a seeded source of chances and delays for many goroutines.
type dice struct {
	mu  sync.Mutex
	rng *rand.Rand
}

func (d *dice) roll(sides int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.rng.IntN(sides)
}

func (d *dice) upTo(most time.Duration) time.Duration { return time.Duration(d.roll(int(most))) }

// shakyJournal is slow on the way in and out, and sometimes fails before or after a write.
type shakyJournal struct {
	journal.Journal
	*dice
}

func (j shakyJournal) shake(write func() error) error {
	time.Sleep(j.upTo(100 * time.Millisecond))
	defer time.Sleep(j.upTo(100 * time.Millisecond))
	if j.roll(20) == 0 || write() != nil || j.roll(20) == 0 {
		return errors.New("the journal failed")
	}
	return nil
}

func (j shakyJournal) Claim(ctx context.Context, c journal.Claim) (e journal.Entry, claimed bool, err error) {
	err = j.shake(func() error {
		e, claimed, err = j.Journal.Claim(ctx, c)
		return err
	})
	return e, claimed && err == nil, err
}

func (j shakyJournal) Release(ctx context.Context, key string, attempt int, code wire.Code, at time.Time) error {
	return j.shake(func() error { return j.Journal.Release(ctx, key, attempt, code, at) })
}

func (j shakyJournal) Decide(ctx context.Context, key string, d journal.Decision) error {
	return j.shake(func() error { return j.Journal.Decide(ctx, key, d) })
}

// slowConn delivers each write late, also to a peer that the writer has left by then.
type slowConn struct {
	net.Conn
	*dice
}

func (c *slowConn) Write(p []byte) (int, error) {
	held := append([]byte(nil), p...)
	go func() {
		time.Sleep(c.upTo(3 * time.Second))
		_ = c.SetWriteDeadline(time.Time{})
		_, _ = c.Conn.Write(held)
	}()
	return len(p), nil
}

func (c *slowConn) Close() error {
	time.AfterFunc(5*time.Second, func() { c.Conn.Close() })
	return c.SetReadDeadline(time.Now())
}

func shake(w *world, d *dice) {
	w.journal = shakyJournal{w.journal, d}
	w.config.Settle = relay.Settle{After: 0, Every: 700 * time.Millisecond}
	w.config.Targets[relay.CoreTarget] = relay.Target{Format: wire.StandardCore(), MaxCalls: 2}
	dial := w.dial
	w.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil || d.roll(3) > 0 {
			return &slowConn{Conn: conn, dice: d}, err
		}
		conn.Close()
		return nil, errors.New("connection refused")
	}
	w.onTransfer(corebank.AtReceived, func(call *corebank.Call) {
		call.Delay(d.upTo(time.Second))
		if d.roll(4) == 0 {
			call.Answer(corebank.Odd{Reply: wire.Reply{Code: wire.CodeTargetError}})
		}
	})
}

// Two hubs share a journal, and get resends and lookups of one key in every order.
func TestNoOrderGivesADuplicateOrAFalseAnswer(t *testing.T) {
	seen := map[wire.Code]bool{}
	for seed := range uint64(150) {
		simulate(t, func(w *world) {
			d := &dice{rng: rand.New(rand.NewPCG(seed, 0))}
			shake(w, d)
			other := &world{t: w.t, config: w.config, journal: w.journal, dial: w.dial}
			w.start()
			other.start()
			answers := make([]wire.Code, 10)
			var channels sync.WaitGroup
			for i := range answers {
				hub, req, wait := []*world{w, other}[i%2], transfer(1), d.upTo(6*time.Second)
				if i < 2 {
					req, wait = lookup(1), 2*wait
				}
				channels.Go(func() {
					time.Sleep(wait)
					answers[i] = hub.ask(req).Code
				})
			}
			channels.Wait()
			time.Sleep(2 * time.Minute)
			w.stop()
			other.stop()
			time.Sleep(time.Minute)
			stats, mayHaveArrived := w.bank.Stats(), 0
			for i, code := range answers {
				seen[code] = true
				if i >= 2 && code.Outcome() != wire.NotSent {
					mayHaveArrived++
				}
				if code == wire.CodeOK && stats.Postings == 0 || code == wire.CodeVoided && stats.Postings > 0 {
					w.t.Errorf("seed %d: %v is false, given %+v", seed, answers, stats.Counts)
				}
			}
			e, _, _ := w.journal.Get(w.t.Context(), key(1))
			if stats.Postings > 1 || stats.Calls > mayHaveArrived || e.State == journal.InDoubt || (e.Code == wire.CodeOK) != (stats.Postings == 1) {
				w.t.Errorf("seed %d: answers %v, core %+v, journal %+v", seed, answers, stats.Counts, e)
			}
		})
	}
	for _, code := range []wire.Code{wire.CodeOK, wire.CodeTargetError, wire.CodeUnknown, wire.CodeNotSent, wire.CodeVoided} {
		if !seen[code] {
			t.Errorf("no order gave %s", code)
		}
	}
}
