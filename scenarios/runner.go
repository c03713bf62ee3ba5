package scenarios

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
)

// Player runs one take: a Stage on real sockets, or a simulation in virtual time.
type Player interface {
	Play(ctx context.Context, take Take) history.History
}

// Runner runs takes side by side.
type Runner struct {
	Player Player
	// Jobs is the most takes that run at once.
	Jobs int
	// Timeouts, if set, let the takes that wait longest start first.
	Timeouts history.Timeouts
	// Watcher, if set, is told of progress. Its calls never overlap.
	Watcher Watcher
}

// Watcher follows a run.
type Watcher interface {
	Started(name string)
	// Finished gets each history and its own judgement, also one that will be run again.
	Finished(h history.History, j checks.Judgement)
}

// On readies a runner for a stage that is open. Unless it has a Player, it gets the stage, once
// the target is seen to be wired up. Unless it has Jobs, it gets as many as suit target and machine.
func (r Runner) On(ctx context.Context, s Stage) (Runner, error) {
	r.Timeouts = s.Target.Timeouts
	if r.Player != nil {
		r.Jobs = cmp.Or(r.Jobs, runtime.GOMAXPROCS(0)) // a simulation never waits
		return r, nil
	}
	idleShare := watchIdle()
	trial := s.Preflight(ctx)
	width := widthFor(s.Target.Info.Kind, trial.Cost, idleShare())
	s.starts = make(chan struct{}, width.starts)
	r.Player, r.Jobs = s, cmp.Or(r.Jobs, width.jobs)
	return r, trial.Err
}

// Run plays the takes, then plays again, alone, each whose findings rest on the clock. Histories come
// in the takes' order, a confirming run right after its first. An interrupt leaves out those not begun.
func (r Runner) Run(ctx context.Context, takes []Take) []history.History {
	histories := make([][]history.History, len(takes))
	unsure := make([]bool, len(takes))
	var watching sync.Mutex
	tell := func(news func()) {
		if r.Watcher != nil {
			watching.Lock()
			defer watching.Unlock()
			news()
		}
	}
	play := func(i int, take Take) checks.Verdict {
		if ctx.Err() != nil {
			return checks.Inconclusive
		}
		tell(func() { r.Watcher.Started(take.Scenario.Name) })
		h := r.Player.Play(ctx, take)
		if len(h.Events) == 0 {
			return checks.Inconclusive
		}
		j := checks.Judge(h)
		histories[i], unsure[i] = append(histories[i], h), j.NeedsConfirming()
		tell(func() { r.Watcher.Finished(h, j) })
		return j.Verdict
	}

	var pool errgroup.Group
	pool.SetLimit(max(r.Jobs, 1))
	for _, i := range r.longestFirst(takes) {
		pool.Go(func() error { play(i, takes[i]); return nil })
	}
	_ = pool.Wait() // a take's trouble is in its history
	// A target that is late everywhere would take minutes to confirm, one scenario at a time. Once one
	// failure stands the run's verdict is fixed, and what is left unconfirmed is reported as such.
	const enough = 15 * time.Second
	began, confirmed := time.Now(), false
	for i, take := range takes {
		if take.Confirming = true; unsure[i] && (!confirmed || time.Since(began) < enough) {
			confirmed = play(i, take) == checks.Fail || confirmed
		}
	}
	return slices.Concat(histories...)
}

func (r Runner) longestFirst(takes []Take) []int {
	order, guess := make([]int, len(takes)), make([]int64, len(takes))
	for i, take := range takes {
		wait := take.Scenario.waits(r.Timeouts)
		for _, step := range take.Scenario.Steps {
			if f := step.Fault; f != nil && (f.Do == history.ActionStall || f.Do == history.ActionBlackhole) {
				wait += r.Timeouts.Read
			} else if step.Sweep != nil {
				wait += r.Timeouts.Settle
			}
		}
		order[i], guess[i] = i, int64(wait)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(guess[b], guess[a]) })
	return order
}
