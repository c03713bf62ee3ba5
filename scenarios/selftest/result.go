package selftest

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/indoubt/indoubt/fixtures/defects"
	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/terminal"
)

// Result is what the self-test of one kind found.
type Result struct {
	Kind    history.Kind
	Systems []System
	// Unproven are the checks that no defect is meant to trip.
	Unproven []checks.Name
}

// System is the run of one defect or, where Defect is nil, of the correct system.
type System struct {
	Defect *defects.Defect
	Report reports.Report
}

// CaughtBy returns the scenarios in which the defect broke its check.
func (s System) CaughtBy() (names []string) {
	for _, scenario := range s.Report.Scenarios {
		if s.caughtIn(scenario) {
			names = append(names, scenario.Name)
		}
	}
	return names
}

func (s System) caughtIn(scenario reports.Scenario) bool {
	return slices.ContainsFunc(scenario.Violations, func(v checks.Violation) bool { return v.Check == s.Defect.Check })
}

// verdict judges the harness, not the system.
func (s System) verdict() checks.Verdict {
	switch {
	case s.Defect == nil:
		return s.Report.Verdict
	case len(s.CaughtBy()) == 0:
		return checks.Fail
	}
	return checks.Pass
}

// Verdict is Fail if a defect escaped, a check has no defect, or a correct system failed.
func Verdict(results ...Result) checks.Verdict {
	seen := map[checks.Verdict]bool{}
	for _, r := range results {
		seen[checks.Fail] = seen[checks.Fail] || len(r.Unproven) > 0
		for _, s := range r.Systems {
			seen[s.verdict()] = true
		}
	}
	switch {
	case seen[checks.Fail]:
		return checks.Fail
	case seen[checks.Pass] && !seen[checks.Inconclusive]:
		return checks.Pass
	}
	return checks.Inconclusive
}

// Print writes a line for each system, then all that went otherwise than it should.
func (r Result) Print(out io.Writer) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\t%s\tCHECK\tSCENARIOS\n", strings.ToUpper(string(r.Kind)))
	for _, s := range r.Systems {
		switch ref := s.Report.Run.Target.Ref; {
		case s.Defect == nil:
			fmt.Fprintf(table, "%s\t%s\tall\tall %d\n", s.Report.Verdict, ref, len(s.Report.Scenarios))
		case s.verdict() == checks.Pass && s.Report.Schedules != nil:
			fmt.Fprintf(table, "caught\t%s\t%s\tby explore: %s\n", ref, s.Defect.Check, strings.Join(s.CaughtBy(), ", "))
		case s.verdict() == checks.Pass:
			fmt.Fprintf(table, "caught\t%s\t%s\t%s\n", ref, s.Defect.Check, strings.Join(s.CaughtBy(), ", "))
		default:
			fmt.Fprintf(table, "ESCAPED\t%s\t%s\tnone\n", ref, s.Defect.Check)
		}
	}
	for _, check := range r.Unproven {
		fmt.Fprintf(table, "NO DEFECT\t\t%s\tnone\n", check)
	}
	_ = table.Flush()
	for _, s := range r.Systems {
		if s.Defect != nil {
			s.printMisses(out)
		} else if s.verdict() != checks.Pass {
			terminal.Summary(out, s.Report)
		}
	}
	fmt.Fprintln(out)
}

func (s System) printMisses(out io.Writer) {
	for _, scenario := range s.Report.Scenarios {
		// Once one failure is confirmed, the runner may leave the same finding elsewhere unconfirmed.
		seen := slices.ContainsFunc(scenario.Suspected, func(v checks.Violation) bool { return v.Check == s.Defect.Check })
		if s.caughtIn(scenario) || s.Report.Schedules != nil || seen && scenario.Verdict == checks.Inconclusive && s.verdict() == checks.Pass {
			continue
		}
		var broken []string
		for _, v := range scenario.Violations {
			broken = append(broken, string(v.Check))
		}
		slices.Sort(broken)
		fmt.Fprintf(out, "\n%s did not find %s in %s. %s\n  %s: %s\n  again: %s\n", scenario.Name, s.Defect.Check, s.Defect.Name, s.Defect.About,
			scenario.Verdict, cmp.Or(strings.Join(slices.Compact(broken), ", "), scenario.Reason, "no violation"), scenario.Again)
	}
}
