package main

import "github.com/spf13/cobra"

func serveRelayCommand() *cobra.Command { return &cobra.Command{Use: "relay", Hidden: true} }
