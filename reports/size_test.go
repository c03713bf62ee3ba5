package reports_test

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/history"
)

// storm has about so many events, five to a transfer. The transfer in the middle is posted twice if broken is set.
func storm(name string, events int, broken bool) history.History {
	s := newScript(name)
	for i := range events / 5 {
		postings := 1
		if broken && i == events/10 {
			postings = 2
		}
		s.transfer(fmt.Sprint("storm/", i), "Rent for May", postings)
	}
	return s.add(history.Output{Text: strings.Repeat("a line of the target's log\n", 300)}).end()
}

// many has scenarios that each overfill their diagram. One in every so many fails.
func many(scenarios, every int) reports.Record {
	histories := make([]history.History, scenarios)
	for i := range histories {
		histories[i] = storm(fmt.Sprint("scenario-", i), 100, i%every == every-1)
	}
	return record(histories...)
}

func TestALongScenarioShowsItsFindingAndSaysWhatIsLeftOut(t *testing.T) {
	t.Parallel()
	page := read(t, write(t, record(storm("storm", 20_000, true)), reports.Options{}), "report.html")
	for _, want := range []string{"Second posting of storm/2000", "Fault (reset)", "steps left out", "80 of 20,005 steps", "3,995 more intents"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if len(page) > 60_000 {
		t.Errorf("the page has %d bytes", len(page))
	}
}

func TestAThousandScenariosStaySmall(t *testing.T) {
	t.Parallel()
	dir := write(t, many(1000, 2), reports.Options{})
	page, summary := read(t, dir, "report.html"), read(t, dir, "summary.md")
	if described := strings.Count(page, `<details class="scenario`); len(page) > 10e6 || described != 1000 {
		t.Errorf("the page has %d bytes and %d scenarios", len(page), described)
	}
	if len(summary) > 50_000 || !strings.Contains(summary, "475 more scenarios") {
		t.Errorf("the summary has %d bytes", len(summary))
	}
}

func TestAPageThatIsFullSaysSoAndKeepsTheFailures(t *testing.T) {
	t.Parallel()
	var histories []history.History
	for i := range 900 {
		h := newScript(fmt.Sprint("skipped-", i)).add(history.Skipped{Reason: fmt.Sprint(i, strings.Repeat("&", 2000))}).History
		histories = append(histories, h)
	}
	page := read(t, write(t, record(append(histories, failing("last"))...), reports.Options{}), "report.html")
	if len(page) > 10e6 || !strings.Contains(page, "only counted here") || !strings.Contains(page, "Second posting") || !strings.Contains(page, "892 more reasons") {
		t.Errorf("the page has %d bytes, and ends %q", len(page), page[len(page)-300:])
	}
}

func BenchmarkPage(b *testing.B) {
	for _, scenarios := range []int{1000, 10_000} {
		b.Run(fmt.Sprint("scenarios=", scenarios), func(b *testing.B) {
			rec, dir := many(scenarios, 10), ""
			for b.Loop() {
				dir = write(b, rec, reports.Options{})
			}
			b.ReportMetric(float64(len(read(b, dir, "report.html")))/1e6, "page-MB")
		})
	}
}

// verifyDir makes the test binary verify a folder and exit, so that a benchmark can take the peak
// memory of that alone.
const verifyDir = "INDOUBT_TEST_VERIFY"

func TestMain(m *testing.M) {
	dir := os.Getenv(verifyDir)
	if dir == "" {
		os.Exit(m.Run())
	}
	if v, err := reports.Verify(dir, nil); err != nil || len(v.Problems) > 0 || v.Report.Counts.Failed != 1 {
		fmt.Println(err, v.Problems, v.Report.Counts)
		os.Exit(1)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	fmt.Print(memory.Sys) // all that the runtime ever took from the system, so at least its peak
}

// BenchmarkVerify reads, digests and judges one history. Equal ns/event at both sizes is linear time.
func BenchmarkVerify(b *testing.B) {
	for _, events := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint("events=", events), func(b *testing.B) {
			dir := write(b, record(storm("storm", events, true)), reports.Options{})
			var peak float64
			var cpu time.Duration
			for b.Loop() {
				child := exec.Command(os.Args[0])
				child.Env = append(os.Environ(), verifyDir+"="+dir)
				out, err := child.CombinedOutput()
				if peak, _ = strconv.ParseFloat(string(out), 64); err != nil || peak == 0 {
					b.Fatalf("%v: %s", err, out)
				}
				cpu = child.ProcessState.UserTime() + child.ProcessState.SystemTime()
			}
			b.ReportMetric(peak/1e6, "peak-MB")
			b.ReportMetric(cpu.Seconds(), "cpu-s")
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*events), "ns/event")
		})
	}
}
