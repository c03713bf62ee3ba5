package examples_test

import (
	"flag"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/indoubt/indoubt/fixtures/needs"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/relay/wire"
)

var hubTransfers = flag.Int("transfers", 1_000_000, "how many transfers BenchmarkHubMemory sends")

// plainNginx proxies with upstream keepalive, and has no journal. Like the hub, it logs each request.
const plainNginx = `daemon off;
pid nginx.pid;
error_log stderr;
events {}
http {
	access_log access.log;
	client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
	keepalive_requests 10000000;
	upstream core { server ${CORE_HOST}:${CORE_PORT}; keepalive 64; keepalive_requests 10000000; }
	server {
		listen ${LISTEN_HOST}:${LISTEN_PORT} reuseport;
		location / { proxy_pass http://core; proxy_http_version 1.1; proxy_set_header Connection ""; }
	}
}
`

func plainNginxFile(b *testing.B) string {
	needs.Tool(b, "nginx")
	dir := b.TempDir()
	writeFile(b, dir, "nginx.conf", "worker_processes "+strconv.Itoa(runtime.GOMAXPROCS(0))+";\n"+plainNginx)
	return writeFile(b, dir, "target.yaml", `name: nginx
kind: relay
start: {command: [nginx, -e, stderr, -p, "${STATE_DIR}", -c, nginx.conf], render: [nginx.conf]}
timeouts: {connect: 1s, read: 2s, answer: 4s}
`)
}

// crowd is 64 channels that each keep a connection, and send as fast as they are answered.
type crowd struct {
	b       *testing.B
	relay   *target.Instance
	tellers []*teller
	// sent numbers the transfers of all crowds, and own counts this one's.
	sent *atomic.Uint64
	own  int
}

func newCrowd(b *testing.B, relay *target.Instance, format wire.Format, sent *atomic.Uint64) *crowd {
	c := &crowd{b: b, relay: relay, sent: sent}
	for range 64 {
		t := &teller{addr: relay.Addr(), format: format}
		b.Cleanup(t.hangUp)
		c.tellers = append(c.tellers, t)
	}
	return c
}

// send returns the transfers per second. Each one must be posted.
func (c *crowd) send(transfers int) float64 {
	c.own += transfers
	began, last := time.Now(), c.sent.Load()+uint64(transfers)
	var sending sync.WaitGroup
	for _, t := range c.tellers {
		sending.Go(func() {
			for n := c.sent.Add(1); n <= last; n = c.sent.Add(1) {
				if reply, err := t.ask(numbered(n)); reply.Code != wire.CodeOK || err != nil {
					c.b.Errorf("transfer %d got %q, %v", n, reply.Code, err)
					return
				}
			}
		})
	}
	sending.Wait()
	return float64(transfers) / time.Since(began).Seconds()
}

// BenchmarkHub sets the hub, journal synced, beside nginx and a Python relay on urllib, before one core.
// They take turns, so that a change in the machine's load hits all three.
func BenchmarkHub(b *testing.B) {
	needs.Tool(b, "python3")
	_, core := serveBank(b)
	var sent atomic.Uint64
	hub := newCrowd(b, startRelay(b, hubTargetFile(b), core), wire.StandardChannel(), &sent)
	nginx := newCrowd(b, startRelay(b, plainNginxFile(b), core), wire.StandardCore(), &sent)
	python := newCrowd(b, startRelay(b, "testdata/urllib.yaml", core), wire.StandardChannel(), &sent)
	var hubs, nginxes, pythons []float64
	for b.Loop() {
		for range 5 {
			hubs, nginxes, pythons = append(hubs, hub.send(30_000)), append(nginxes, nginx.send(30_000)), append(pythons, python.send(3_000))
		}
	}
	median := func(rates []float64) float64 { return slices.Sorted(slices.Values(rates))[len(rates)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(hubs), "hub/s")
	b.ReportMetric(median(nginxes), "nginx/s")
	b.ReportMetric(median(pythons), "python/s")
	b.ReportMetric(median(hubs)/median(nginxes), "x-nginx")
	b.ReportMetric(median(hubs)/median(pythons), "x-python")
	for name, c := range map[string]*crowd{"hub": hub, "nginx": nginx, "python": python} {
		b.ReportMetric(float64(c.relay.Cost().CPU.Microseconds())/float64(c.own), name+"-cpu-µs")
	}
}

// BenchmarkHubMemory gives the hub's resident memory and rate in each quarter of a long run.
func BenchmarkHubMemory(b *testing.B) {
	_, core := serveBank(b)
	hub := startRelay(b, hubTargetFile(b), core)
	channels := newCrowd(b, hub, wire.StandardChannel(), new(atomic.Uint64))
	var rates, megabytes [4]float64
	for b.Loop() {
		for quarter := range rates {
			rates[quarter] = channels.send(*hubTransfers / len(rates))
			megabytes[quarter] = float64(hub.Cost().MemoryBytes) / 1e6
		}
	}
	b.ReportMetric(0, "ns/op")
	for quarter, size := range megabytes {
		b.ReportMetric(size, "MB-q"+strconv.Itoa(quarter+1))
	}
	b.ReportMetric(rates[0], "q1/s")
	b.ReportMetric(rates[3], "q4/s")
}
