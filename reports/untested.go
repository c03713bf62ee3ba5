package reports

import (
	"fmt"
	"slices"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// How many names, and how many reasons for skipping, are given before the rest are counted.
const (
	namesListed   = 4
	reasonsListed = 8
)

// notTested says what a reader must not conclude from the run.
func notTested(rec Record, scenarios []Scenario) []string {
	run := rec.Run
	var gaps []string
	add := func(when bool, format string, args ...any) {
		if when {
			gaps = append(gaps, plain.Sentence(plain.Clip(plain.Line(fmt.Sprintf(format, args...)), maxMessage)))
		}
	}
	add(run.Incomplete != "", "The run is incomplete: %s", firstLine(run.Incomplete))
	add(run.Shard.Count > 1, "This is part %d of %d. Only the merged report speaks for the whole run", run.Shard.Index, run.Shard.Count)
	add(run.Target.Builtin, "The target is one of indoubt's built-in systems. The run says nothing about any other")
	add(run.Simulated, "The run was simulated in virtual time, without real sockets")
	add(len(run.Files) > 0, "The catalogue did not run. The scenarios came from %s", plain.List(run.Files, namesListed))
	filter := "--only"
	if run.Command == "ginkgo" {
		filter = "Ginkgo's filters"
	}
	add(len(run.Unselected) > 0, "%s left out by %s: %s",
		plain.Count(len(run.Unselected), "scenario"), filter, plain.List(run.Unselected, namesListed))
	reasons := skips(scenarios)
	for _, skip := range reasons[:min(len(reasons), reasonsListed)] {
		add(true, "%s skipped (%s): %s", plain.Count(len(skip.names), "scenario"), firstLine(skip.reason), plain.List(skip.names, 2))
	}
	add(len(reasons) > reasonsListed, "Other scenarios were skipped for %s", plain.Count(len(reasons)-reasonsListed, "more reason"))
	unmade := neverMade(scenarios)
	add(len(unmade) > 0, "The target gave no means to make %s: %s", plain.Count(len(unmade), "check"), plain.List(unmade, len(unmade)))
	if run.Search != nil {
		for _, stage := range run.Search.Stages {
			add(stage.Ran < stage.Total, "The search ran %s of %s in its stage %q",
				plain.Number(stage.Ran), plain.Count(stage.Total, "schedule"), stage.Name)
		}
	}
	for _, note := range run.Notes {
		add(true, "%s", note)
	}
	add(run.Target.Kind == history.KindRelay, "Core banking and the channel were fixtures. No real one took part")
	add(run.Target.Kind == history.KindIngest, "The provider was a fixture. No real one took part")
	add(run.Search != nil, "Only the schedules that the search came to were tried")
	add(run.Search == nil, "Only the faults listed in the report were tried, at the moments shown")
	return gaps
}

type skip struct {
	reason string
	names  []string
}

// skips groups the skipped scenarios by reason.
func skips(scenarios []Scenario) []skip {
	var groups []skip
	places := map[string]int{}
	for _, s := range scenarios {
		if s.Verdict != checks.Skipped {
			continue
		}
		if _, ok := places[s.Reason]; !ok {
			places[s.Reason] = len(groups)
			groups = append(groups, skip{reason: s.Reason})
		}
		group := &groups[places[s.Reason]]
		group.names = append(group.names, s.Title())
	}
	return groups
}

// neverMade names the checks that no judged scenario could make.
func neverMade(scenarios []Scenario) []string {
	judged, unmade := 0, map[checks.Name]int{}
	for _, s := range scenarios {
		if s.judged() {
			judged++
			for _, name := range s.NotMade {
				unmade[name]++
			}
		}
	}
	var names []string
	for name, times := range unmade {
		if times >= judged {
			names = append(names, string(name))
		}
	}
	slices.Sort(names)
	return names
}
