package main

import (
	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/scenarios"
)

func registerIngest(*cobra.Command, *scenarios.IngestOptions) {}
