package reports

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/indoubt/indoubt/reports/attest"
	"github.com/indoubt/indoubt/reports/folder"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// MergeOptions are the keys of a merge. Either may be nil.
type MergeOptions struct {
	// Trust must have signed every shard. Sign signs the merged report.
	Trust, Sign *attest.Key
}

// PrepareMerge is Prepare for a merge, which must not clear one of its own shards.
func PrepareMerge(dirs []string, out string) error {
	for _, dir := range dirs {
		if folder.Contains(dir, out) && folder.Contains(out, dir) {
			return fmt.Errorf("--out %s is one of the shards; choose another folder", out)
		}
	}
	return Prepare(out)
}

// Merge writes the report of a whole run from the reports of its shards. A shard that is missing
// makes the run incomplete.
func Merge(dirs []string, out string, opts MergeOptions) (Report, error) {
	if err := PrepareMerge(dirs, out); err != nil {
		return Report{}, err
	}
	shards, absent, err := readShards(dirs, opts.Trust)
	if err != nil {
		return Report{}, err
	}
	rec := Record{Run: mergeRuns(shards)}
	if len(absent) > 0 && len(shards) == shards[0].run().Shard.Count {
		return Report{}, fmt.Errorf("%s has no report", absent[0])
	}
	findings, err := gatherFindings(shards, out)
	if err != nil {
		return Report{}, err
	}
	for _, s := range shards {
		if rec.Run.Search != nil {
			rec.Run.Planned = extendPlan(rec.Run.Planned, s.Record)
		}
		rec.Histories = append(rec.Histories, s.Record.Histories...)
	}
	if rec.Run.Search == nil {
		sortByPlan(rec)
	}
	return Write(out, rec, Options{Key: opts.Sign, Findings: findings})
}

func mergeRuns(shards []shard) history.Run {
	run := shards[0].run()
	count := run.Shard.Count
	run.Shard, run.Merged, run.Notes = history.Shard{}, len(shards), nil
	if run.Search != nil {
		run.Search, run.Planned = &history.Search{}, nil
	}
	var gaps, operators []string
	if len(shards) < count {
		gaps = append(gaps, missing(shards, count))
	}
	for _, s := range shards {
		part := s.run()
		if part.StartedAt.Before(run.StartedAt) {
			run.StartedAt = part.StartedAt
		}
		if part.EndedAt.After(run.EndedAt) {
			run.EndedAt = part.EndedAt
		}
		if part.Incomplete != "" {
			gaps = append(gaps, fmt.Sprintf("shard %d: %s", part.Shard.Index, part.Incomplete))
		}
		run.Origin.Modified = run.Origin.Modified || part.Origin.Modified
		operators, run.Notes = union(operators, part.Origin.Operator), union(run.Notes, part.Notes...)
		if run.Search != nil && part.Search != nil {
			addSearch(run.Search, *part.Search)
		}
	}
	run.Incomplete, run.Origin.Operator = strings.Join(gaps, "; "), strings.Join(operators, ", ")
	return run
}

func missing(shards []shard, count int) string {
	var numbers []string
	for index := 1; index <= count && len(numbers) < 20; index++ {
		if !slices.ContainsFunc(shards, func(s shard) bool { return s.run().Shard.Index == index }) {
			numbers = append(numbers, strconv.Itoa(index))
		}
	}
	if len(numbers) == 1 {
		return fmt.Sprintf("shard %s of %d is missing", numbers[0], count)
	}
	return fmt.Sprintf("%d of %d shards are missing, among them %s", count-len(shards), count, plain.List(numbers, len(numbers)))
}

func union(set []string, items ...string) []string {
	for _, item := range items {
		if item != "" && !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}

// addSearch adds a shard's search to the whole. A shard's Total is its own share of a stage.
func addSearch(whole *history.Search, part history.Search) {
	whole.Schedules += part.Schedules
	for _, stage := range part.Stages {
		i := slices.IndexFunc(whole.Stages, func(s history.Stage) bool { return s.Name == stage.Name })
		if i < 0 {
			whole.Stages = append(whole.Stages, stage)
			continue
		}
		whole.Stages[i].Ran += stage.Ran
		whole.Stages[i].Total += stage.Total
	}
}

// extendPlan adds what one shard of a search kept. A name that is already planned, as the healthy
// run's is, becomes a repeat.
func extendPlan(planned []string, part Record) []string {
	earlier := map[string]int{}
	for _, name := range planned {
		earlier[name]++
	}
	for i, h := range part.Histories {
		part.Histories[i].Inputs.Repeat += earlier[h.Inputs.Scenario]
	}
	return append(planned, part.Run.Planned...)
}

// sortByPlan is stable, so a confirming run stays behind its first run.
func sortByPlan(rec Record) {
	places := map[slot]int{}
	for i, key := range plan(rec.Run) {
		places[key] = i
	}
	slices.SortStableFunc(rec.Histories, func(a, b history.History) int { return cmp.Compare(places[slotOf(a)], places[slotOf(b)]) })
}

// gatherFindings reads the shards' findings, and points their histories at the merged folder.
func gatherFindings(shards []shard, out string) ([]Finding, error) {
	var findings []Finding
	for _, s := range shards {
		for _, file := range slices.Sorted(maps.Keys(s.Report.Files)) {
			dir, name := path.Split(file)
			if dir != folder.Findings+"/" {
				continue
			}
			data, err := os.ReadFile(filepath.Join(s.dir, file))
			if err != nil {
				return nil, err
			}
			// Two shards can find the same thing, and name it alike.
			moved := FindingPath(out, fmt.Sprintf("%d-%s", s.run().Shard.Index, name))
			yaml, _ := folder.Unstamp(name, data)
			findings = append(findings, Finding{filepath.Base(moved), yaml})
			for i, h := range s.Record.Histories {
				if filepath.Base(h.Inputs.File) == name {
					s.Record.Histories[i].Inputs.File = moved
				}
			}
		}
	}
	return findings, nil
}
