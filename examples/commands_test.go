package examples_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/indoubt/indoubt/fixtures/needs"
)

func TestBadCommandLineIsStatus2(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	bad := writeFile(t, dir, "bad.yaml", "name: bad\nsteps:\n  - send: {amoun: 5}\n")
	for want, args := range map[string][]string{
		"unknown command":     {"rnu"},
		"unknown flag":        {"run", "--nope"},
		"--only":              {"run", "--only", "("},
		"such as 2/4":         {"run", "--shard", "3/2"},
		"counts from 1":       {"run", "--repeat", "0"},
		`"builtin:relay"`:     {"run", "--target", "builtin:rely"},
		"no such file":        {"run", "missing.yaml"},
		"bad.yaml:3":          {"run", bad},
		"--budget":            {"explore", "--budget", "0s"},
		"--lookup needs":      {"send", "127.0.0.1:1", "--lookup"},
		"not a directory":     {"run", "--out", filepath.Join(bad, "report")},
		"is for `kind: relay": {"run", "--target", "builtin:ingest", writeFile(t, dir, "good.yaml", "name: good\nsteps: [send: rent]")},
	} {
		run := command(t, args...)
		run.Dir = dir
		run.exits(exitUsage).says(want)
	}
}

func TestRunThatJudgesNothingIsStatus3(t *testing.T) {
	t.Parallel()
	for _, only := range []string{"^no-such-scenario$", "^error-after-commit$"} {
		if verdict := runCommand(t, "builtin:relay", "--only", only).exits(exitInconclusive).report().Verdict; verdict != "inconclusive" {
			t.Errorf("--only %s: the verdict is %s", only, verdict)
		}
	}
}

func TestListedScenarioRunsAsAFile(t *testing.T) {
	t.Parallel()
	command(t, "list").exits(exitPass).says("late-commit", "Needs [lookup].")
	file := writeFile(t, t.TempDir(), "mine.yaml", command(t, "list", "--only", "^late-commit$", "--yaml").exits(exitPass).output.String())
	runCommand(t, "builtin:relay", "--sim", file).exits(exitPass).says("rent: E901 (unknown), 1 call, 1 posting")
}

// served starts a server on a free port, and returns the address that it announces.
func served(t *testing.T, args ...string) string {
	server := command(t, append(args, "--listen", "127.0.0.1:0")...)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	server.Stdout, server.Stderr = writer, writer
	server.start()
	t.Cleanup(func() { _, _, _ = server.Process.Signal(syscall.SIGTERM), reader.Close(), writer.Close() })
	for lines := bufio.NewScanner(reader); lines.Scan(); {
		if addr := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(lines.Text()); addr != "" {
			return addr
		}
	}
	t.Fatal("the server announced no address")
	return ""
}

func TestSendThroughTheServedHub(t *testing.T) {
	t.Parallel()
	const key = "7F3K9Q2M8X4T6B1N5R7W3Y9C2H8D4J6L"
	hub := served(t, "serve", "relay", "--core", "http://"+served(t, "serve", "corebank"), "--state", t.TempDir())
	command(t, "send", hub, "--key", key, "--amount", "700").exits(exitPass).says("0000 (posted)", "99999999999300")
	command(t, "send", hub, "--key", key, "--lookup").exits(exitPass).says("99999999999300")
	command(t, "send", hub, "--key", key, "--amount", "701").exits(exitViolation).says("E103 (failed)")
	command(t, "send", hub, "--amount", "100000000000001").exits(exitViolation).says("B201 (failed)")
}

func TestEveryCommandHasExamples(t *testing.T) {
	t.Parallel()
	var visit func(path ...string)
	visit = func(path ...string) {
		help := command(t, append(path, "--help")...).exits(exitPass).says("Examples:").output.String()
		_, listed, _ := strings.Cut(help, "Available Commands:\n")
		listed, _, _ = strings.Cut(listed, "\n\n")
		for line := range strings.Lines(listed) {
			if name := strings.Fields(line)[0]; name != "help" && name != "completion" {
				visit(append(path[:len(path):len(path)], name)...)
			}
		}
	}
	visit()
}

func TestShellCompletion(t *testing.T) {
	t.Parallel()
	check := exec.CommandContext(t.Context(), needs.Tool(t, "bash"), "-n")
	check.Stdin = &command(t, "completion", "bash").exits(exitPass).output
	if output, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
	command(t, "__complete", "run", "--target", "defect:pool").exits(exitPass).says("defect:pooled-resend")
	command(t, "__complete", "ex").exits(exitPass).says("explore")
}
