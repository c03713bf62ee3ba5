// Package sim is a network in memory, in the virtual time of testing/synctest. The links, toxics and
// fixtures of a real run work on it unchanged. A wait costs nothing, and a seed fixes the order and
// the time of every delivery.
package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// The ways in which a simulation fails to end. Its goroutines are then left as they are.
var (
	ErrFrozen     = errors.New("the simulation froze")
	ErrDeadlocked = errors.New("the simulation deadlocked")
)

const (
	// DefaultPatience is the Patience of a Simulation that names none.
	DefaultPatience = 10 * time.Second
	// longestSilence is the virtual time without an event after which none is expected any more.
	longestSilence = 7 * 24 * time.Hour
	// looks is how often the watchdog looks within its patience. It counts looks, not time, so that
	// a machine that was suspended is not taken for a freeze.
	looks = 20
)

// Simulation is the settings of a run in virtual time.
type Simulation struct {
	Seed uint64
	// Patience is the wall-clock time without an event after which the run counts as frozen.
	Patience time.Duration
}

// Run calls world in a bubble of virtual time, with a network and a context of its own, which ends
// soon after ctx does. It returns nil once world has returned. Any number may run at once.
func (s Simulation) Run(ctx context.Context, world func(context.Context, *Network)) error {
	b := &bubble{ended: make(chan error, 1)}
	go b.enter(ctx, s.Seed, world)
	defer b.abandoned.Store(true)

	patience := cmp.Or(s.Patience, DefaultPatience)
	watchdog := time.NewTicker(max(patience/looks, 1))
	defer watchdog.Stop()
	for seen, still := int64(0), 0; still < looks; {
		select {
		case err := <-b.ended:
			return err
		case <-watchdog.C:
		}
		if fired := b.fired.Load(); fired != seen {
			seen, still = fired, 0
		} else if still++; ctx.Err() != nil {
			return fmt.Errorf("the run was interrupted: %w", ctx.Err())
		}
	}
	return fmt.Errorf("%w: nothing happened for %v of real time. Virtual time stands still while a goroutine "+
		"computes, waits for a mutex, or uses a real socket or a channel from outside the simulation", ErrFrozen, patience)
}

// bubble is all that the inside and the outside of a simulation share. Neither may touch the other's
// contexts: waiting for one stops virtual time, and cancelling one ends the process.
type bubble struct {
	fired     atomic.Int64
	abandoned atomic.Bool
	ended     chan error
}

func (b *bubble) enter(outer context.Context, seed uint64, world func(context.Context, *Network)) {
	var returned atomic.Bool
	defer func() {
		// synctest panics if goroutines remain. That takes nothing from a world that has returned.
		_ = recover()
		if returned.Load() {
			b.ended <- nil
		} else {
			b.ended <- fmt.Errorf("%w: nothing happened for %v of virtual time. "+
				"A goroutine waits for good, as in a relay that does not return when its context ends", ErrDeadlocked, longestSilence)
		}
	}()
	// synctest needs a T only to report to. One from testing.Main would bring its flags, output and exit.
	synctest.Test(new(testing.T), func(*testing.T) {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		n := newNetwork(seed, &b.fired)
		go func() {
			world(ctx, n)
			returned.Store(true)
			n.ring()
		}()
		n.schedule(func() bool {
			if outer.Err() != nil {
				cancel()
			}
			return returned.Load() || b.abandoned.Load() || time.Since(n.lastFired) > longestSilence
		})
		// Time stops with this function. net/http's server sleeps half a second over some connections.
		time.Sleep(time.Second)
	})
}
