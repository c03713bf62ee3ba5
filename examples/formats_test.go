package examples_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/indoubt/indoubt/fixtures/needs"
	"github.com/indoubt/indoubt/fixtures/target"
)

const lostReplies = "^reply-lost-(after-commit|by-close)"

func TestABanksOwnFormatsPassFromATargetFileAlone(t *testing.T) {
	t.Parallel()
	needs.Tool(t, "python3")
	passed := runCommand(t, "bank-format/target.yaml").exits(exitPass).report().with("pass")
	for _, name := range []string{"awkward-values", "rejections", "late-commit", "connect-timeout", "reply-lost-after-commit", "storm"} {
		if !slices.Contains(passed, name) {
			t.Errorf("%s is not among the scenarios that passed: %v", name, passed)
		}
	}
}

func TestCorrectTwinsSurviveALostReply(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ target, tool, says string }{
		{"nginx-relay/defaults.yaml", "nginx", "(unknown), 1 call, 1 posting"},
		{"idempotent-relay/target.yaml", "python3", "(posted), 2 calls, 1 posting"},
	} {
		t.Run(c.target, func(t *testing.T) {
			t.Parallel()
			needs.Tool(t, c.tool)
			runCommand(t, c.target, "--only", lostReplies).exits(exitPass).says(c.says)
		})
	}
}

func TestBrokenTwinsFailOnALostReply(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ target, tool, check string }{
		{"bank-format/broken.yaml", "python3", "false-not-sent"},
		{"nginx-relay/resending.yaml", "nginx", "duplicate-transfer"},
		{"idempotent-relay/plain-core.yaml", "python3", "duplicate-transfer"},
		{"idempotent-relay/new-key.yaml", "python3", "duplicate-transfer"},
	} {
		t.Run(c.target, func(t *testing.T) {
			t.Parallel()
			needs.Tool(t, c.tool)
			if broken := runCommand(t, c.target, "--only", lostReplies).exits(exitViolation).report().broken(); !slices.Contains(broken, c.check) {
				t.Errorf("got violations of %v, want %s", broken, c.check)
			}
		})
	}
}

func TestInitWritesAFileThatLoads(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"relay", "ingest"} {
		dir := t.TempDir()
		path := filepath.Join(dir, "mine.yaml")
		command(t, "init", path, "--kind", kind).exits(exitPass)
		text := readFile(t, path)
		withExamples := writeFile(t, dir, "all.yaml", strings.ReplaceAll(text, "\n#~", "\n"))
		for _, file := range []string{path, withExamples} {
			if loaded, err := target.Load(file); err != nil || string(loaded.Info.Kind) != kind {
				t.Errorf("%s: got %+v, %v", kind, loaded, err)
			}
		}
		command(t, "init", withExamples).exits(exitUsage).says("never overwrites")
		if strings.Contains(readFile(t, withExamples), "\n#~") {
			t.Error("init overwrote a file")
		}
	}
	command(t, "init", filepath.Join(t.TempDir(), "x.yaml"), "--kind", "bank").exits(exitUsage).says("relay or ingest")
}
