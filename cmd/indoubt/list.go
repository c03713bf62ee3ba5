package main

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/fixtures/builtin"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/catalog"
)

func listCommand() *cobra.Command {
	var ref string
	var selection scenarios.Selection
	var source bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the catalogue for a target's kind",
		Example: `  indoubt list
  indoubt list --target builtin:ingest
  indoubt list --only '^late-commit$' --yaml > mine.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			target, err := builtin.Resolve(ref)
			if err != nil {
				return err
			}
			all, err := catalog.Of(target.Info.Kind)
			if err != nil {
				return err
			}
			plan, err := scenarios.NewPlan(target.Info, all, selection)
			if err == nil && len(plan.Takes) == 0 {
				err = fmt.Errorf("no scenario's name matches %q", selection.Only)
			}
			if err != nil {
				return err
			}
			if source {
				return printSources(cmd, plan)
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, take := range plan.Takes {
				about := take.Scenario.About
				if features := take.Scenario.Features(); len(features) > 0 {
					about += fmt.Sprintf(" Needs %s.", features)
				}
				fmt.Fprintf(table, "%s\t%s\n", take.Scenario.Name, about)
			}
			return table.Flush()
		},
	}
	registerTarget(cmd, &ref)
	cmd.Flags().StringVar(&selection.Only, "only", "", "list only the scenarios whose names match this regular expression")
	cmd.Flags().BoolVar(&source, "yaml", false, "print each scenario's file, as a start for your own")
	return cmd
}

func printSources(cmd *cobra.Command, plan scenarios.Plan) error {
	for i, take := range plan.Takes {
		file, err := catalog.Source(take.Scenario.SystemKind(), take.Scenario.Name)
		if err != nil {
			return err
		}
		if i > 0 {
			fmt.Fprintln(cmd.OutOrStdout(), "---")
		}
		fmt.Fprint(cmd.OutOrStdout(), string(file))
	}
	return nil
}
