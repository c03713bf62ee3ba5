package explore

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

// shrink drops and simplifies steps while the same check still fails. A run is mostly waiting, so
// each round tries all its candidates at once and takes the best. It returns nil for a failure that
// rests on the clock and does not come again.
func (s *search) shrink(ctx context.Context, from *suspect) *scenarios.Scenario {
	const runs = 2
	scenario, needed := from.scenario, 0
	for ctx.Err() == nil {
		candidates := smaller(scenario)
		if needed == 0 {
			candidates = append(candidates, scenario)
		}
		failures := make([]int, len(candidates))
		var trying sync.WaitGroup
		for i, candidate := range candidates {
			trying.Go(func() { failures[i] = len(s.failures(ctx, candidate, from, runs)) })
		}
		trying.Wait()
		if needed == 0 {
			// A candidate must fail as often as the schedule does, or a sure failure would shrink to a race.
			own := failures[len(failures)-1]
			if own == 0 && from.clock {
				return nil
			}
			needed, failures = max(own, 1), failures[:len(failures)-1]
		}
		best := slices.IndexFunc(failures, func(n int) bool { return n >= needed })
		if best < 0 {
			break
		}
		scenario = candidates[best]
	}
	return &scenario
}

// failures plays a scenario several times at once, with seeds that count up from the suspect's, and
// returns the runs that break the suspect's check.
func (s *search) failures(ctx context.Context, scenario scenarios.Scenario, from *suspect, runs int) []history.History {
	histories := make([]history.History, runs)
	var playing sync.WaitGroup
	for i := range histories {
		playing.Go(func() {
			s.slots <- struct{}{}
			defer func() { <-s.slots }()
			histories[i] = s.runner.Player.Play(ctx, scenarios.Take{Scenario: scenario, Seed: from.history.Inputs.Seed + uint64(i)})
		})
	}
	playing.Wait()
	return slices.DeleteFunc(histories, func(h history.History) bool {
		return !slices.ContainsFunc(checks.Judge(h).Violations, func(v checks.Violation) bool { return v.Check == from.cause.check })
	})
}

// smaller returns the valid scenarios that are one move smaller, the boldest moves first.
func smaller(s scenarios.Scenario) (candidates []scenarios.Scenario) {
	const pairsUpTo = 8 // steps
	n := len(s.Steps)
	if n > pairsUpTo {
		candidates = append(candidates, without(s, func(i int) bool { return i >= n/2 }), without(s, func(i int) bool { return i < n/2 }))
	}
	for a := range n {
		for b := a + 1; b < n && n <= pairsUpTo; b++ {
			candidates = append(candidates, without(s, func(i int) bool { return i == a || i == b }))
		}
	}
	for a := range n {
		candidates = append(candidates, without(s, func(i int) bool { return i == a }))
	}
	for i, step := range s.Steps {
		for _, plain := range slices.Concat(plainerFault(step), plainerRelayStep(step), plainerIngestStep(step)) {
			candidate := withStep(s, i, plain)
			candidate.Expect = nil
			candidates = append(candidates, candidate)
		}
	}
	return slices.DeleteFunc(candidates, func(c scenarios.Scenario) bool { return c.Validate() != nil })
}

// without drops steps, and the expectations with them: what was sound to expect of the whole
// schedule need not be of a part. A schedule that fails only its expectation keeps its faults.
func without(s scenarios.Scenario, dropped func(int) bool) scenarios.Scenario {
	steps := s.Steps
	s.Steps, s.Expect = nil, maps.Clone(s.Expect)
	for i, step := range steps {
		if !dropped(i) {
			s.Steps = append(s.Steps, step)
		} else if step.Send == nil || step.Send.As != warmup {
			s.Expect = nil
		}
	}
	return s
}

func withStep(s scenarios.Scenario, i int, step scenarios.Step) scenarios.Scenario {
	s.Steps = slices.Clone(s.Steps)
	s.Steps[i] = step
	return s
}

func plainerFault(step scenarios.Step) (plainer []scenarios.Step) {
	if step.Fault == nil {
		return nil
	}
	for _, fault := range variants(*step.Fault,
		func(f *scenarios.Fault) { f.Nth = 0 }, func(f *scenarios.Fault) { f.Times = 0 }, func(f *scenarios.Fault) { f.On = "" },
	) {
		plainer = append(plainer, scenarios.Step{Fault: &fault})
	}
	return plainer
}

// variants returns a copy of a value for each change that makes a difference to it.
func variants[T comparable](value T, changes ...func(*T)) (changed []T) {
	for _, change := range changes {
		variant := value
		if change(&variant); variant != value {
			changed = append(changed, variant)
		}
	}
	return changed
}
