// Package explore searches for the fault that nobody wrote down: every single fault at every point
// that a target passes, then every pair, then random schedules. It shrinks what it finds.
package explore

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

// Options bound and direct a search.
type Options struct {
	Seed uint64
	// Budget is how long new schedules are started. Shrinking comes on top.
	Budget time.Duration
	// Schedules, if set, also ends the search after so many.
	Schedules int
	Shard     history.Shard
	// First ends the search at its first finding.
	First bool
	// RandomOnly leaves out the systematic stages. It is the baseline that they are measured against.
	RandomOnly bool
	// Place, if set, gives the path that a finding of this name will be written to.
	Place func(name string) string
	// Progress, if set, is told the counts after each schedule. Its calls never overlap.
	Progress func(stage string, schedules, failing int)
}

// Result is what a search leaves behind.
type Result struct {
	// Record has the healthy run unless a finding stands for it, a run of each finding, and any schedule that was inconclusive.
	Record   reports.Record
	Findings []Finding
	// FirstFailure is how many schedules had been started up to the first that failed, or zero.
	FirstFailure int
}

// space is the schedules of one kind of system.
type space interface {
	// survey is a healthy scenario with a harmless, optional fault at each point that a target might pass.
	survey() scenarios.Scenario
	// stages lays out the search for the target that gave this survey. The last stage has no end.
	stages(survey history.History, seed uint64) []stage
}

// stage is one part of a search. Its schedules are a function of their position, so that shards
// need not talk.
type stage struct {
	name     string
	total    int // zero for a stage without end
	schedule func(position int) scenarios.Scenario
}

func spaceOf(t *target.Target) space {
	if t.Info.Kind == history.KindIngest {
		return ingestSpace{t}
	}
	return relaySpace{t}
}

func claimsAll(t *target.Target, s scenarios.Scenario) bool {
	return !slices.ContainsFunc(s.Features(), func(f history.Feature) bool { return !t.Claims(f) })
}

// Explore searches a target. runner is as for scenarios.Plan.Perform.
func Explore(ctx context.Context, on scenarios.Stage, runner scenarios.Runner, options Options) Result {
	var result Result
	run := history.Run{Command: "explore", Seed: options.Seed, Shard: options.Shard, Simulated: runner.Player != nil, Search: &history.Search{}}
	deadline := time.Now().Add(options.Budget)
	result.Record = on.Record(ctx, run, func(on scenarios.Stage, record *reports.Record) (err error) {
		if runner, err = runner.On(ctx, on); err != nil {
			return err
		}
		space := spaceOf(on.Target)
		healthy := runner.Run(ctx, []scenarios.Take{{Scenario: space.survey(), Seed: options.Seed}})
		if len(healthy) == 0 {
			return nil
		}
		survey := healthy[len(healthy)-1]
		j := checks.Judge(survey)
		if j.Verdict == checks.Inconclusive {
			keep(record, healthy...)
			return nil // the report gives the healthy run's reason
		}
		s := newSearch(runner, space.stages(survey, options.Seed), options, deadline)
		if j.Verdict == checks.Fail {
			s.failedHealthy(newSuspect(space.survey(), survey, j, 1))
		}
		s.run(ctx)
		// A finding stands for a healthy run that failed, and unlike it has a file to run again.
		if j.Verdict != checks.Fail || len(s.findings) == 0 {
			keep(record, healthy...)
		}
		result.Findings, result.FirstFailure = s.findings, s.firstFailure
		return s.account(record)
	})
	return result
}

func keep(record *reports.Record, histories ...history.History) {
	for _, h := range histories {
		if !h.Inputs.Confirming {
			record.Run.Planned = append(record.Run.Planned, h.Inputs.Scenario)
		}
	}
	record.Histories = append(record.Histories, histories...)
}

// account writes what the search covered, and what it did not, into the record.
func (s *search) account(record *reports.Record) error {
	for _, finding := range s.findings {
		keep(record, finding.histories...)
	}
	keep(record, s.doubtful...)
	*record.Run.Search = history.Search{Schedules: s.judged, Stages: slices.Clone(s.covered)}
	note := func(n int, format string) {
		if n > 0 {
			record.Run.Notes = append(record.Run.Notes, fmt.Sprintf(format, n))
		}
	}
	note(s.idle, "In %d of the schedules, not every fault met its point.")
	note(s.skipped, "%d schedules did not apply to the target, and were not judged.")
	note(s.inconclusive, "%d schedules were inconclusive. The report shows the first few.")
	note(s.noise, "%d findings rested on the clock, and did not come again on a quieter machine.")
	note(len(s.suspects), "%d more groups of failing schedules were not shrunk. Explore again once these findings are mended.")
	switch {
	case s.judged == 0:
		return fmt.Errorf("no schedule was judged within the budget of %v", s.options.Budget)
	case len(s.suspects) > 0 && len(s.findings) == 0:
		return fmt.Errorf("%d groups of schedules failed on time and were not run again: the machine is too busy for this many --jobs", len(s.suspects))
	}
	return nil
}

// Files returns the findings as files for the report's folder.
func (r Result) Files() []reports.Finding {
	files := make([]reports.Finding, len(r.Findings))
	for i, finding := range r.Findings {
		files[i] = finding.file
	}
	return files
}
