package selftest_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/indoubt/indoubt/fixtures/builtin"
	"github.com/indoubt/indoubt/fixtures/defects"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/selftest"
)

func run(t *testing.T, all []defects.Defect, only string) (selftest.Result, string) {
	t.Helper()
	suite, err := selftest.New(builtin.Relay(), all, regexp.MustCompile(only), 1)
	if err != nil {
		t.Fatal(err)
	}
	result, err := suite.Run(t.Context(), scenarios.Stage{}, 0)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	result.Print(&out)
	return result, strings.Join(strings.Fields(out.String()), " ")
}

// changed returns every defect, after a change to each.
func changed(change func(*defects.Defect)) []defects.Defect {
	all := defects.All()
	for i := range all {
		change(&all[i])
	}
	return all
}

func TestVerdicts(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change  func(*defects.Defect)
		verdict checks.Verdict
		says    string
	}{
		"caught": {func(*defects.Defect) {}, checks.Pass, "caught defect:library-resends duplicate-transfer reply-lost-after-commit,"},
		"escaped": {func(d *defects.Defect) { d.Scenarios = []string{"healthy"} },
			checks.Fail, "ESCAPED defect:library-resends duplicate-transfer none"},
		"caught by another check": {func(d *defects.Defect) {
			if d.Name == "library-resends" {
				d.Check = checks.LeakedText
			}
		}, checks.Fail, "did not find leaked-text in library-resends"},
		"a check without a defect": {func(d *defects.Defect) {
			if d.Check == checks.WrongCode {
				d.Check = checks.Unexpected
			}
		}, checks.Fail, "NO DEFECT wrong-code"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, out := run(t, changed(c.change), "^library-resends$")
			if got := selftest.Verdict(result); got != c.verdict || !strings.Contains(out, c.says) {
				t.Errorf("got %s, want %s and %q in: %s", got, c.verdict, c.says, out)
			}
		})
	}
}

// A defect that broke everything would be caught by any harness, and prove nothing.
func TestAWrongRelayPassesWithoutItsScenario(t *testing.T) {
	t.Parallel()
	result, _ := run(t, changed(func(d *defects.Defect) { d.Scenarios = []string{"healthy"} }), "^defect:")
	for _, s := range result.Systems {
		if s.Report.Verdict != checks.Pass {
			t.Errorf("%s: %+v", s.Defect.Name, s.Report.Scenarios)
		}
	}
}

func TestEveryDefectNamesScenariosOfTheCatalogue(t *testing.T) {
	for _, correct := range builtin.All() {
		if _, err := selftest.New(correct, defects.All(), regexp.MustCompile(""), 1); err != nil {
			t.Error(err)
		}
	}
	lost := changed(func(d *defects.Defect) { d.Scenarios = []string{"renamed"} })
	if _, err := selftest.New(builtin.Relay(), lost, regexp.MustCompile(""), 1); err == nil {
		t.Error("a scenario that does not exist was accepted")
	}
}

func TestNothingJudgedIsNoPass(t *testing.T) {
	if got := selftest.Verdict(); got != checks.Inconclusive {
		t.Errorf("got %s", got)
	}
}
