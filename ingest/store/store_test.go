package store_test

import (
	"context"
	"crypto/rand"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/indoubt/indoubt/fixtures/services/servicetest"
	"github.com/indoubt/indoubt/ingest/link"
	"github.com/indoubt/indoubt/ingest/store"
	"github.com/indoubt/indoubt/ingest/txn"
)

// failer is what testing.TB and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
	Context() context.Context
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func connect(t testing.TB, url string, timeout time.Duration) *store.DB {
	t.Helper()
	db, err := store.Open(url, 4, link.Dialer{Dial: new(net.Dialer).DialContext, Timeout: timeout})
	must(t, err)
	t.Cleanup(db.Close)
	return db
}

func migrated(t testing.TB, url string) *store.DB {
	t.Helper()
	db := connect(t, url, time.Minute)
	must(t, db.Migrate(t.Context()))
	return db
}

func empty(t *testing.T) *store.DB {
	t.Helper()
	t.Parallel()
	return migrated(t, servicetest.Postgres(t))
}

func exec(t failer, db *store.DB, sql string) {
	t.Helper()
	_, err := db.Exec(t.Context(), sql)
	must(t, err)
}

func reset(t failer, db *store.DB) {
	t.Helper()
	exec(t, db, `DELETE FROM transactions; DELETE FROM outbox; DELETE FROM cursors; DELETE FROM contributions; DELETE FROM budgets`)
}

// expect compares a query's one value, as text.
func expect(t failer, db *store.DB, want, query string) {
	t.Helper()
	var got string
	must(t, db.Do(t.Context(), func(conn *pgx.Conn) error {
		return conn.QueryRow(t.Context(), `SELECT coalesce((`+query+`)::text, '')`).Scan(&got)
	}))
	if got != want {
		t.Fatalf("%s\n got %s\nwant %s", query, got, want)
	}
}

const (
	ledgerTotal = `SELECT coalesce(sum(amount), 0) FROM transactions WHERE NOT removed`
	budgetTotal = `SELECT coalesce(sum(total), 0) FROM budgets`
)

func purchase(id string, amount int64) txn.Transaction {
	return txn.Transaction{Key: txn.Key{Account: "a", ID: id}, Amount: amount, Currency: "USD", Date: "2026-03-02", Category: "TRAVEL", Name: "Hotel"}
}

func hold() txn.Transaction {
	p := purchase("P", 32000)
	p.Pending = true
	return p
}

func posting() txn.Transaction {
	q := purchase("Q", 34582)
	q.Hold = "P"
	return q
}

func adding(list ...txn.Transaction) txn.Page { return txn.Page{Upserts: list, Next: rand.Text()} }

func removing(id string) txn.Page {
	return txn.Page{Removed: []txn.Key{{Account: "a", ID: id}}, Next: rand.Text()}
}

func update(pages ...txn.Page) txn.Pages {
	return func(yield func(txn.Page, error) bool) {
		for _, page := range pages {
			if !yield(page, nil) {
				return
			}
		}
	}
}

// deliver commits one update, and gives its number of events.
func deliver(t failer, db *store.DB, item string, pages ...txn.Page) int64 {
	t.Helper()
	ledger := store.Ledger{DB: db}
	from, err := ledger.Cursor(t.Context(), item)
	must(t, err)
	events, err := ledger.Commit(t.Context(), item, from, update(pages...))
	must(t, err)
	return events
}

func drain(t failer, db *store.DB) (all []txn.Event) {
	t.Helper()
	must(t, store.Outbox{DB: db}.Drain(t.Context(), func(_ context.Context, events []txn.Event) error {
		all = append(all, events...)
		return nil
	}))
	return all
}

func apply(t failer, db *store.DB, events ...txn.Event) {
	t.Helper()
	must(t, store.Budgets{DB: db, Limits: map[string]int64{"USD": 30000}}.Apply(t.Context(), txn.Batch{Events: events}))
}

// stall leaves an update written but uncommitted, until finish is called.
func stall(t *testing.T, db *store.DB, item string, page txn.Page) (finish func() error) {
	t.Helper()
	written, resume, done := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	go func() {
		_, err := store.Ledger{DB: db}.Commit(t.Context(), item, "", func(yield func(txn.Page, error) bool) {
			if yield(page, nil) {
				close(written)
				select {
				case <-resume:
				case <-t.Context().Done():
				}
			}
		})
		done <- err
	}()
	select {
	case <-written:
	case err := <-done:
		t.Fatal(err)
	}
	return func() error {
		close(resume)
		return <-done
	}
}

// awaitBlocked returns once a transaction waits for another to end.
func awaitBlocked(t *testing.T, db *store.DB) {
	t.Helper()
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(5 * time.Millisecond) {
		blocked, err := db.Exec(t.Context(), `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'`)
		if must(t, err); blocked > 0 {
			return
		}
	}
	t.Fatal("no transaction waits for the stalled one")
}
