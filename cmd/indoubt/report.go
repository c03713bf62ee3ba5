package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/attest"
	"github.com/indoubt/indoubt/reports/terminal"
)

// reportFlags say where a report goes and who signs it.
type reportFlags struct {
	out     string
	options reports.Options
}

func (f *reportFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.out, "out", "indoubt-report", "the folder for the report")
	cmd.Flags().String("sign", "", "sign the report with this private key, in PEM")
}

// prepare comes before all else, so that a run that cannot start leaves no earlier report behind.
func (f *reportFlags) prepare(cmd *cobra.Command, inputs ...string) (err error) {
	if err = reports.Prepare(f.out, inputs...); err == nil {
		f.options.Key, err = keyFlag(cmd, "sign", attest.LoadPrivate)
	}
	return err
}

// conclude writes and shows the report, and turns its verdict into the exit status.
func (f *reportFlags) conclude(cmd *cobra.Command, record reports.Record) error {
	report, err := reports.Write(f.out, record, f.options)
	terminal.Summary(cmd.OutOrStdout(), report)
	if err == nil {
		fmt.Fprintln(cmd.OutOrStdout(), "report:", filepath.Join(f.out, "report.html"))
	} else {
		err = fmt.Errorf("the report and any findings were not written: %w", err)
	}
	return exitFor(report.Verdict, err)
}
