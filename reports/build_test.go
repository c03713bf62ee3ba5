package reports_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
)

func TestTheRunsVerdict(t *testing.T) {
	with := func(rec reports.Record, change func(*history.Run)) reports.Record {
		change(&rec.Run)
		return rec
	}
	interrupt := func(r *history.Run) { r.Incomplete = "interrupted" }
	planB := func(r *history.Run) { r.Planned = []string{"a", "b"} }
	for name, c := range map[string]struct {
		rec  reports.Record
		want string
	}{
		"all pass":                   {record(passing("a"), skipped("b")), "PASS"},
		"fail outranks inconclusive": {record(unfired("a"), failing("b"), passing("c")), "FAIL"},
		"inconclusive outranks pass": {record(unfired("a"), passing("b")), "INCONCLUSIVE"},
		"nothing ran":                {record(), "INCONCLUSIVE"},
		"all skipped":                {record(skipped("a")), "INCONCLUSIVE"},
		"interrupted":                {with(record(passing("a")), interrupt), "INCONCLUSIVE (incomplete)"},
		"interrupted after a fail":   {with(record(failing("a")), interrupt), "FAIL (incomplete)"},
		"a scenario is missing":      {with(record(passing("a")), planB), "INCONCLUSIVE"},
		"a repeat is missing":        {with(record(passing("a")), func(r *history.Run) { r.Planned = []string{"a", "a"} }), "INCONCLUSIVE"},
		"an unplanned fail counts":   {with(record(passing("a"), passing("b"), failing("c")), planB), "FAIL"},
		"late, unconfirmed":          {record(late("a")), "INCONCLUSIVE"},
		"late, confirmed":            {record(late("a"), confirming(late("a"))), "FAIL"},
		"late, then on time":         {record(late("a"), confirming(passing("a"))), "PASS"},
		"late, then skipped":         {record(late("a"), confirming(skipped("a"))), "INCONCLUSIVE"},
		"a duplicate is not retried": {record(failing("a"), confirming(passing("a"))), "FAIL"},
		"a needless rerun fails":     {record(passing("a"), confirming(failing("a"))), "FAIL"},
		"waived on its last day":     {record(waived("a", noon.Truncate(24*time.Hour))), "PASS (with waivers)"},
		"the waiver has expired":     {record(waived("a", noon.Truncate(24*time.Hour).AddDate(0, 0, -1))), "FAIL"},
		"a search of nothing":        {with(record(passing("a")), func(r *history.Run) { r.Search = &history.Search{} }), "INCONCLUSIVE (partial search)"},
		"a search":                   {with(record(passing("a")), func(r *history.Run) { r.Search = &history.Search{Schedules: 9} }), "PASS (partial search)"},
		"one shard": {with(record(passing("a")), func(r *history.Run) {
			r.Planned, r.Shard = []string{"a", "b"}, history.Shard{Index: 1, Count: 2}
		}), "PASS (part 1 of 2)"},
	} {
		if got := reports.Build(c.rec); got.Heading() != c.want || (got.Reason != "") != (got.Verdict == checks.Inconclusive) {
			t.Errorf("%s: %s (%s), want %s", name, got.Heading(), got.Reason, c.want)
		}
	}
}

func TestScenariosKeepBothRunsAndEveryWaiver(t *testing.T) {
	rec := mixed()
	rec.Histories[0].Inputs.Waivers = []history.Waiver{
		{Check: "no-answer", Scenario: "healthy", Expires: noon}, {Check: "wrong-code", Scenario: "healthy", Expires: noon.AddDate(0, -1, 0)},
	}
	r := reports.Build(rec)
	if want := (reports.Counts{Passed: 3, Failed: 1, Inconclusive: 1, Skipped: 1, Waived: 1}); r.Counts != want {
		t.Errorf("counts %v, want %v", r.Counts, want)
	}
	if slow := r.Scenarios[5]; len(slow.Suspected) == 0 || len(slow.Violations) > 0 || !slices.Equal(slow.Histories, []int{5, 6}) {
		t.Errorf("the scenario that ran twice is %+v", slow)
	}
	var states []reports.WaiverState
	for _, w := range r.Waivers {
		states = append(states, w.State)
	}
	if want := []reports.WaiverState{"unused", "expired", "applied", "applied"}; !slices.Equal(states, want) {
		t.Errorf("waivers are %v, want %v", states, want)
	}
	dir := write(t, rec, reports.Options{})
	for _, name := range []string{"report.json", "report.html", "summary.md", "junit.xml"} {
		for _, want := range []string{"expired", "payments team", "The retry goes with the next release"} {
			if !strings.Contains(read(t, dir, name), want) {
				t.Errorf("%s does not show %q", name, want)
			}
		}
	}
}

func TestAgain(t *testing.T) {
	run := record().Run
	in := history.Inputs{Scenario: "reply-lost", Seed: 9}
	check := func(want string) {
		t.Helper()
		if got := reports.Again(run, in); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	check(`indoubt run --target hub.yaml --only '^reply-lost$' --seed 9`)
	run.Search = &history.Search{}
	check(`indoubt explore --target hub.yaml --seed 7`)
	run.Simulated, in.File = true, "-my file.yaml"
	check(`indoubt run './-my file.yaml' --target hub.yaml --only '^reply-lost$' --seed 9 --sim`)
}

func TestAgainSurvivesAShell(t *testing.T) {
	text := strings.ReplaceAll(hostile, "\x00", "") // no argument can hold one
	for _, name := range []string{text, `it's $(echo no) a.b* \ "x"`} {
		run := record().Run
		run.Target.Ref = name
		command := reports.Again(run, history.Inputs{Scenario: name, File: name})
		out, err := exec.Command("bash", "-c", `indoubt() { printf '%s\0' "$@"; }; `+command).Output()
		must(t, err)
		args := strings.Split(string(out), "\x00")
		if len(args) != 9 || args[1] != name || args[3] != name {
			t.Fatalf("%s gave the arguments %q", command, args)
		}
		if only := regexp.MustCompile(args[5]); !only.MatchString(name) || only.MatchString(name+"x") {
			t.Errorf("--only %s does not select just %q", only, name)
		}
	}
}

func TestALateAnswerBesideADuplicateIsNotCalledBroken(t *testing.T) {
	both := newScript("a").transfer("paid", "", 2)
	both.Events = append(both.Events, late("a").Events[5:]...)
	dir := write(t, record(both.History), reports.Options{})
	front, _, _ := strings.Cut(read(t, dir, "report.html"), `<div class="pair">`)
	if !strings.Contains(front, "duplicate-transfer") || strings.Contains(front, "no-answer") {
		t.Error("page one must name the duplicate and not the late answer")
	}
	if summary := read(t, dir, "summary.md"); !strings.Contains(summary, "no-answer (rests on the clock, unconfirmed)") {
		t.Errorf("the summary is:\n%s", summary)
	}
}
