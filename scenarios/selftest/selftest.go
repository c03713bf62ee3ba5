// Package selftest tests the harness: it must pass the built-in systems, and catch every defect
// with the check that is meant for it.
package selftest

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/indoubt/indoubt/fixtures/defects"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/catalog"
	"github.com/indoubt/indoubt/scenarios/explore"
	"github.com/indoubt/indoubt/scenarios/simulate"
)

// Suite is the self-test of one kind of system.
type Suite struct {
	correct *target.Target
	trials  []trial
	// unproven are the checks that no defect is meant to trip.
	unproven []checks.Name
}

// trial is one system and its scenarios. The correct system has no defect.
type trial struct {
	defect *defects.Defect
	target *target.Target
	plan   scenarios.Plan
}

// New plans the self-test of a correct system and those defects that are of its kind. It runs only
// the systems whose --target names match only.
func New(correct *target.Target, all []defects.Defect, only *regexp.Regexp, seed uint64) (Suite, error) {
	kind := correct.Info.Kind
	catalogue, err := catalog.Of(kind)
	if err != nil {
		return Suite{}, err
	}
	s := Suite{correct: correct}
	add := func(d *defects.Defect, t *target.Target, chosen []scenarios.Scenario) error {
		plan, err := scenarios.NewPlan(t.Info, chosen, scenarios.Selection{Seed: seed})
		plan.Run.Command = "run"
		if only.MatchString(t.Info.Ref) || d != nil && only.MatchString(d.Name) {
			s.trials = append(s.trials, trial{d, t, plan})
		}
		return err
	}
	if err := add(nil, correct, catalogue); err != nil {
		return Suite{}, err
	}
	proven := map[checks.Name]bool{}
	for _, d := range all {
		if d.Kind != kind {
			continue
		}
		proven[d.Check] = true
		chosen, err := named(catalogue, d.Scenarios)
		if err == nil {
			err = add(&d, d.Target(), chosen)
		}
		if err != nil {
			return Suite{}, fmt.Errorf("defect %s: %w", d.Name, err)
		}
	}
	for _, check := range checks.Of(kind) {
		if !proven[check.Name] {
			s.unproven = append(s.unproven, check.Name)
		}
	}
	return s, nil
}

func named(catalogue []scenarios.Scenario, names []string) (chosen []scenarios.Scenario, err error) {
	for _, name := range names {
		i := slices.IndexFunc(catalogue, func(s scenarios.Scenario) bool { return s.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("the catalogue has no scenario %q", name)
		}
		chosen = append(chosen, catalogue[i])
	}
	return chosen, nil
}

// Empty reports whether no system was selected.
func (s Suite) Empty() bool { return len(s.trials) == 0 }

// Run plays every system's scenarios in one pool, as wide as jobs if that is not zero. It fails if
// the stage cannot be set up, or ctx ends.
func (s Suite) Run(ctx context.Context, stage scenarios.Stage, jobs int) (Result, error) {
	stage.Target = s.correct
	_, release, err := stage.Open(ctx)
	if err != nil {
		return Result{}, err
	}
	defer release()
	runner, err := scenarios.Runner{Jobs: jobs}.On(ctx, stage)
	if err != nil {
		return Result{}, err
	}
	result := Result{Kind: s.correct.Info.Kind, Systems: make([]System, len(s.trials)), Unproven: s.unproven}
	seats := semaphore.NewWeighted(int64(runner.Jobs))
	var trials sync.WaitGroup
	for i, t := range s.trials {
		player := pooled{Stage: runner.Player.(scenarios.Stage), seats: seats, toConfirm: 1}
		player.Target = t.target
		if t.defect == nil {
			player.toConfirm = int64(runner.Jobs)
		}
		own := runner
		own.Player = player
		trials.Go(func() {
			record := reports.Record{Run: t.plan.Run, Histories: own.Run(ctx, t.plan.Takes)}
			if len(t.plan.Takes) == 0 {
				record = search(ctx, player.Stage, t.plan.Run.Seed)
			}
			result.Systems[i] = System{Defect: t.defect, Report: reports.Build(record)}
		})
	}
	trials.Wait()
	return result, ctx.Err()
}

// search explores a defect that the catalogue does not expose, in virtual time if it can.
func search(ctx context.Context, stage scenarios.Stage, seed uint64) reports.Record {
	const schedules = 5000 // a count, not a time, so that a busy machine finds the same
	var runner scenarios.Runner
	if player, err := simulate.New(scenarios.Stage{Target: stage.Target}); err == nil {
		runner.Player = player
	}
	return explore.Explore(ctx, stage, runner, explore.Options{Seed: seed, Budget: time.Hour, Schedules: schedules, First: true}).Record
}

// pooled plays one system's takes in seats that all systems share.
type pooled struct {
	scenarios.Stage
	seats *semaphore.Weighted
	// toConfirm is the seats that a confirming run takes. A correct system takes all, to be alone.
	// A defect is expected to be late again, and need not hold up the rest.
	toConfirm int64
}

func (p pooled) Play(ctx context.Context, take scenarios.Take) history.History {
	seats := int64(1)
	if take.Confirming {
		seats = p.toConfirm
	}
	// Once ctx has ended, Play only records the interruption, and needs no seat.
	if p.seats.Acquire(ctx, seats) == nil {
		defer p.seats.Release(seats)
	}
	return p.Stage.Play(ctx, take)
}
