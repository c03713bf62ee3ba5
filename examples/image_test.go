package examples_test

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/indoubt/indoubt/fixtures/docker/dockertest"
)

const hubImage = "hub-image/target.yaml"

func TestTheHubInAContainer(t *testing.T) {
	image, dir := dockertest.Build(t, readFile(t, "hub-image/Dockerfile"), binary(t)), t.TempDir()
	file := writeFile(t, dir, "target.yaml", strings.Replace(readFile(t, hubImage), "image: indoubt-hub", "image: "+image, 1))
	containers := func(run *invocation) int { return len(dockertest.Containers(t, run.Process.Pid)) }
	leavesNone := func(t *testing.T, run *invocation) {
		if n := containers(run); n > 0 {
			t.Errorf("%d containers are left", n)
		}
	}
	waiting := func(t *testing.T) *invocation {
		run := runCommand(t, file, writeFile(t, t.TempDir(), "endless.yaml", endless), "--repeat", "2").start()
		eventually(t, "both scenarios have a container", func() bool { return containers(run) == 2 })
		return run
	}

	t.Run("passes the catalogue with real kills", func(t *testing.T) {
		run := runCommand(t, file).exits(exitPass)
		leavesNone(t, run)
		if passed := run.report().with("pass"); !slices.Contains(passed, "kill-at-committed") {
			t.Errorf("only these passed: %v", passed)
		}
		if id := dockertest.Docker(t, "inspect", "--format={{.Id}}", image); !strings.Contains(readFile(t, filepath.Join(run.out, "report.json")), id) {
			t.Errorf("the report does not name the image %s", id)
		}
	})
	t.Run("a failure leaves none", func(t *testing.T) {
		t.Parallel()
		scenario := writeFile(t, dir, "wrong.yaml", "name: wrong\nsteps: [{send: {as: rent}}]\nexpect: {rent: {postings: 0}}")
		leavesNone(t, runCommand(t, file, scenario).exits(exitViolation))
	})
	t.Run("an interrupt leaves none", func(t *testing.T) {
		t.Parallel()
		run := waiting(t)
		signalRun(t, run, syscall.SIGINT)
		leavesNone(t, run)
	})
	t.Run("the next run removes those of a killed one", func(t *testing.T) {
		t.Parallel()
		run := waiting(t)
		signalRun(t, run, syscall.SIGKILL)
		command(t, "check", "--target", file).exits(exitPass)
		// A parallel run may have been first to them, and may still be at it.
		eventually(t, "they are gone", func() bool { return containers(run) == 0 })
	})
}

func TestWithoutDockerAnImageGetsOneLine(t *testing.T) {
	t.Parallel()
	noEngine := "DOCKER_HOST=unix://" + filepath.Join(t.TempDir(), "none.sock")
	check, run, builtin := command(t, "check", "--target", hubImage), runCommand(t, hubImage), command(t, "check")
	for _, c := range []*invocation{check, run, builtin} {
		c.Env = append(c.Env, noEngine)
	}
	if text := check.exits(exitInconclusive).says("no Docker engine answers").output.String(); strings.Count(text, "\n") != 1 {
		t.Errorf("more than one line:\n%s", text)
	}
	run.exits(exitInconclusive).says("no Docker engine answers")
	builtin.exits(exitPass)
}
