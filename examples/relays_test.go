package examples_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/indoubt/indoubt/fixtures/needs"
)

const pythonRelay = "python-relay/target.yaml"

// Whole catalogues run one at a time: each keeps the machine busy starting targets.

func TestThePythonRelayPasses(t *testing.T) {
	needs.Tool(t, "python3")
	passed := runCommand(t, pythonRelay).exits(exitPass).report().with("pass")
	for _, name := range []string{"late-commit", "refused", "connect-timeout", "reply-lost-after-commit", "malformed-body"} {
		if !slices.Contains(passed, name) {
			t.Errorf("%s is not among the scenarios that passed: %v", name, passed)
		}
	}
}

func TestTheJavaRelayPaysTwiceAndSaysNotSent(t *testing.T) {
	dir := copyOf(t, "java-relay")
	if output, err := exec.CommandContext(t.Context(), needs.Tool(t, "javac"), filepath.Join(dir, "Relay.java")).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	const some = "^(reply-lost-after-commit.*|healthy|awkward-values|late-commit|refused|connect-timeout|malformed-body)$" // a JVM for each
	report := runCommand(t, filepath.Join(dir, "target.yaml"), "--only", some).exits(exitViolation).report()
	if broken := report.broken(); !slices.Contains(broken, "duplicate-transfer") || !slices.Contains(broken, "false-not-sent") {
		t.Errorf("it broke %v", broken)
	}
	// It is wrong in what its library does, and in nothing else.
	for _, name := range []string{"healthy", "awkward-values", "late-commit", "refused", "connect-timeout", "malformed-body"} {
		if !slices.Contains(report.with("pass"), name) {
			t.Errorf("%s did not pass", name)
		}
	}
}

// BenchmarkPythonCatalogue sets the default --jobs beside --jobs 1. It takes minutes.
func BenchmarkPythonCatalogue(b *testing.B) {
	needs.Tool(b, "python3")
	binary(b)
	timed := func(args ...string) float64 {
		began := time.Now()
		runCommand(b, pythonRelay, args...).exits(exitPass)
		return time.Since(began).Seconds()
	}
	for b.Loop() {
		together, inTurn := timed(), timed("--jobs", "1")
		b.ReportMetric(together, "s/catalogue")
		b.ReportMetric(inTurn/together, "x-jobs-1")
	}
}
