package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/reports/terminal"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/catalog"
)

type runFlags struct {
	stage     stageFlags
	report    reportFlags
	selection scenarios.Selection
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [SCENARIO_FILE|DIR...]",
		Short: "Run scenarios against a target, and write a report",
		Long:  "Run scenarios against a target, and write a report. Without files, it runs the catalogue for the target's kind.",
		Example: `  indoubt run
  indoubt run --target hub.yaml --only '^reply-lost'
  indoubt run incidents/ --target hub.yaml --repeat 20`,
		RunE: f.run,
	}
	f.stage.register(cmd)
	f.stage.registerPace(cmd)
	f.report.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.selection.Only, "only", "", "run only the scenarios whose names match this regular expression")
	flags.IntVar(&f.selection.Repeat, "repeat", 1, "run each scenario this often, with seeds that count up")
	flags.Uint64Var(&f.selection.Seed, "seed", 1, "the seed for keys and for a storm's faults")
	flags.Var(shardFlag{&f.selection.Shard}, "shard", "run only part I of N, for indoubt merge")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, files []string) error {
	if err := f.report.prepare(cmd, files...); err != nil {
		return err
	}
	if f.selection.Repeat < 1 {
		return errors.New("--repeat counts from 1")
	}
	stage, err := f.stage.stage()
	if err != nil {
		return err
	}
	all, err := catalog.Or(stage.Target.Info.Kind, files)
	if err != nil {
		return err
	}
	plan, err := scenarios.NewPlan(stage.Target.Info, all, f.selection)
	if err != nil {
		return err
	}
	plan.Run.Command, plan.Run.Files, plan.Run.Simulated = "run", files, f.stage.sim
	runner, err := f.stage.runner(stage)
	if err != nil {
		return err
	}
	progress := terminal.NewProgress(cmd.OutOrStdout(), len(plan.Takes))
	runner.Watcher = progress
	record := plan.Perform(cmd.Context(), stage, runner)
	progress.Close()
	return f.report.conclude(cmd, record)
}
