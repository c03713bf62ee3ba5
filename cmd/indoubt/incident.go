package main

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/scenarios/incident"
	"github.com/indoubt/indoubt/scenarios/incident/dossier"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

type incidentFlags struct {
	out, mapFile, target string
	most                 int
	options              incident.Options
}

func incidentCommand() *cobra.Command {
	var f incidentFlags
	cmd := &cobra.Command{
		Use:   "incident LOG... --out DIR",
		Short: "Find double transfers in logs, and write scenarios that repeat them",
		Long: `Find double transfers and false answers in the logs of a channel, a relay and core banking.
Each gets a timeline page and a scenario for indoubt run.

Without --map, a log is CSV or JSON Lines with the columns time, event, key, from, to, amount and
code, the log of indoubt's hub or core banking, or a run's history.jsonl.

Exit status: 0 no incident, 1 an incident, 2 a bad command line or file, 3 the logs are too thin to tell.`,
		Example: `  indoubt incident channel.csv hub.jsonl core.jsonl --out incidents
  indoubt incident logs/*.log --map logs.yaml --target hub.yaml --out incidents`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "the folder for the pages and scenarios (required)")
	flags.StringVar(&f.mapFile, "map", "", "a file that says how to read the logs")
	flags.StringVar(&f.target, "target", "", "the relay's target file, for what it promises; nothing is started")
	flags.DurationVar(&f.options.Window, "window", incident.DefaultWindow, "how soon an equal payment must follow to count as sent again")
	flags.IntVar(&f.most, "most", dossier.DefaultMost, "how many findings get a page and a scenario")
	flags.BoolVar(&f.options.KeepIdentifiers, "keep-identifiers", false, "show accounts, keys, memos and unmatched lines as they were logged")
	return cmd
}

func (f *incidentFlags) run(cmd *cobra.Command, files []string) error {
	if f.out == "" {
		return errors.New("--out is required: it names the folder for the pages and scenarios")
	}
	folder, err := dossier.Open(f.out)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }() // it only unlocks
	if f.most < 0 || f.options.Window <= 0 {
		return errors.New("--most counts from 0, and --window is above zero")
	}
	var dialects logs.Map
	if f.mapFile != "" {
		if dialects, err = logs.LoadMap(f.mapFile); err != nil {
			return err
		}
	}
	if f.target != "" {
		if f.options.Target, err = resolveRelay(f.target); err != nil {
			return err
		}
	}
	debug.SetGCPercent(40) // most of the heap is records without pointers, so collecting sooner costs little
	set, err := logs.Read(cmd.Context(), files, dialects)
	if err != nil {
		return err
	}
	written, err := folder.Write(incident.Find(set, f.options), f.most)
	written.Print(cmd.OutOrStdout())
	if err != nil {
		err = fmt.Errorf("the files named above were not all written: %w", err)
	}
	return exitFor(written.Verdict(), err)
}
