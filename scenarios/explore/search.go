package explore

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

// search runs schedules, and keeps only counts and the smallest failure of each cause.
type search struct {
	runner   scenarios.Runner
	stages   []stage
	options  Options
	deadline time.Time
	slots    chan struct{} // one for each job while shrinking

	mu              sync.Mutex
	stage, position int
	started         int
	covered         []history.Stage
	// Every schedule that ends is judged, skipped or inconclusive. Idle and failing ones are judged.
	judged, skipped, inconclusive int
	idle, failing                 int
	firstFailure                  int
	doubtful                      []history.History
	suspects                      map[string]*suspect

	findings []Finding
	noise    int
}

func newSearch(runner scenarios.Runner, stages []stage, options Options, deadline time.Time) *search {
	if options.RandomOnly {
		stages = stages[len(stages)-1:]
	}
	s := &search{runner: runner, stages: stages, options: options, deadline: deadline, suspects: map[string]*suspect{},
		slots: make(chan struct{}, runner.Jobs)}
	for _, stage := range stages {
		total := stage.total
		if shard := options.Shard; shard.Count > 0 {
			total = (total + shard.Count - shard.Index) / shard.Count
		}
		s.covered = append(s.covered, history.Stage{Name: stage.name, Total: total})
	}
	return s
}

// open reports whether the budget allows another schedule.
func (s *search) open(ctx context.Context) bool {
	return ctx.Err() == nil && time.Now().Before(s.deadline) && (s.options.Schedules == 0 || s.started < s.options.Schedules)
}

// failedHealthy counts a healthy run that broke a check as the first failing schedule.
func (s *search) failedHealthy(found *suspect) {
	s.judged, s.failing, s.firstFailure = 1, 1, 1
	s.suspect(found)
}

// run searches and shrinks. With Options.First it goes on until a finding stands.
func (s *search) run(ctx context.Context) {
	for again := true; again; again = s.options.First && len(s.findings) == 0 && s.open(ctx) {
		if !s.options.First || len(s.suspects) == 0 {
			s.try(ctx)
		}
		s.explain(ctx)
	}
}

// try runs schedules until the budget ends or, with Options.First, until one fails.
func (s *search) try(ctx context.Context) {
	// Schedules that wait for their turn to start are let go once there is no more use for them.
	admitting, stop := context.WithDeadline(ctx, s.deadline)
	defer stop()
	var workers sync.WaitGroup
	for range s.runner.Jobs {
		workers.Go(func() {
			for next, ok := s.next(admitting); ok; next, ok = s.next(admitting) {
				take := scenarios.Take{Scenario: s.stages[next.stage].schedule(next.position), Withdrawn: admitting.Done()}
				take.Seed = s.options.Seed + uint64(next.position) // in virtual time, each seed is another interleaving
				take.Scenario.Name = fmt.Sprintf("schedule-%d-%d", next.stage+1, next.position+1)
				h := s.runner.Player.Play(ctx, take)
				if len(h.Events) > 0 && ctx.Err() == nil && s.tally(next, take, h) && s.options.First {
					stop()
				}
			}
		})
	}
	workers.Wait()
}

// turn is one schedule's place in the search.
type turn struct{ stage, position, ordinal int }

func (s *search) next(ctx context.Context) (turn, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.open(ctx) {
		if total := s.stages[s.stage].total; s.stage < len(s.stages)-1 && s.position >= total {
			s.stage, s.position = s.stage+1, 0
			continue
		}
		if s.position++; s.options.Shard.Has(s.position - 1) {
			s.started++
			return turn{s.stage, s.position - 1, s.started}, true
		}
	}
	return turn{}, false
}

// tally counts a schedule that has ended, and reports whether it failed.
func (s *search) tally(t turn, take scenarios.Take, h history.History) bool {
	const doubtsKept = 3
	j, idle := checks.Judge(h), hasIdleFault(h)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.covered[t.stage].Ran++
	switch j.Verdict {
	case checks.Skipped:
		s.skipped++
	case checks.Pass, checks.Fail:
		s.judged++
		if idle {
			s.idle++
		}
	default:
		if s.inconclusive++; len(s.doubtful) < doubtsKept {
			s.doubtful = append(s.doubtful, h)
		}
	}
	if j.Verdict == checks.Fail {
		s.failing++
		if s.firstFailure == 0 || t.ordinal < s.firstFailure {
			s.firstFailure = t.ordinal
		}
		s.suspect(newSuspect(take.Scenario, h, j, t.ordinal))
	}
	if s.options.Progress != nil {
		s.options.Progress(s.stages[t.stage].name, s.judged, s.failing)
	}
	return j.Verdict == checks.Fail
}

func hasIdleFault(h history.History) bool {
	waiting := map[int]bool{}
	for _, event := range h.Events {
		switch fact := event.Fact.(type) {
		case history.Armed:
			waiting[fact.Fault] = true
		case history.Fired:
			delete(waiting, fact.Fault)
		}
	}
	return len(waiting) > 0
}
