package reports

import (
	"maps"
	"slices"

	"github.com/indoubt/indoubt/reports/attest"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/folder"
)

// statement is what a signature vouches for. The predicate has no word for inconclusive, and
// policies let WARNED through, so an inconclusive run is FAILED.
func statement(r Report, reportDigest string) attest.Statement {
	subjects := []attest.Resource{attest.NewResource(folder.Report, reportDigest)}
	for _, name := range slices.Sorted(maps.Keys(r.Files)) {
		subjects = append(subjects, attest.NewResource(name, r.Files[name]))
	}
	if target := r.Run.Target; target.Digest != "" {
		subjects = slices.Insert(subjects, 0, attest.NewResource("target:"+target.Name, target.Digest))
	}
	result := attest.TestResult{
		Result: attest.Passed,
		// The history holds the run's settings and every scenario's inputs.
		Configuration: []attest.Resource{attest.NewResource(folder.History, r.Files[folder.History])},
		URL:           link(r.Run.Origin.CIURL),
	}
	switch {
	case r.Verdict != checks.Pass:
		result.Result = attest.Failed
	case len(r.qualifiers()) > 0:
		result.Result = attest.Warned
	}
	for _, s := range r.Scenarios {
		switch {
		case s.Verdict == checks.Skipped:
		case s.Verdict != checks.Pass:
			result.FailedTests = append(result.FailedTests, s.Title())
		case len(s.Waived) > 0:
			result.WarnedTests = append(result.WarnedTests, s.Title())
		default:
			result.PassedTests = append(result.PassedTests, s.Title())
		}
	}
	return attest.Statement{Type: attest.StatementType, Subject: subjects, PredicateType: attest.PredicateType, Predicate: result}
}
