package main

import "github.com/spf13/cobra"

func serveIngestCommand() *cobra.Command { return &cobra.Command{Use: "ingest", Hidden: true} }
