// Package specs runs scenarios as Ginkgo specs, and has Gomega matchers for what they recorded.
// indoubt's own release gate is built on it, and so can a user's be.
package specs

import (
	"context"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/simulate"
)

// Suite is the specs of one target. Ginkgo runs specs one after another, so the suite plays all
// the selected scenarios side by side when the first of them is reached, and the specs assert on
// the results.
type Suite struct {
	Target *target.Target
	// Out, if set, is the folder that gets the report, as from indoubt run.
	Out string
	// Seed and Jobs are those of indoubt run.
	Seed   uint64
	Jobs   int
	Ingest scenarios.IngestOptions
	// Simulated plays the scenarios in virtual time, as --sim does.
	Simulated bool

	all      []scenarios.Scenario
	selected []string
	played   bool
	record   reports.Record
	report   reports.Report
	err      error
}

// Hold adds a spec for each scenario, which holds the target to its expectations and to every check.
func (s *Suite) Hold(all ...scenarios.Scenario) {
	for _, scenario := range all {
		s.It(scenario, func(r Result) {
			for _, matcher := range r.expected() {
				gomega.Expect(r).To(matcher)
			}
			if scenario.SystemKind() == history.KindIngest && len(r.Waived) == 0 {
				gomega.Expect(r).To(Reconcile())
			}
			gomega.Expect(r).To(Pass())
		})
	}
}

// It adds a spec that plays a scenario and hands the result to assert. The spec has the scenario's
// name and labels. It is skipped if the scenario does not apply, and fails if it is inconclusive.
func (s *Suite) It(scenario scenarios.Scenario, assert func(Result)) {
	if err := scenario.Validate(); err != nil {
		ginkgo.Fail(scenario.Name+": "+err.Error(), 1)
	}
	// Ginkgo builds its tree for the preview and again for the run, so every scenario comes twice.
	if i := slices.IndexFunc(s.all, func(other scenarios.Scenario) bool { return other.Name == scenario.Name }); i < 0 {
		s.all = append(s.all, scenario)
	} else if !reflect.DeepEqual(s.all[i], scenario) {
		ginkgo.Fail("two scenarios of one suite are named "+scenario.Name, 1)
	}
	labels := ginkgo.Label(s.label(), scenarioLabel(scenario.Name), string(scenario.SystemKind()))
	for _, label := range scenario.Labels {
		labels = append(labels, plainLabel(label))
	}
	// Serial keeps a suite in one process under ginkgo -p, where each would play every scenario.
	ginkgo.It(scenario.Name, labels, ginkgo.Serial, ginkgo.Offset(1), func(ctx ginkgo.SpecContext) {
		result := s.result(ctx, scenario)
		switch result.Verdict {
		case checks.Skipped:
			ginkgo.Skip(result.Reason)
		case checks.Pass, checks.Fail:
			assert(result)
		default:
			ginkgo.Fail("inconclusive: " + result.Reason + "\n" + s.record.Run.Incomplete)
		}
	})
}

// Run takes the place of ginkgo.RunSpecs, and runs every spec of the test binary. It plays only
// the scenarios that Ginkgo's focus and label filters select.
func Run(t *testing.T, description string, suites ...*Suite) {
	t.Helper()
	gomega.RegisterFailHandler(ginkgo.Fail)
	preview := ginkgo.PreviewSpecs(description)
	for _, s := range suites {
		for _, spec := range preview.SpecReports.WithState(types.SpecStatePassed) {
			if slices.Contains(spec.Labels(), s.label()) {
				s.selected = append(s.selected, spec.Labels()...)
			}
		}
	}
	ginkgo.RunSpecs(t, description)
	for _, s := range suites {
		// Ginkgo passes a suite whose specs were all skipped. A gate must not.
		if s.played && s.report.Verdict == checks.Inconclusive {
			t.Errorf("%s is inconclusive: %s", s.Target.Info.Name, s.report.Reason)
		}
	}
}

func (s *Suite) result(ctx context.Context, scenario scenarios.Scenario) Result {
	if !s.played {
		s.played, s.err = true, s.play(ctx)
	}
	gomega.Expect(s.err).NotTo(gomega.HaveOccurred())
	i := slices.IndexFunc(s.report.Scenarios, func(r reports.Scenario) bool { return r.Name == scenario.Name })
	if i < 0 {
		ginkgo.Fail("the scenario was not played: pass its suite to specs.Run, in place of calling RunSpecs")
	}
	result := Result{Scenario: s.report.Scenarios[i]}
	if runs := result.Histories; len(runs) > 0 {
		result.History = s.record.Histories[runs[len(runs)-1]]
	}
	return result
}

func (s *Suite) play(ctx context.Context) error {
	if s.Out != "" {
		if err := reports.Prepare(s.Out); err != nil {
			return err
		}
	}
	var chosen []scenarios.Scenario
	var unselected []string
	for _, scenario := range s.all {
		if slices.Contains(s.selected, scenarioLabel(scenario.Name)) {
			chosen = append(chosen, scenario)
		} else {
			unselected = append(unselected, scenario.Name)
		}
	}
	plan, err := scenarios.NewPlan(s.Target.Info, chosen, scenarios.Selection{Seed: s.Seed})
	if err != nil {
		return err
	}
	plan.Run.Command, plan.Run.Unselected = "ginkgo", unselected
	stage, runner := scenarios.Stage{Target: s.Target, Ingest: s.Ingest}, scenarios.Runner{Jobs: s.Jobs}
	if plan.Run.Simulated = s.Simulated; s.Simulated {
		if runner.Player, err = simulate.New(stage); err != nil {
			return err
		}
	}
	s.record = plan.Perform(ctx, stage, runner)
	if s.Out == "" {
		s.report = reports.Build(s.record)
		return nil
	}
	s.report, err = reports.Write(s.Out, s.record, reports.Options{})
	return err
}

func (s *Suite) label() string { return "target:" + plainLabel(s.Target.Info.Name) }

func scenarioLabel(name string) string { return "scenario:" + plainLabel(name) }

var labelOperators = regexp.MustCompile(`[&|!,()/:\s]`)

// plainLabel replaces the characters that Ginkgo's filter language gives a meaning.
func plainLabel(text string) string { return labelOperators.ReplaceAllString(text, "_") }
