package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/fixtures/builtin"
	"github.com/indoubt/indoubt/fixtures/defects"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/simulate"
)

// stageFlags choose the target and what it runs against.
type stageFlags struct {
	target string
	ingest scenarios.IngestOptions
	jobs   int
	sim    bool
}

func (f *stageFlags) register(cmd *cobra.Command) {
	registerTarget(cmd, &f.target)
	registerIngest(cmd, &f.ingest)
}

// registerPace adds the flags of a command that runs many scenarios.
func (f *stageFlags) registerPace(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.jobs, "jobs", 0, "how many scenarios run at once (default: as many as the target and the machine allow)")
	cmd.Flags().BoolVar(&f.sim, "sim", false, "run in virtual time (the built-in hub and its defects)")
}

// runner plays on real sockets or, under --sim, in virtual time.
func (f *stageFlags) runner(stage scenarios.Stage) (scenarios.Runner, error) {
	runner := scenarios.Runner{Jobs: f.jobs}
	if f.jobs < 0 {
		return runner, errors.New("--jobs counts from 1")
	}
	if f.sim {
		player, err := simulate.New(stage)
		if err != nil {
			return runner, fmt.Errorf("--sim: %w", err)
		}
		runner.Player = player
	}
	return runner, nil
}

func registerTarget(cmd *cobra.Command, ref *string) {
	cmd.Flags().StringVar(ref, "target", builtin.DefaultRef, "a target file, builtin:relay, builtin:ingest or defect:NAME")
	_ = cmd.RegisterFlagCompletionFunc("target", completeTarget) // fails only for a flag that does not exist
}

// completeTarget offers the built-in names. Where none matches, the shell offers files.
func completeTarget(_ *cobra.Command, _ []string, typed string) (refs []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, t := range builtin.All() {
		refs = append(refs, t.Info.Ref)
	}
	for _, d := range defects.All() {
		refs = append(refs, cobra.CompletionWithDesc(defects.Prefix+d.Name, d.About))
	}
	return slices.DeleteFunc(refs, func(ref string) bool { return typed == "" || !strings.HasPrefix(ref, typed) }), cobra.ShellCompDirectiveDefault
}

func (f *stageFlags) stage() (scenarios.Stage, error) {
	if err := f.ingest.Config.Validate(); err != nil {
		return scenarios.Stage{}, err
	}
	t, err := builtin.Resolve(f.target)
	return scenarios.Stage{Target: t, Ingest: f.ingest}, err
}

// shardFlag is --shard I/N.
type shardFlag struct{ *history.Shard }

func (shardFlag) Type() string { return "I/N" }

func (f shardFlag) String() string {
	if f.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", f.Index, f.Count)
}

func (f shardFlag) Set(text string) error {
	i, n, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(i)
	count, countErr := strconv.Atoi(n)
	if indexErr != nil || countErr != nil || index < 1 || index > count || count > scenarios.MaxTakes {
		return errors.New("it takes I/N with I from 1 to N, such as 2/4")
	}
	*f.Shard = history.Shard{Index: index, Count: count}
	return nil
}

// resolveRelay serves the commands that take only formats from a target, and start nothing.
func resolveRelay(ref string) (*target.Target, error) {
	t, err := builtin.Resolve(ref)
	if err == nil && t.Info.Kind != history.KindRelay {
		err = fmt.Errorf("--target: %s is not a relay", ref)
	}
	return t, err
}
