package main

import "github.com/spf13/cobra"

func exploreCommand() *cobra.Command { return &cobra.Command{Use: "explore", Hidden: true} }
