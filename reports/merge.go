package reports

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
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

// shard is a verified part of a run.
type shard struct {
	dir string
	Verification
}

func (s shard) run() history.Run { return s.Record.Run }

// Merge writes the report of a whole run from the reports of its shards. A shard that is missing
// makes the run incomplete.
func Merge(dirs []string, out string, opts MergeOptions) (Report, error) {
	for _, dir := range dirs {
		if folder.Contains(dir, out) && folder.Contains(out, dir) {
			return Report{}, fmt.Errorf("--out %s is one of the shards; choose another folder", out)
		}
	}
	if err := Prepare(out); err != nil {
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
		rec.Histories = append(rec.Histories, s.Record.Histories...)
		if rec.Run.Search != nil {
			rec.Run.Planned = append(rec.Run.Planned, s.run().Planned...)
		}
	}
	if rec.Run.Search == nil {
		sortByPlan(rec)
	}
	return Write(out, rec, Options{Key: opts.Sign, Findings: findings})
}

// readShards returns the shards in order, and the folders that have no report.
func readShards(dirs []string, key *attest.Key) (shards []shard, absent []string, err error) {
	for _, dir := range dirs {
		// A job that died leaves no report, which is a missing shard and not a wrong one.
		if _, err := os.Lstat(filepath.Join(dir, folder.Report)); errors.Is(err, fs.ErrNotExist) {
			absent = append(absent, dir)
			continue
		}
		v, err := Verify(dir, key)
		if err != nil {
			return nil, nil, err
		}
		if len(v.Problems) > 0 {
			return nil, nil, fmt.Errorf("the report in %s does not hold: %s", dir, v.Problems[0])
		}
		s := shard{dir, v}
		if err := s.fits(shards); err != nil {
			return nil, nil, err
		}
		shards = append(shards, s)
	}
	if len(shards) == 0 {
		return nil, nil, fmt.Errorf("there is no report in %s", plain.List(dirs, namesListed))
	}
	slices.SortFunc(shards, func(a, b shard) int { return a.run().Shard.Index - b.run().Shard.Index })
	return shards, absent, nil
}

// fits says why a shard does not belong with the others.
func (s shard) fits(others []shard) error {
	part := s.run().Shard
	if part.Index < 1 || part.Index > part.Count {
		return fmt.Errorf("%s is the report of a whole run, not of a --shard", s.dir)
	}
	if len(others) == 0 {
		return nil
	}
	theirs := identity(others[0].run())
	for i, mine := range identity(s.run()) {
		if mine.Value != theirs[i].Value {
			return fmt.Errorf("%s and %s are not parts of one run: their %s differ (%q and %q)",
				others[0].dir, s.dir, mine.Label, plain.Clip(theirs[i].Value, 100), plain.Clip(mine.Value, 100))
		}
	}
	if i := slices.IndexFunc(others, func(o shard) bool { return o.run().Shard == part }); i >= 0 {
		return fmt.Errorf("%s and %s are both part %d of %d", others[i].dir, s.dir, part.Index, part.Count)
	}
	return nil
}

// identity is what all shards of one run have in common.
func identity(run history.Run) []particular {
	planned := run.Planned
	if run.Search != nil {
		planned = nil
	}
	return []particular{
		{Label: "targets", Value: fmt.Sprintf("%s, %s", run.Target.Name, run.Target.Kind)},
		{Label: "targets' digests", Value: run.Target.Digest},
		{Label: "seeds", Value: strconv.FormatUint(run.Seed, 10)},
		{Label: "numbers of shards", Value: strconv.Itoa(run.Shard.Count)},
		{Label: "commands", Value: fmt.Sprintf("%s --sim=%t --only=%s", run.Command, run.Simulated, run.Only)},
		{Label: "versions of indoubt", Value: run.Version},
		{Label: "commits", Value: run.Origin.Commit},
		{Label: "CI runs", Value: run.Origin.CIURL},
		{Label: "plans", Value: fmt.Sprintf("%d: %q", len(planned), planned)},
	}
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
