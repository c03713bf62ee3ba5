// Package examples_test runs the indoubt binary as a user would, on the examples in this folder.
package examples_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/indoubt/indoubt/fixtures/tether"
)

// The exit statuses of indoubt.
const (
	exitPass = iota
	exitViolation
	exitUsage
	exitInconclusive
)

// patience ends a command that hangs. No test waits for it.
const patience = 8 * time.Minute

var (
	binDir *tether.Dir
	build  = sync.OnceValues(func() (string, error) {
		path := filepath.Join(binDir.Path, "indoubt")
		cmd := exec.Command("go", "build", "-o", path, "../cmd/indoubt")
		cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0")
		if output, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("building indoubt: %w\n%s", err, output)
		}
		return path, nil
	})
)

func TestMain(m *testing.M) {
	var err error
	if binDir, err = tether.TempDir("bin-"); err != nil {
		panic(err)
	}
	defer binDir.Remove()
	m.Run()
}

// binary returns the path of a static indoubt, which is built once. INDOUBT_BINARY names one to use
// in its place.
func binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("INDOUBT_BINARY"); path != "" {
		return path
	}
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// invocation is one run of the binary.
type invocation struct {
	*exec.Cmd
	t testing.TB
	// tmp is its TMPDIR, and out the --out of a run.
	tmp, out string
	// output is what it printed, on both streams. It is complete after wait.
	output bytes.Buffer
}

// command prepares indoubt with some arguments. The test may change its Env or Dir before start.
func command(t testing.TB, args ...string) *invocation {
	t.Helper()
	path := binary(t)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	run := &invocation{Cmd: exec.CommandContext(ctx, path, args...), t: t, tmp: t.TempDir()}
	// A target that changes its user must be able to reach its STATE_DIR.
	if err := errors.Join(os.Chmod(run.tmp, 0o755), os.Chmod(filepath.Dir(run.tmp), 0o755)); err != nil {
		t.Fatal(err)
	}
	run.Env = append(os.Environ(), "TMPDIR="+run.tmp)
	run.Stdout, run.Stderr = &run.output, &run.output
	run.Cancel = func() error { return run.Process.Signal(syscall.SIGTERM) }
	run.WaitDelay = 30 * time.Second
	return run
}

// runCommand prepares `indoubt run` on a target, with a report folder of its own.
func runCommand(t testing.TB, target string, args ...string) *invocation {
	t.Helper()
	out := filepath.Join(t.TempDir(), "report")
	run := command(t, append([]string{"run", "--target", target, "--out", out}, args...)...)
	run.out = out
	return run
}

func (run *invocation) start() *invocation {
	run.t.Helper()
	if err := run.Start(); err != nil {
		run.t.Fatal(err)
	}
	run.t.Cleanup(func() { _ = run.Wait() }) // for a test that ends early
	return run
}

// wait returns the exit status, which is -1 after a fatal signal.
func (run *invocation) wait() int {
	run.t.Helper()
	if err := run.Wait(); run.ProcessState == nil {
		run.t.Fatal(err)
	}
	return run.ProcessState.ExitCode()
}

// exits runs the command if it has not started, and requires a status and an empty TMPDIR.
func (run *invocation) exits(want int) *invocation {
	run.t.Helper()
	if run.Process == nil {
		run.start()
	}
	if got := run.wait(); got != want {
		run.t.Fatalf("%v: exit status %d, want %d\n%s", run.Args[1:], got, want, &run.output)
	}
	if left := run.leftovers(); len(left) > 0 {
		run.t.Errorf("%v left %v in its temporary folder", run.Args[1:], left)
	}
	return run
}

func (run *invocation) leftovers() []string {
	left, _ := filepath.Glob(filepath.Join(run.tmp, "indoubt*")) // the pattern is valid
	return left
}

// says requires each text in the output.
func (run *invocation) says(texts ...string) *invocation {
	run.t.Helper()
	for _, text := range texts {
		if !bytes.Contains(run.output.Bytes(), []byte(text)) {
			run.t.Errorf("%v does not say %q:\n%s", run.Args[1:], text, &run.output)
		}
	}
	return run
}

// report is the part of report.json that users' scripts are promised.
type report struct {
	Verdict   string
	Schedules int
	Scenarios []struct {
		Name, Verdict string
		Seconds       float64
		Violations    []struct{ Check, Message string }
	}
}

func (run *invocation) report() report {
	run.t.Helper()
	var r report
	if err := json.Unmarshal([]byte(readFile(run.t, filepath.Join(run.out, "report.json"))), &r); err != nil {
		run.t.Fatal(err)
	}
	return r
}

// with returns the names of the scenarios that have a verdict.
func (r report) with(verdict string) (names []string) {
	for _, s := range r.Scenarios {
		if s.Verdict == verdict {
			names = append(names, s.Name)
		}
	}
	return names
}

// broken returns the checks that were violated, sorted.
func (r report) broken() (checks []string) {
	for _, s := range r.Scenarios {
		for _, v := range s.Violations {
			checks = append(checks, v.Check)
		}
	}
	slices.Sort(checks)
	return slices.Compact(checks)
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// writeFile makes a file in a folder, and returns its path.
func writeFile(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// copyOf returns a copy of an example's folder, for a test to build in or to change.
func copyOf(t testing.TB, example string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(example)); err != nil {
		t.Fatal(err)
	}
	return dir
}
