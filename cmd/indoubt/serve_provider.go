package main

import "github.com/spf13/cobra"

func serveProviderCommand() *cobra.Command { return &cobra.Command{Use: "provider", Hidden: true} }
