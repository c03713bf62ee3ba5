package ingest_test

import (
	"compress/gzip"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/indoubt/indoubt/fixtures/provider"
	"github.com/indoubt/indoubt/ingest"
	"github.com/indoubt/indoubt/ingest/txn"
)

func TestRolesInProcessesOfTheirOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.config.Limits = map[string]int64{"USD": 30000}
	for _, role := range []ingest.Role{ingest.Worker, ingest.Worker, ingest.Publisher, ingest.Publisher, ingest.Consumer, ingest.Consumer} {
		w.start(nil, role)
	}
	url := w.start(nil, ingest.Receiver)
	w.deliver(url, "one", provider.Update{Added: []provider.Transaction{{ID: "P", Amount: 32000, Pending: true}}})
	w.awaitProviders()
	w.deliver(url, "one", provider.Update{Added: []provider.Transaction{{ID: "Q", Amount: 34582}}, Removed: []string{"P"}, PageSize: 1})
	w.deliver(url, "two", provider.Update{Added: append(provider.Purchases("t", 1200), provider.Transaction{ID: "K", Amount: 1234, Currency: "KWD"})})
	w.awaitProviders()
	w.await("1", `SELECT count(*) FROM alerts WHERE account_id = 'one-USD'`)
}

func TestPollingCoversALostWebhook(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.config.Poll = 200 * time.Millisecond
	w.start(nil)
	w.await("2", `SELECT count(synced_at) FROM jobs`)
	w.publish("one", adding("t", 3))
	w.awaitProviders()
}

func TestAFailureInMidUpdateStartsItAgain(t *testing.T) {
	t.Parallel()
	var firstPages atomic.Int32
	w := newWorld(t, func(_ *http.Request, page provider.Page) *provider.Failure {
		if page.Page == 1 {
			firstPages.Add(1)
		} else if page.Page == 3 && firstPages.Load() == 1 {
			return provider.Mutation()
		}
		return nil
	})
	w.config.Provider.PageSize = 2
	w.deliver(w.start(nil), "one", adding("t", 7))
	w.awaitProviders()
	if firstPages.Load() != 2 {
		t.Errorf("the first page was fetched %d times", firstPages.Load())
	}
}

