package reports

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/indoubt/indoubt/reports/attest"
	"github.com/indoubt/indoubt/reports/folder"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// shard is a verified part of a run.
type shard struct {
	dir string
	Verification
}

func (s shard) run() history.Run { return s.Record.Run }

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
	// The files' paths may differ from one machine to the next.
	source := "the catalogue"
	if len(run.Files) > 0 {
		source = "scenario files"
	}
	return []particular{
		{Label: "targets", Value: fmt.Sprintf("%s, %s", run.Target.Name, run.Target.Kind)},
		{Label: "targets' digests", Value: run.Target.Digest},
		{Label: "seeds", Value: strconv.FormatUint(run.Seed, 10)},
		{Label: "numbers of shards", Value: strconv.Itoa(run.Shard.Count)},
		{Label: "commands", Value: fmt.Sprintf("%s --sim=%t --only=%s", run.Command, run.Simulated, run.Only)},
		{Label: "sources of scenarios", Value: source},
		{Label: "versions of indoubt", Value: run.Version},
		{Label: "commits", Value: run.Origin.Commit},
		{Label: "CI runs", Value: run.Origin.CIURL},
		{Label: "plans", Value: fmt.Sprintf("%d: %q", len(planned), planned)},
	}
}
