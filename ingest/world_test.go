package ingest_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/indoubt/indoubt/fixtures/provider"
	"github.com/indoubt/indoubt/fixtures/services"
	"github.com/indoubt/indoubt/fixtures/services/servicetest"
	"github.com/indoubt/indoubt/ingest"
)

// patience only ends a test that has already failed.
const patience = time.Minute

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world is a provider with the items "one" and "two", and the services of a pipeline.
type world struct {
	t        testing.TB
	config   ingest.Config
	provider *provider.Provider
	db       *pgxpool.Pool
	log      logBuffer
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func newWorld(t *testing.T, announce func(*http.Request, provider.Page) *provider.Failure) *world {
	t.Helper()
	return worldOn(t, servicetest.Shared(t), announce)
}

func worldOn(t testing.TB, s *services.Services, announce func(*http.Request, provider.Page) *provider.Failure) *world {
	t.Helper()
	w := &world{t: t, config: ingest.Defaults()}
	c := &w.config
	var err error
	w.provider, err = provider.New(provider.Config{Announce: announce})
	must(t, err)
	c.Provider.Tokens = map[string]string{"one": "access-one", "two": "access-two"}
	for item, token := range c.Provider.Tokens {
		must(t, w.provider.AddItem(item, token))
	}
	server := httptest.NewServer(w.provider)
	t.Cleanup(server.Close)
	broker, err := s.Broker("")
	must(t, err)
	t.Cleanup(func() { _ = broker.Close() })
	c.Provider.URL, c.Kafka.Brokers, c.DatabaseURL = server.URL, []string{broker.Addr}, servicetest.Database(t, s)
	c.RedisURL, c.RawPages, c.Log = "redis://"+miniredis.RunT(t).Addr(), t.TempDir(), slog.New(slog.NewTextHandler(&w.log, nil))
	c.Poll, c.Tick, c.Backoff, c.MaxBackoff = 0, 100*time.Millisecond, 20*time.Millisecond, 200*time.Millisecond
	w.db, err = pgxpool.New(t.Context(), c.DatabaseURL)
	must(t, err)
	t.Cleanup(w.db.Close)
	return w
}

// start runs a pipeline until the test ends, and gives its URL.
func (w *world) start(alter func(*ingest.Pipeline), roles ...ingest.Role) string {
	w.t.Helper()
	config := w.config
	if len(roles) > 0 {
		config.Roles = roles
	}
	p, err := ingest.New(w.t.Context(), config)
	must(w.t, err)
	if alter != nil {
		alter(p)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(w.t, err)
	served := make(chan error, 1)
	go func() { served <- p.Serve(w.t.Context(), listener) }()
	w.t.Cleanup(func() {
		if err := <-served; err != nil {
			w.t.Error(err)
		}
		p.Close()
	})
	return "http://" + listener.Addr().String()
}

func (w *world) publish(item string, update provider.Update) {
	w.t.Helper()
	_, err := w.provider.Publish(item, update)
	must(w.t, err)
}

func (w *world) deliver(url, item string, update provider.Update) {
	w.t.Helper()
	w.publish(item, update)
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	must(w.t, w.provider.Notify(ctx, item, url+ingest.WebhookPath))
}

// await returns once a query's one value, as text, is want.
func (w *world) await(want, query string) {
	w.t.Helper()
	var got string
	var err error
	for start := time.Now(); time.Since(start) < patience; time.Sleep(20 * time.Millisecond) {
		if err = w.db.QueryRow(w.t.Context(), `SELECT (`+query+`)::text`, pgx.QueryExecModeExec).Scan(&got); err == nil && got == want {
			return
		}
	}
	w.t.Fatalf("%s\n got %s, %v\nwant %s\n%s", query, got, err, want, &w.log)
}

// awaitProviders returns once the ledger and the budgets have the provider's count and total.
func (w *world) awaitProviders() {
	w.t.Helper()
	live, total := w.provider.Live(), int64(0)
	for _, t := range live {
		total += t.Amount
	}
	w.await(fmt.Sprint(len(live), total, total),
		`SELECT concat_ws(' ', count(*), sum(amount), (SELECT sum(total) FROM budgets)) FROM transactions WHERE NOT removed`)
}

func call(t testing.TB, method, url, body string) (status int, reply string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, bytes.NewBufferString(body))
	must(t, err)
	// Closing any httptest server closes the default transport's connections, which can fail a parallel test's call.
	client := &http.Client{Transport: &http.Transport{}, Timeout: patience}
	defer client.CloseIdleConnections()
	response, err := client.Do(request)
	must(t, err)
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(data)
}

func adding(prefix string, count int) provider.Update {
	return provider.Update{Added: provider.Purchases(prefix, count)}
}
