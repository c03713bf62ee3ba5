package incident_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// traffic is a kind of log: its format, which payments share their details, and which go wrong.
type traffic struct {
	name, format string
	equal        bool
	// troubled is one in how many payments is answered "unknown" and sent again under a new key.
	troubled int
}

// BenchmarkImport runs the command on 100,000 lines and on a million. It reports the larger run's
// time and peak memory, and the ratio of the two times.
func BenchmarkImport(b *testing.B) {
	g, binary := NewWithT(b), filepath.Join(b.TempDir(), "indoubt")
	output, err := exec.Command("go", "build", "-o", binary, "../../cmd/indoubt").CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	for _, tr := range []traffic{
		{"csv", "csv", false, 10_000}, {"json", "json", false, 10_000}, {"text", "text", false, 10_000},
		{"equal-payments", "csv", true, 10_000}, {"all-incidents", "csv", false, 2}, {"all-equal-and-unknown", "csv", true, 1},
	} {
		b.Run(tr.name, func(b *testing.B) {
			small, large := tr.arguments(b, 100_000), tr.arguments(b, 1_000_000)
			var smalls, larges []float64
			var peak, processor float64
			for b.Loop() {
				smalls = append(smalls, measure(b, binary, small).seconds)
				c := measure(b, binary, large)
				larges, peak, processor = append(larges, c.seconds), max(peak, c.megabytes), max(processor, c.processor)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(slices.Min(larges), "s/million")
			b.ReportMetric(processor, "cpu-s/million")
			b.ReportMetric(peak, "peak-MB")
			b.ReportMetric(slices.Min(larges)/slices.Min(smalls), "x-100k")
		})
	}
}

type cost struct{ seconds, processor, megabytes float64 }

func measure(b *testing.B, binary string, arguments []string) cost {
	cmd, began := exec.Command(binary, arguments...), time.Now()
	output, _ := cmd.CombinedOutput()
	seconds := time.Since(began).Seconds()
	NewWithT(b).Expect(cmd.ProcessState.ExitCode()).To(Equal(1), "%s", output)
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return cost{seconds, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), peak / 1e6}
}

const textMap = `logs:
  - lines:
      - {event: channel.sent, match: '^(?P<time>\S+ \S+) INFO sent guid=(?P<key>\w+) (?P<from>\d+)>(?P<to>\d+) (?P<amount>\d+)'}
      - {event: core.received, match: '^(?P<time>\S+ \S+) INFO received guid=(?P<key>\w+) (?P<from>\d+)>(?P<to>\d+) (?P<amount>\d+)'}
      - {event: core.posted, match: '^(?P<time>\S+ \S+) INFO posted guid=(?P<key>\w+) (?P<from>\d+)>(?P<to>\d+) (?P<amount>\d+)'}
      - {event: channel.answered, match: '^(?P<time>\S+ \S+) INFO answered guid=(?P<key>\w+) .* rc=(?P<code>\w+)'}
`

// arguments writes a log, and returns the command line that imports it.
func (tr traffic) arguments(b *testing.B, lines int) []string {
	g, dir := NewWithT(b), b.TempDir()
	file, err := os.Create(filepath.Join(dir, "log"))
	g.Expect(err).NotTo(HaveOccurred())
	out := bufio.NewWriter(file)
	tr.write(out, lines)
	g.Expect(out.Flush()).To(Succeed())
	g.Expect(file.Close()).To(Succeed())
	arguments := []string{"incident", file.Name(), "--out", filepath.Join(dir, "out")}
	if tr.format == "text" {
		g.Expect(os.WriteFile(filepath.Join(dir, "map.yaml"), []byte(textMap), 0o600)).To(Succeed())
		arguments = append(arguments, "--map", filepath.Join(dir, "map.yaml"))
	}
	return arguments
}

func (tr traffic) write(out io.Writer, lines int) {
	if tr.format == "csv" {
		fmt.Fprint(out, header)
	}
	at, customer := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), 0
	for n := range lines / 4 {
		code, resend := "0000", n > 0 && (n-1)%tr.troubled == 0
		if n%tr.troubled == 0 {
			code = "E901"
		}
		if !resend && !tr.equal {
			customer++
		}
		for _, event := range []string{"channel.sent", "core.received", "core.posted", "channel.answered"} {
			at = at.Add(7 * time.Millisecond)
			when, layout := at.Format("2006-01-02T15:04:05.000Z"), "%s,%s,K%031d,1%013d,2%013d,%d,%s\n"
			switch tr.format {
			case "json":
				layout = `{"time":"%s","level":"INFO","event":"%s","key":"K%031d","from":"1%013d","to":"2%013d","amount":%d,"code":"%s"}` + "\n"
			case "text":
				_, event, _ = strings.Cut(event, ".")
				when, layout = at.Format("2006-01-02 15:04:05,000"), "%s INFO %s guid=K%031d 1%013d>2%013d %d rc=%s\n"
			}
			fmt.Fprintf(out, layout, when, event, n, customer, customer, 50_000+customer, code)
		}
	}
}
