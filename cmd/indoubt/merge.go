package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/attest"
)

func mergeCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "merge DIR...",
		Short: "Join the reports of a run's shards into one",
		Long: `Merge verifies each shard's report, and judges their histories together as one run.

Exit status: 0 pass; 1 violation; 2 a shard does not verify or belongs to another run;
3 inconclusive, as when a shard is missing.`,
		Example: `  indoubt run --shard 1/2 --seed 7 --out shard-1
  indoubt run --shard 2/2 --seed 7 --out shard-2
  indoubt merge shard-1 shard-2 --out indoubt-report`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, dirs []string) (err error) {
			// This comes first, so that a bad key leaves no earlier report behind.
			if err := reports.PrepareMerge(dirs, out); err != nil {
				return err
			}
			var opts reports.MergeOptions
			if opts.Trust, err = keyFlag(cmd, "key", attest.LoadPublic); err != nil {
				return err
			}
			if opts.Sign, err = keyFlag(cmd, "sign", attest.LoadPrivate); err != nil {
				return err
			}
			report, err := reports.Merge(dirs, out, opts)
			if err != nil {
				return err
			}
			report.Print(cmd.OutOrStdout())
			fmt.Fprintln(cmd.OutOrStdout(), "The report is in", out)
			return exitFor(report.Verdict, nil)
		},
	}
	cmd.Flags().StringVar(&out, "out", "indoubt-report", "the `DIR` for the merged report")
	cmd.Flags().String("sign", "", "sign the merged report with this `PRIVATE_PEM`")
	cmd.Flags().String("key", "", "accept only shards signed with this `PUBLIC_PEM`")
	return cmd
}
