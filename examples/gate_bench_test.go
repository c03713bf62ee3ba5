package examples_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/indoubt/indoubt/fixtures/needs"
)

// BenchmarkGate sets the time of a whole run beside that of its slowest scenario.
func BenchmarkGate(b *testing.B) {
	dir, hub := b.TempDir(), binary(b)
	python, err := filepath.Abs("python-relay/relay.py")
	if err != nil {
		b.Fatal(err)
	}
	slowStart := writeFile(b, dir, "slow-start.yaml", fmt.Sprintf(`name: slow-start
start:
  command: [sh, -c, 'sleep 5; exec python3 -S "$0" "$@"', %q, "${LISTEN_HOST}", "${LISTEN_PORT}", "${CORE_HOST}", "${CORE_PORT}"]
`, python))
	production := writeFile(b, dir, "production.yaml", fmt.Sprintf(`name: production-timeouts
start:
  command: [%q, serve, relay, --listen, "${LISTEN_HOST}:${LISTEN_PORT}", --core, "${CORE_URL}", --state, "${STATE_DIR}",
            --connect-timeout, 5s, --read-timeout, 30s, --budget, 36s]
timeouts: {connect: 5s, read: 30s, answer: 40s}
features: [resend, lookup, restart]
`, hub))
	storm := func(transfers int) string {
		return writeFile(b, dir, fmt.Sprint("storm-", transfers, ".yaml"), fmt.Sprintf(`name: storm
steps:
  - storm: {as: rush, transfers: %d, channels: 30, faults: 100, retry: {on: [unknown, silence, failed, not_sent], with: lookup}}
expect:
  rush: {outcome: posted, postings: 1}
`, transfers))
	}
	gate := func(name, target string, status int, args ...string) {
		b.Run(name, func(b *testing.B) { timeGate(b, target, status, args) })
	}
	gate("one-scenario", "builtin:relay", exitPass, "--only", "^healthy$")
	gate("hub", "builtin:relay", exitPass)
	gate("1000-scenarios", "builtin:relay", exitPass, "--only", "^(late|reply)-", "--repeat", "56")
	gate("10000-transfers", "builtin:relay", exitPass, storm(10_000))
	gate("100000-transfers", "builtin:relay", exitPass, storm(100_000))
	gate("pipeline", "builtin:ingest", exitPass)
	gate("30s-timeouts", production, exitPass)
	needs.Tool(b, "python3")
	gate("python", pythonRelay, exitPass)
	gate("5s-start", slowStart, exitPass)
	java := copyOf(b, "java-relay")
	if output, err := exec.CommandContext(b.Context(), needs.Tool(b, "javac"), filepath.Join(java, "Relay.java")).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	gate("jvm", filepath.Join(java, "target.yaml"), exitViolation)
}

func timeGate(b *testing.B, target string, status int, args []string) {
	for b.Loop() {
		began := time.Now()
		run := runCommand(b, target, args...).exits(status)
		took, slowest := time.Since(began).Seconds(), 0.0
		scenarios := run.report().Scenarios
		for _, s := range scenarios {
			slowest = max(slowest, s.Seconds)
		}
		b.ReportMetric(took, "s/run")
		b.ReportMetric(took/slowest, "x-slowest")
		b.ReportMetric(float64(len(scenarios)), "scenarios")
		if runtime.GOOS == "linux" { // where it is counted in KB
			b.ReportMetric(float64(run.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MB")
		}
	}
}
