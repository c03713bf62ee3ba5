package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/scenarios"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version and commit",
		Example: "  indoubt version",
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintln(cmd.OutOrStdout(), "indoubt", version())
		},
	}
}

func version() string {
	return fmt.Sprintf("%s, %s %s/%s", scenarios.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