func TestTroubleStopsNothingElseAndIsShown(t *testing.T) {
	t.Parallel()
	var signedIn atomic.Bool
	w := newWorld(t, func(_ *http.Request, page provider.Page) *provider.Failure {
		if page.Item != "one" || signedIn.Load() {
			return nil
		}
		failure := provider.LoginRequired()
		failure.Message = "access-one needs a login"
		return failure
	})
	w.config.Syncs = 1
	url := w.start(nil)
	// A webhook that waited long for the migration would be sent again, and counted twice.
	w.await("2", `SELECT count(*) FROM jobs`)
	w.deliver(url, "one", provider.Update{Added: []provider.Transaction{{ID: "A", Amount: 1}}})
	w.deliver(url, "two", provider.Update{Added: []provider.Transaction{{ID: "B", Amount: 5, Date: "soon"}, {ID: "C", Amount: 10}}})
	w.await("10", `SELECT sum(total) FROM budgets`)
	w.await("item two", `SELECT source FROM rejected WHERE reason LIKE 'date "soon"%' AND convert_from(record, 'UTF8')::json ->> 'transaction_id' = 'B'`)
	w.await("one", `SELECT item_id FROM jobs WHERE needs_login AND last_error NOT LIKE '%access-one%'`)
	_, metrics := call(t, http.MethodGet, url+"/metrics", "")
	for _, line := range []string{"ingest_items_needing_login 1", "ingest_records_rejected 1", `ingest_webhooks_total{status="200"} 2`} {
		if !strings.Contains(metrics, line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
	if log := w.log.String(); !strings.Contains(log, "ITEM_LOGIN_REQUIRED") || strings.Contains(log, "access-") {
		t.Errorf("the log must have the cause and no token:\n%s", log)
	}
	signedIn.Store(true)
	w.await("11", `SELECT sum(total) FROM budgets`)
}

func TestWebhookAnswers(t *testing.T) {
	t.Parallel()
	const hook = `{"webhook_code":"SYNC_UPDATES_AVAILABLE","item_id":"one"}`
	w := newWorld(t, nil)
	checking := w.start(nil, ingest.Receiver)
	w.config.TrustWebhooks = true
	trusting := w.start(nil, ingest.Receiver)
	expect := func(want int, method, url, body string) {
		t.Helper()
		if got, _ := call(t, method, url, body); got != want {
			t.Errorf("%s %.20q was answered %d, want %d", url, body, got, want)
		}
	}
	expect(401, "POST", checking+ingest.WebhookPath, hook)
	expect(200, "POST", trusting+ingest.WebhookPath, hook)
	expect(400, "POST", trusting+ingest.WebhookPath, "{")
	expect(413, "POST", trusting+ingest.WebhookPath, strings.Repeat(" ", 65<<10))
	expect(200, "GET", trusting+"/readyz", "")

	_, err := w.db.Exec(t.Context(), `DROP TABLE jobs`)
	must(t, err)
	expect(503, "POST", trusting+ingest.WebhookPath, hook)

	w.config.Dial = func(context.Context, string, string) (net.Conn, error) { return nil, net.ErrClosed }
	cutOff := w.start(nil, ingest.Receiver)
	expect(200, "GET", cutOff+"/healthz", "")
	expect(503, "GET", cutOff+"/readyz", "")
}

func TestAMissingDatabaseEndsTheStart(t *testing.T) {
	t.Parallel()
	config := newWorld(t, nil).config
	config.DatabaseURL += "&dbname=absent"
	p, err := ingest.New(t.Context(), config)
	must(t, err)
	defer p.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	if err := p.Serve(t.Context(), listener); err == nil || !strings.Contains(err.Error(), `"absent" does not exist`) {
		t.Errorf("got %v", err)
	}
}

// countingLedger counts the transactions that reach the database.
type countingLedger struct {
	ingest.Ledger
	rows *atomic.Int32
}

func (l countingLedger) Commit(ctx context.Context, item, from string, pages txn.Pages) (int64, error) {
	return l.Ledger.Commit(ctx, item, from, func(yield func(txn.Page, error) bool) {
		for page, err := range pages {
			if l.rows.Add(int32(len(page.Upserts))); !yield(page, err) {
				return
			}
		}
	})
}

func TestRedisSkipsOnlyWhatWouldChangeNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	var rows atomic.Int32
	url := w.start(func(p *ingest.Pipeline) { p.Ledger = countingLedger{p.Ledger, &rows} })
	for _, update := range []provider.Update{
		{Added: []provider.Transaction{{ID: "A", Amount: 1000}}},
		{Resent: []string{"A"}},
		{Modified: []provider.Modification{{ID: "A", Amount: 1200}}},
		{Modified: []provider.Modification{{ID: "A", Amount: 1000}}},
	} {
		w.deliver(url, "one", update)
		w.await("2", `SELECT count(*) FROM jobs WHERE due_at = 'infinity'`)
		w.awaitProviders()
	}
	if rows.Load() != 3 {
		t.Errorf("%d rows reached the database, want all but the re-sent one", rows.Load())
	}
}

func expectRawPage(t *testing.T, packed io.Reader) {
	t.Helper()
	unpacked, err := gzip.NewReader(packed)
	must(t, err)
	if raw, err := io.ReadAll(unpacked); err != nil || !strings.Contains(string(raw), `"transaction_id":"t1"`) {
		t.Errorf("kept %s, %v", raw, err)
	}
}

func TestRawPagesInAFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.deliver(w.start(nil), "one", adding("t", 1))
	w.awaitProviders()
	kept, _ := filepath.Glob(filepath.Join(w.config.RawPages, "*", "*", "*"))
	if len(kept) != 1 || !strings.Contains(kept[0], "item=one") {
		t.Fatalf("kept %q", kept)
	}
	file, err := os.Open(kept[0])
	must(t, err)
	defer func() { _ = file.Close() }()
	expectRawPage(t, file)
}

// The server here takes S3's PutObject and nothing more. It is not S3.
func TestRawPagesByS3URLAreKeptBeforeTheLedgerIsWritten(t *testing.T) {
	var available atomic.Bool
	puts := make(chan string, 100)
	s3 := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); available.Load() && r.Method == http.MethodPut && strings.HasPrefix(r.URL.Path, "/pages/item=one/") {
			puts <- string(body)
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	t.Cleanup(s3.Close)
	t.Setenv("AWS_ACCESS_KEY_ID", "test")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "test")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	w := newWorld(t, nil)
	w.config.RawPages = "s3://pages?region=us-east-1&use_path_style=true&endpoint=" + s3.URL
	w.deliver(w.start(nil), "one", adding("t", 1))
	w.await("0", `SELECT (SELECT count(*) FROM transactions) FROM jobs WHERE last_error LIKE 'keeping the raw page%'`)
	available.Store(true)
	w.awaitProviders()
	if len(puts) == 0 {
		t.Fatal("the ledger was written, and no page was kept")
	}
	expectRawPage(t, strings.NewReader(<-puts))
}
