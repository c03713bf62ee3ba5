package examples_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/indoubt/indoubt/fixtures/needs"
)

// endless is a scenario that lasts until it is interrupted.
const endless = "name: endless\nsteps:\n  - send: {as: rent}\n  - wait: 5m\n"

// stubborn runs the Python relay as a child, ignores polite signals, and notes both process ids.
const stubborn = `trap '' INT TERM HUP
python3 -S relay.py "$@" &
touch pid.$$ pid.$!
wait`

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

func TestNothingOutlivesASignal(t *testing.T) {
	t.Parallel()
	needs.Tool(t, "python3")
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			dir := copyOf(t, "python-relay")
			writeFile(t, dir, "run.sh", stubborn)
			file := writeFile(t, dir, "target.yaml", strings.Replace(readFile(t, pythonRelay), "python3, -S, relay.py", "sh, run.sh", 1))
			run := runCommand(t, file, writeFile(t, dir, "endless.yaml", endless), "--repeat", "3", "--jobs", "3").start()
			var marks []string
			eventually(t, "the preflight's target and three more have started", func() bool {
				marks, _ = filepath.Glob(filepath.Join(dir, "pid.*"))
				return len(marks) == 2*4
			})
			if len(run.leftovers()) == 0 || !slices.ContainsFunc(marks, markedRuns) {
				t.Fatal("there is nothing to clean up")
			}
			signalRun(t, run, signal)
			eventually(t, "no process and no folder is left", func() bool {
				return !slices.ContainsFunc(marks, markedRuns) && len(run.leftovers()) == 0
			})
		})
	}
}

// signalRun ends a run. Unless it is killed, it must write a report that is no pass.
func signalRun(t *testing.T, run *invocation, signal os.Signal) {
	t.Helper()
	if err := run.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	if signal == syscall.SIGKILL {
		run.wait()
	} else if verdict := run.exits(exitInconclusive).says("interrupted").report().Verdict; verdict != "inconclusive" {
		t.Errorf("the report's verdict is %q", verdict)
	}
}

// markedRuns reports whether the process of a file pid.N is alive.
func markedRuns(mark string) bool {
	pid, _ := strconv.Atoi(strings.TrimPrefix(filepath.Ext(mark), "."))
	status, err := (&process.Process{Pid: int32(pid)}).Status()
	return err == nil && !slices.Contains(status, process.Zombie)
}
