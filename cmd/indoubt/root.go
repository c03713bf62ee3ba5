package main

import "github.com/spf13/cobra"

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "indoubt",
		Short: "Find double transfers before a release does",
		Long: `indoubt starts a payment relay or an ingestion pipeline, breaks its network at chosen
moments, and compares what it said with what it did.

Exit status: 0 pass, 1 violation, 2 bad command line or file, 3 inconclusive.`,
		Example: `  indoubt run                        the catalogue, on the built-in hub
  indoubt init hub.yaml              a target file for your own relay
  indoubt run --target hub.yaml      the catalogue, on your relay`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	serve := &cobra.Command{
		Use:     "serve",
		Short:   "Run the hub, the pipeline or a fixture as a server",
		Example: "  indoubt serve corebank --listen 127.0.0.1:8080",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	serve.AddCommand(serveRelayCommand(), serveCorebankCommand(), serveIngestCommand(), serveProviderCommand())
	root.AddCommand(runCommand(), listCommand(), sendCommand(), versionCommand(), serve, initCommand(), checkCommand(), verifyCommand(), mergeCommand(),
		incidentCommand(), exploreCommand(), selftestCommand())
	return root
}
