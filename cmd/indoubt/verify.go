package main

import (
	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/attest"
)

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify DIR",
		Short: "Judge a saved run again, and check that its report says the same",
		Long: `Verify judges DIR/history.jsonl again and holds every file of the report to the result.
With --key it also checks who signed the report.

Exit status: 0 the report holds, whatever the run's own verdict; 1 it does not; 2 bad command line.`,
		Example: `  indoubt verify indoubt-report
  indoubt verify indoubt-report --key release.pub.pem`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			key, err := keyFlag(cmd, "key", attest.LoadPublic)
			if err != nil {
				return err
			}
			result, err := reports.Verify(args[0], key)
			if err != nil {
				return err
			}
			result.Print(cmd.OutOrStdout())
			if len(result.Problems) > 0 {
				return exitError{status: exitViolation}
			}
			return nil
		},
	}
	cmd.Flags().String("key", "", "the signer's `PUBLIC_PEM`, from a source that you trust")
	return cmd
}

// keyFlag loads the key that a flag names. A flag that is given empty, as by an unset variable in a
// script, is an error rather than no key.
func keyFlag(cmd *cobra.Command, name string, load func(path string) (*attest.Key, error)) (*attest.Key, error) {
	if flag := cmd.Flag(name); flag.Changed {
		return load(flag.Value.String())
	}
	return nil, nil
}
