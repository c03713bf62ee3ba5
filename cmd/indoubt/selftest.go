package main

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/fixtures/builtin"
	"github.com/indoubt/indoubt/fixtures/defects"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/selftest"
)

type selftestFlags struct {
	kind, only string
	jobs       int
	seed       uint64
	ingest     scenarios.IngestOptions
}

func selftestCommand() *cobra.Command {
	var f selftestFlags
	cmd := &cobra.Command{
		Use:   "selftest",
		Short: "Show that the harness catches every known defect, and passes correct systems",
		Long: `Run the built-in systems against the catalogue, and each defect against the scenarios that should
expose it. Exit status 1 if a defect escapes, a check has no defect, or a built-in system fails.`,
		Example: `  indoubt selftest
  indoubt selftest --kind relay
  indoubt selftest --only 'resend|retry'`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.kind, "kind", "", "relay or ingest (default: both)")
	flags.StringVar(&f.only, "only", "", "run only the systems whose --target names match this regular expression")
	flags.IntVar(&f.jobs, "jobs", 0, "how many scenarios run at once (default: as many as the machine allows)")
	flags.Uint64Var(&f.seed, "seed", 1, "the seed for keys and for a storm's faults")
	registerIngest(cmd, &f.ingest)
	return cmd
}

func (f *selftestFlags) run(cmd *cobra.Command, _ []string) error {
	suites, err := f.suites()
	if err != nil {
		return err
	}
	var results []selftest.Result
	var trouble error
	for _, suite := range suites {
		result, err := suite.Run(cmd.Context(), scenarios.Stage{Ingest: f.ingest}, f.jobs)
		if trouble = err; err != nil {
			break
		}
		result.Print(cmd.OutOrStdout())
		results = append(results, result)
	}
	verdict := selftest.Verdict(results...)
	if trouble != nil && verdict != checks.Fail {
		verdict = checks.Inconclusive
	}
	fmt.Fprintln(cmd.OutOrStdout(), "selftest:", verdict)
	return exitFor(verdict, trouble)
}

func (f *selftestFlags) suites() (suites []selftest.Suite, err error) {
	only, err := regexp.Compile(f.only)
	if err != nil {
		return nil, fmt.Errorf("--only: %w", err)
	}
	if f.jobs < 0 {
		return nil, errors.New("--jobs counts from 1")
	}
	for _, correct := range builtin.All() {
		if f.kind != "" && f.kind != string(correct.Info.Kind) {
			continue
		}
		suite, err := selftest.New(correct, defects.All(), only, f.seed)
		if err != nil {
			return nil, err
		}
		if !suite.Empty() {
			suites = append(suites, suite)
		}
	}
	if len(suites) == 0 {
		return nil, errors.New("--kind (relay or ingest) and --only select no system")
	}
	return suites, nil
}
