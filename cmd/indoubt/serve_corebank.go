package main

import (
	"fmt"
	"log/slog"
	"net"

	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/relay/logqueue"
)

func serveCorebankCommand() *cobra.Command {
	var listen, ref string
	var quiet bool
	cmd := &cobra.Command{
		Use:   "corebank",
		Short: "Serve the core banking fixture",
		Long: `Serve the core banking fixture, in the format of the target's core. It opens an account with
10^14 minor units on first use, keeps its ledger in memory, and counts calls at GET /_stats.
It logs each request and posting as a JSON line on standard error, for indoubt incident.`,
		Example: "  indoubt serve corebank --listen 127.0.0.1:8080",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			relay, err := resolveRelay(ref)
			if err != nil {
				return err
			}
			listener, err := net.Listen("tcp", listen)
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.ErrOrStderr(), "core banking listens on", listener.Addr())
			config := corebank.Config{Format: relay.Relay.Core, Dedupes: relay.Relay.Dedupes}
			if !quiet {
				lines := logqueue.New(cmd.ErrOrStderr())
				defer lines.Close()
				config.Log = slog.New(slog.NewJSONHandler(lines, nil))
			}
			bank := corebank.New(config)
			if err := bank.Serve(cmd.Context(), listener); err != nil {
				return exitError{exitInconclusive, err}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8080", "the address to listen on")
	cmd.Flags().BoolVar(&quiet, "quiet", false, "log no requests or postings")
	registerTarget(cmd, &ref)
	return cmd
}
