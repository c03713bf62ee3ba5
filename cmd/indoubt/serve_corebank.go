package main

import (
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/fixtures/corebank"
)

func serveCorebankCommand() *cobra.Command {
	var listen, ref string
	cmd := &cobra.Command{
		Use:   "corebank",
		Short: "Serve the core banking fixture",
		Long: `Serve the core banking fixture, in the format of the target's core. It opens an account with
10^14 minor units on first use, keeps its ledger in memory, and counts calls at GET /_stats.`,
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
			bank := corebank.New(corebank.Config{Format: relay.Relay.Core, Dedupes: relay.Relay.Dedupes})
			if err := bank.Serve(cmd.Context(), listener); err != nil {
				return exitError{exitInconclusive, err}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8080", "the address to listen on")
	registerTarget(cmd, &ref)
	return cmd
}
