package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/plain"
)

func checkCommand() *cobra.Command {
	var flags stageFlags
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Send one healthy transfer or sync, and show it at every hop",
		Long: `Start the target, send it one transfer or sync without any fault, and show each message as
the target file reads it. A mismatch is named by its field and byte offset.

Exit status: 0 wired up, 1 a violation even without faults, 2 bad file, 3 not wired up.`,
		Example: "  indoubt check --target hub.yaml",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return check(cmd, flags) },
	}
	flags.register(cmd)
	return cmd
}

func check(cmd *cobra.Command, flags stageFlags) error {
	stage, err := flags.stage()
	if err != nil {
		return err
	}
	_, release, err := stage.Open(cmd.Context())
	if err != nil {
		return exitError{exitInconclusive, err}
	}
	defer release()
	out, trial := cmd.OutOrStdout(), stage.Preflight(cmd.Context())
	trial.Print(out)
	if trial.Err != nil {
		return exitError{exitInconclusive, trial.Err}
	}
	violations := checks.Judge(trial.History).Violations
	for _, v := range violations {
		fmt.Fprintf(out, "%s: %s\n", v.Check, plain.Line(v.Message))
	}
	if len(violations) > 0 {
		return exitError{exitViolation, nil}
	}
	fmt.Fprintf(out, "%s is wired up. Only indoubt run shows what it does under faults.\n", plain.Line(stage.Target.Info.Name))
	return nil
}
