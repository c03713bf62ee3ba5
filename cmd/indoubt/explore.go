package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/terminal"
	"github.com/indoubt/indoubt/scenarios/explore"
)

type exploreFlags struct {
	stage   stageFlags
	report  reportFlags
	options explore.Options
}

func exploreCommand() *cobra.Command {
	var f exploreFlags
	cmd := &cobra.Command{
		Use:   "explore",
		Short: "Search for failures beyond the catalogue, and shrink them",
		Long: `Try every single fault at every protocol point that the target passes, then every pair, then
random schedules, until the budget ends. Each finding is shrunk and written to findings/ in the
report's folder, as a scenario file for indoubt run.`,
		Example: `  indoubt explore --target hub.yaml --budget 2m
  indoubt explore --target defect:pooled-resend --sim --budget 2s`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	f.stage.register(cmd)
	f.stage.registerPace(cmd)
	f.report.register(cmd)
	flags := cmd.Flags()
	flags.Uint64Var(&f.options.Seed, "seed", 1, "the seed for keys and for the random schedules")
	flags.DurationVar(&f.options.Budget, "budget", 30*time.Second, "how long to start new schedules; shrinking comes on top")
	flags.IntVar(&f.options.Schedules, "schedules", 0, "also stop after this many schedules")
	flags.BoolVar(&f.options.First, "first", false, "stop at the first finding")
	flags.Var(shardFlag{&f.options.Shard}, "shard", "search only part I of N")
	return cmd
}

func (f *exploreFlags) run(cmd *cobra.Command, _ []string) error {
	if err := f.report.prepare(cmd); err != nil {
		return err
	}
	if f.options.Budget <= 0 || f.options.Schedules < 0 {
		return errors.New("--budget and --schedules must be above zero")
	}
	stage, err := f.stage.stage()
	if err != nil {
		return err
	}
	f.options.Place = func(name string) string { return reports.FindingPath(f.report.out, name) }
	runner, err := f.stage.runner(stage)
	if err != nil {
		return err
	}
	progress := terminal.NewSearch(cmd.OutOrStdout())
	f.options.Progress = progress.Update
	result := explore.Explore(cmd.Context(), stage, runner, f.options)
	progress.Close(result.Record.Run)
	for _, finding := range result.Findings {
		progress.Finding(finding.Scenario.File, len(finding.Scenario.Steps), finding.Reproduced, explore.Trials)
	}
	f.report.options.Findings = result.Files()
	return f.report.conclude(cmd, result.Record)
}
