package main

import (
	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/relay/daemon"
)

func serveRelayCommand() *cobra.Command {
	var flags daemon.Flags
	cmd := &cobra.Command{
		Use:   "relay",
		Short: "Run the payment hub",
		Long: `Run the payment hub until it is interrupted. It writes its log to standard error as JSON lines.
A flag outranks the same setting in --config.`,
		Example: `  indoubt serve relay --listen 127.0.0.1:7070 --core http://127.0.0.1:8080 --state hub-state
  indoubt serve relay --config examples/hub/hub.yaml --state hub-state
  indoubt serve relay --core https://core.example --journal postgres://hub@db.example/hub`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return daemon.Run(cmd.Context(), flags, cmd.ErrOrStderr())
		},
	}
	f := cmd.Flags()
	f.StringVar(&flags.Listen, "listen", "", "`address` that channels connect to (default 127.0.0.1:7070)")
	f.StringVar(&flags.Core, "core", "", "`URL` of core banking")
	f.StringVar(&flags.State, "state", "", "`folder` for the journal")
	f.StringVar(&flags.Journal, "journal", "", "PostgreSQL `URL` of a journal that hubs share, in place of --state")
	f.StringVar(&flags.Config, "config", "", "configuration `file`")
	f.StringVar(&flags.Admin, "admin", "", "`address` for /healthz, /metrics and /in-doubt (default none)")
	f.DurationVar(&flags.Timeouts.Connect, "connect-timeout", 0, "time to connect to a target (default 1s)")
	f.DurationVar(&flags.Timeouts.Read, "read-timeout", 0, "time for a target's whole reply (default 2s)")
	f.DurationVar(&flags.Timeouts.Budget, "budget", 0, "time within which every request is answered (default connect + read + 500ms)")
	f.DurationVar(&flags.Timeouts.Channel, "channel-timeout", 0, "how long channels wait; the hub refuses a budget that is not shorter")
	return cmd
}
