package reports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/plain"
)

// differences lists where a saved report departs from a new judgement of its history. Sentences are
// not compared, because a later release may word them otherwise.
func differences(saved, fresh Report) []string {
	var found []string
	compare := func(what string, says, is any) {
		if a, b := fmt.Sprint(says), fmt.Sprint(is); a != b {
			found = append(found, plain.Line(fmt.Sprintf("report.json has %s as %s; the history gives %s",
				what, plain.Clip(a, maxMessage), plain.Clip(b, maxMessage))))
		}
	}
	compare("the verdict", saved.Verdict, fresh.Verdict)
	compare("the counts", saved.Counts, fresh.Counts)
	compare("the number of schedules", schedules(saved), schedules(fresh))
	compare("the waivers", waiverFacts(saved), waiverFacts(fresh))
	if len(saved.NotTested) == 0 {
		found = append(found, "report.json does not say what was not tested")
	}
	if !sameJSON(saved.Run, fresh.Run) {
		found = append(found, "report.json describes another run than the history does")
	}
	compare("the number of scenarios", len(saved.Scenarios), len(fresh.Scenarios))
	for i := range min(len(saved.Scenarios), len(fresh.Scenarios)) {
		says, is := saved.Scenarios[i], fresh.Scenarios[i]
		if says.Title() != is.Title() {
			compare(fmt.Sprintf("scenario %d", i+1), says.Title(), is.Title())
			break // every later one would differ too
		}
		compare("the verdict of "+is.Title(), says.Verdict, is.Verdict)
		compare("the findings of "+is.Title(), findingFacts(says), findingFacts(is))
		compare("the seconds of "+is.Title(), says.Seconds, is.Seconds)
	}
	return found
}

func schedules(r Report) int {
	if r.Schedules == nil {
		return 0
	}
	return *r.Schedules
}

func waiverFacts(r Report) []string {
	var facts []string
	for _, w := range r.Waivers {
		facts = append(facts, w.String())
	}
	return facts
}

// findingFacts counts a scenario's findings by check and kind.
func findingFacts(s Scenario) string {
	counts := map[string]int{}
	for kind, violations := range map[string][]checks.Violation{"": s.Violations, "noted ": s.Notes, "suspected ": s.Suspected} {
		for _, v := range violations {
			counts[kind+string(v.Check)]++
		}
	}
	for _, w := range s.Waived {
		counts["waived "+string(w.Check)]++
	}
	for _, c := range s.Comparisons {
		if !c.Met {
			counts["unmet expectation"]++
		}
	}
	var facts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		facts = append(facts, fmt.Sprintf("%d %s", counts[name], name))
	}
	return "[" + strings.Join(facts, ", ") + "]"
}

// sameJSON compares values as report.json holds them, where an invalid byte has become U+FFFD.
func sameJSON[T any](a, b T) bool {
	saved := func(value T) []byte {
		var read T
		data, _ := json.Marshal(value) // the values came from JSON
		_ = json.Unmarshal(data, &read)
		data, _ = json.Marshal(read)
		return data
	}
	return bytes.Equal(saved(a), saved(b))
}
