package scenarios

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/history"
)

// Selection says which scenarios a run takes, and how often.
type Selection struct {
	// Only is a regular expression for the names. Empty takes all.
	Only string
	// Repeat runs each so many times, with seeds that count up from Seed.
	Repeat int
	Seed   uint64
	Shard  history.Shard
}

// MaxTakes is the most scenario runs in one run.
const MaxTakes = 100_000

// Plan is a run that has not begun.
type Plan struct {
	Run   history.Run
	Takes []Take
}

// NewPlan selects scenarios for a target. Its errors are the user's to mend.
func NewPlan(target history.Target, all []Scenario, selection Selection) (Plan, error) {
	only, err := regexp.Compile(selection.Only)
	if err != nil {
		return Plan{}, fmt.Errorf("--only: %w", err)
	}
	plan := Plan{Run: history.Run{Target: target, Seed: selection.Seed, Only: selection.Only, Shard: selection.Shard}}
	for _, s := range all {
		switch {
		case s.SystemKind() != target.Kind:
			return Plan{}, fmt.Errorf("%s: the scenario %q is for `kind: %s`, and the target is `kind: %s`", s.File, s.Name, s.SystemKind(), target.Kind)
		case !only.MatchString(s.Name):
			plan.Run.Unselected = append(plan.Run.Unselected, s.Name)
			continue
		case selection.Repeat > MaxTakes-len(plan.Run.Planned):
			return Plan{}, fmt.Errorf("a run plays at most %d scenarios, repeats included", MaxTakes)
		}
		for repeat := range max(selection.Repeat, 1) {
			if selection.Shard.Has(len(plan.Run.Planned)) {
				plan.Takes = append(plan.Takes, Take{Scenario: s, Seed: selection.Seed + uint64(repeat), Repeat: repeat})
			}
			plan.Run.Planned = append(plan.Run.Planned, s.Name)
		}
	}
	return plan, nil
}

// Perform runs the plan. A run whose target cannot be set up, or that is interrupted, is recorded
// as incomplete.
func (p Plan) Perform(ctx context.Context, stage Stage, runner Runner) reports.Record {
	return stage.Record(ctx, p.Run, func(stage Stage, record *reports.Record) (err error) {
		if len(p.Takes) == 0 {
			return nil
		}
		if runner, err = runner.On(ctx, stage); err == nil {
			record.Histories = runner.Run(ctx, p.Takes)
		}
		return err
	})
}

// Record opens the stage, lets work fill in a record, and completes the record's account of the
// run: who ran what, when, and why it stopped early if it did.
func (s Stage) Record(ctx context.Context, run history.Run, work func(Stage, *reports.Record) error) reports.Record {
	record := reports.Record{Run: run}
	record.Run.Version, record.Run.StartedAt = Version(), time.Now().UTC()
	record.Run.Origin = reports.Origin(ctx)
	identity := s.Target.Identify(context.WithoutCancel(ctx))
	notes, release, err := s.Open(ctx)
	if err == nil {
		record.Run.Notes = append(record.Run.Notes, notes...)
		err = work(s, &record)
		release()
	}
	if ctx.Err() != nil {
		record.Run.Incomplete = interrupted
	} else if err != nil {
		record.Run.Incomplete = err.Error()
	}
	record.Run.Target, record.Run.EndedAt = identity(), time.Now().UTC()
	return record
}
