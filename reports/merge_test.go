package reports_test

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
)

// shardOf returns the part of a run that one of count machines would have recorded.
func shardOf(whole reports.Record, index, count int) reports.Record {
	part := reports.Record{Run: whole.Run}
	part.Run.Shard = history.Shard{Index: index, Count: count}
	position := -1
	for _, h := range whole.Histories {
		if !h.Inputs.Confirming {
			position++
		}
		if part.Run.Shard.Has(position) {
			part.Histories = append(part.Histories, h)
		}
	}
	return part
}

func TestMergedShardsAreTheWholeRun(t *testing.T) {
	key, out := newKey(t), t.TempDir()
	var dirs []string
	for _, index := range []int{3, 1, 7, 2, 5, 4, 6} { // the seventh has nothing to run
		dirs = append(dirs, write(t, shardOf(mixed(), index, 7), reports.Options{Key: key}))
	}
	merged, err := reports.Merge(dirs, out, reports.MergeOptions{Trust: key, Sign: key})
	must(t, err)
	if whole := reports.Build(mixed()); merged.Heading() != whole.Heading() || !reflect.DeepEqual(merged.Scenarios, whole.Scenarios) {
		t.Errorf("merged:\n%+v\nwhole:\n%+v", merged.Scenarios, whole.Scenarios)
	}
	holds(t, out, key)
}

func TestAMissingShardIsInconclusive(t *testing.T) {
	first := write(t, shardOf(record(passing("a"), passing("b")), 1, 2), reports.Options{})
	for _, dirs := range [][]string{{first}, {first, t.TempDir()}, {filepath.Join(first, "none"), first}} {
		merged, err := reports.Merge(dirs, t.TempDir(), reports.MergeOptions{})
		must(t, err)
		if merged.Verdict != checks.Inconclusive || !strings.Contains(merged.Reason, "shard 2 of 2 is missing") || merged.Counts.Inconclusive != 1 {
			t.Errorf("%s: %s", merged.Heading(), merged.Reason)
		}
	}
}

func TestMergeRefuses(t *testing.T) {
	whole := record(passing("a"), passing("b"))
	first := write(t, shardOf(whole, 1, 2), reports.Options{})
	refuses := func(want string, opts reports.MergeOptions, dirs ...string) {
		t.Helper()
		out := write(t, whole, reports.Options{})
		if _, err := reports.Merge(dirs, out, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
		wantFiles(t, out)
	}
	for want, change := range map[string]func(*history.Run){
		"seeds differ":     func(r *history.Run) { r.Seed++ },
		"targets differ":   func(r *history.Run) { r.Target.Name = "other" },
		"digests differ":   func(r *history.Run) { r.Target.Digest = "sha256:00" },
		"plans differ":     func(r *history.Run) { r.Planned = []string{"c", "b"} },
		"shards differ":    func(r *history.Run) { r.Shard.Count = 3 },
		"commits differ":   func(r *history.Run) { r.Origin.Commit = "abc" },
		"CI runs differ":   func(r *history.Run) { r.Origin.CIURL = "https://ci.example/6" },
		"commands differ":  func(r *history.Run) { r.Simulated = true },
		"scenarios differ": func(r *history.Run) { r.Files = []string{"edited"} },
		"indoubt differ":   func(r *history.Run) { r.Version = "2.0.0" },
		"both part 1 of 2": func(r *history.Run) { r.Shard.Index = 1 },
		"not of a --shard": func(r *history.Run) { r.Shard = history.Shard{} },
	} {
		second := shardOf(whole, 2, 2)
		change(&second.Run)
		refuses(want, reports.MergeOptions{}, first, write(t, second, reports.Options{}))
	}
	second := write(t, shardOf(whole, 2, 2), reports.Options{})
	refuses("not signed", reports.MergeOptions{Trust: newKey(t)}, first, second)
	refuses("has no report", reports.MergeOptions{}, first, second, t.TempDir())
	refuses("there is no report", reports.MergeOptions{}, t.TempDir())
	put(t, second, "summary.md", read(t, second, "summary.md")+" ")
	refuses("does not hold", reports.MergeOptions{}, first, second)
	if _, err := reports.Merge([]string{first}, first+"/.", reports.MergeOptions{}); err == nil {
		t.Error("a shard was merged into itself")
	}
	holds(t, first, nil)
}

func TestMergedSearchesKeepEveryFinding(t *testing.T) {
	var dirs []string
	for index := 1; index <= 2; index++ {
		rec := record(passing("healthy"), failing("a"))
		rec.Histories[1].Inputs.File = "shard/findings/a.yaml"
		rec.Run.Shard = history.Shard{Index: index, Count: 2}
		rec.Run.Search = &history.Search{Schedules: 10, Stages: []history.Stage{{Name: "pairs", Ran: 10, Total: 40}}}
		dirs = append(dirs, write(t, rec, reports.Options{Findings: twoFindings()[:1]}))
	}
	out := t.TempDir()
	merged, err := reports.Merge(dirs, out, reports.MergeOptions{})
	must(t, err)
	if want := (reports.Counts{Passed: 2, Failed: 2}); merged.Counts != want || *merged.Schedules != 20 || merged.Run.Search.Stages[0].Total != 80 {
		t.Errorf("%v, search %+v", merged.Counts, merged.Run.Search)
	}
	if again := merged.Scenarios[3].Again; !strings.Contains(again, filepath.Join(out, "findings/2-a.yaml")) || !strings.HasSuffix(read(t, out, "findings/2-a.yaml"), "\nname: a\n") {
		t.Errorf("the second shard's finding is repeated by %s", again)
	}
	holds(t, out, nil)
}
