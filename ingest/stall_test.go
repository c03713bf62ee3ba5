package ingest_test

import (
	"context"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/indoubt/indoubt/ingest"
)

// blackHole makes the connections that are open at some moment go silent for good. Their far ends stay
// open and are never told, as when a firewall forgets them.
type blackHole struct {
	mu    sync.Mutex
	conns []*silenceable
}

type silenceable struct {
	net.Conn
	address string
	silent  atomic.Bool
}

func (h *blackHole) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.conns = append(h.conns, &silenceable{Conn: conn, address: address})
	return h.conns[len(h.conns)-1], nil
}

// swallow silences the connections to a service, and counts them.
func (h *blackHole) swallow(service string) (count int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, conn := range h.conns {
		if strings.Contains(service, conn.address) {
			conn.silent.Store(true)
			count++
		}
	}
	return count
}

func (h *blackHole) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, conn := range h.conns {
		conn.Conn.Close()
	}
}

func (c *silenceable) Write(p []byte) (int, error) {
	if c.silent.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func (c *silenceable) Close() error {
	if c.silent.Load() {
		return c.Conn.(*net.TCPConn).CloseRead()
	}
	return c.Conn.Close()
}

// midUpdate calls back as the fourth page is kept, when the update that it belongs to holds its locks.
type midUpdate struct {
	ingest.Archive
	pages atomic.Int32
	then  func()
}

func (m *midUpdate) Keep(ctx context.Context, item string, raw []byte) error {
	if m.pages.Add(1) == 4 {
		m.then()
	}
	return m.Archive.Keep(ctx, item, raw)
}

func TestNoSilentServiceWedgesThePipeline(t *testing.T) {
	t.Parallel()
	for name, address := range map[string]func(ingest.Config) string{
		"provider": func(c ingest.Config) string { return c.Provider.URL },
		"postgres": func(c ingest.Config) string { return c.DatabaseURL },
		"kafka":    func(c ingest.Config) string { return c.Kafka.Brokers[0] },
		"redis":    func(c ingest.Config) string { return c.RedisURL },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, nil)
			var hole blackHole
			t.Cleanup(hole.close)
			w.config.Dial, w.config.Read, w.config.Provider.PageSize = hole.dial, time.Second, 1
			var silenced atomic.Int32
			url := w.start(func(p *ingest.Pipeline) {
				p.Archive = &midUpdate{Archive: p.Archive, then: func() { silenced.Store(int32(hole.swallow(address(w.config)))) }}
			})
			w.deliver(url, "one", adding("first", 1))
			w.awaitProviders()
			w.deliver(url, "one", adding("second", 5))
			w.awaitProviders()
			w.await("2", `SELECT count(*) FROM jobs WHERE due_at = 'infinity'`)
			if silenced.Load() == 0 {
				t.Error("no connection went silent")
			}
		})
	}
}
