package simulate_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/indoubt/indoubt/fixtures/builtin"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/scenarios"
)

// BenchmarkSchedule plays and judges one transfer whose reply is lost, with its probe and watch. Rates
// are per second of processor time, garbage collection included. Run it with -cpu 1.
func BenchmarkSchedule(b *testing.B) {
	const bareRuns = 5000
	began := processorTime()
	for range bareRuns {
		synctest.Test(new(testing.T), func(*testing.T) { bareExchange(b) })
	}
	bare := bareRuns / (processorTime() - began).Seconds()

	player, take := playerOf(b, builtin.Relay()), scenarios.Take{Scenario: named(b, "reply-lost-after-commit")}
	before := liveBytes()
	b.ReportAllocs()
	began = processorTime()
	for b.Loop() {
		take.Seed++
		if j := checks.Judge(player.Play(b.Context(), take)); j.Verdict != checks.Pass {
			b.Fatalf("seed %d: %+v", take.Seed, j)
		}
	}
	rate := float64(b.N) / (processorTime() - began).Seconds()
	b.ReportMetric(rate, "schedules/cpu-s")
	b.ReportMetric(bare, "bare/cpu-s")
	b.ReportMetric(rate/bare, "of-bare")
	b.ReportMetric((liveBytes()-before)/1024, "KB-grown")
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func liveBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc + stats.StackInuse)
}

// bareExchange is the baseline: one POST from net/http's client to its server, over a pipe.
func bareExchange(b *testing.B) {
	near, far := net.Pipe()
	listener := &oneConn{conns: make(chan net.Conn, 1), addr: far.LocalAddr()}
	listener.conns <- far
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })}
	go func() { _ = server.Serve(listener) }()
	defer func() { _ = server.Close() }()
	client := http.Client{Timeout: 2 * time.Second, Transport: &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) { return near, nil },
	}}
	resp, err := client.Post("http://core/v1/transfers", "application/json", strings.NewReader(`{"amount":50000}`))
	if err != nil {
		b.Error(err)
		return
	}
	_, _ = io.Copy(io.Discard, resp.Body)
	_ = resp.Body.Close()
}

type oneConn struct {
	conns chan net.Conn
	addr  net.Addr
}

func (l *oneConn) Accept() (net.Conn, error) {
	if conn, open := <-l.conns; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l *oneConn) Close() error   { close(l.conns); return nil }
func (l *oneConn) Addr() net.Addr { return l.addr }
