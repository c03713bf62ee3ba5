package ingest_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/indoubt/indoubt/fixtures/provider"
	"github.com/indoubt/indoubt/fixtures/services"
	"github.com/indoubt/indoubt/fixtures/services/servicetest"
	"github.com/indoubt/indoubt/fixtures/tether"
)

// BenchmarkProviderToBudget takes one item's first sync through `indoubt serve ingest` with its default
// settings and fsync on. The provider and the broker (kfake) run in this process, on the same cores.
func BenchmarkProviderToBudget(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "indoubt")
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", binary, "../cmd/indoubt").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	durable := servicetest.Durable(b)
	var baseline float64
	for _, count := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var elapsed time.Duration
			var peakMB float64
			for b.Loop() {
				took, usedMB := firstSync(b, binary, durable, count)
				elapsed, peakMB = elapsed+took, max(peakMB, usedMB)
			}
			rate := float64(count*b.N) / elapsed.Seconds()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(rate, "transactions/s")
			b.ReportMetric(peakMB, "peak-MB")
			if count == 100_000 {
				baseline = rate
			} else if baseline > 0 {
				b.ReportMetric(rate/baseline, "x-rate-of-100000")
			}
		})
	}
}

func firstSync(b *testing.B, binary string, durable *services.Services, count int) (_ time.Duration, peakMB float64) {
	w := worldOn(b, durable, nil)
	purchases, total := provider.Purchases("", count), int64(0)
	for i := range purchases {
		// As long and as scattered as Plaid's ids, which is what makes a large index slow.
		purchases[i].ID = (rand.Text() + rand.Text())[:37]
		total += purchases[i].Amount
	}
	w.publish("one", provider.Update{Added: purchases})

	c := w.config
	cmd := exec.Command(binary, "serve", "ingest", "--listen", "127.0.0.1:0", "--raw", c.RawPages)
	cmd.Env = []string{
		"DATABASE_URL=" + c.DatabaseURL, "PROVIDER_URL=" + c.Provider.URL, "KAFKA_BROKERS=" + c.Kafka.Brokers[0],
		"REDIS_URL=" + c.RedisURL, "ITEMS=one=access-one",
	}
	start := time.Now()
	process, err := tether.Start(cmd, &w.log, syscall.SIGKILL)
	must(b, err)
	defer process.End()
	for budget := int64(0); budget != total; time.Sleep(50 * time.Millisecond) {
		_ = w.db.QueryRow(b.Context(), `SELECT coalesce(sum(total), 0)::bigint FROM budgets`).Scan(&budget) // absent at first
		if time.Since(start) > 15*patience {
			b.Fatalf("the budgets reached %d of %d\n%s", budget, total, &w.log)
		}
	}
	elapsed := time.Since(start)
	w.awaitProviders()

	// getrusage would count this process's memory too, which the child shared until its exec.
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	must(b, err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var peakKiB float64
	_, err = fmt.Sscan(peak, &peakKiB)
	must(b, err)
	return elapsed, peakKiB * 1024 / 1e6
}
