package store_test

import (
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/indoubt/indoubt/fixtures/defects"
	"github.com/indoubt/indoubt/fixtures/services/servicetest"
	"github.com/indoubt/indoubt/ingest/store"
	"github.com/indoubt/indoubt/ingest/txn"
)

const (
	pageRows      = 500
	pagesPerRound = 20
)

// contender stores pages in a database of its own, with one commit for each.
type contender struct {
	db            *store.DB
	store         func(*store.DB, txn.Page) error
	fresh, repeat time.Duration
}

// BenchmarkStore compares the ledger with the textbook statements and with COPY into the same
// tables, fsync on. They take turns page by page, so a busy spell slows all three. One iteration is 10,000 rows.
func BenchmarkStore(b *testing.B) {
	services, ctx := servicetest.Durable(b), b.Context()
	enter := func(write func(*store.DB, txn.Page) error) *contender {
		return &contender{db: migrated(b, servicetest.Database(b, services)), store: write}
	}
	cursor := ""
	ours := enter(func(db *store.DB, page txn.Page) error {
		_, err := store.Ledger{DB: db}.Commit(ctx, "item", cursor, update(page))
		cursor = page.Next
		return err
	})
	textbook := enter(func(db *store.DB, page txn.Page) error {
		return db.Transact(ctx, func(tx pgx.Tx) error { return defects.WriteTextbook(ctx, tx, "item", page) })
	})
	copying := enter(func(db *store.DB, page txn.Page) error {
		return db.Transact(ctx, func(tx pgx.Tx) error { return copyPage(b, tx, page) })
	})
	timed := func(c *contender, page txn.Page) time.Duration {
		start := time.Now()
		must(b, c.store(c.db, page))
		return time.Since(start)
	}
	rows := 0.0
	for b.Loop() {
		for range pagesPerRound {
			page := randomPage()
			for _, c := range []*contender{ours, textbook, copying} {
				c.fresh += timed(c, page)
			}
			for _, c := range []*contender{ours, textbook} {
				c.repeat += timed(c, page)
			}
			rows += pageRows
		}
	}
	for _, c := range []*contender{ours, textbook, copying} {
		expect(b, c.db, fmt.Sprintf("%.0f %.0[1]f", rows), `SELECT count(*) || ' ' || (SELECT count(*) FROM outbox) FROM transactions`)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(rows/ours.fresh.Seconds(), "rows/s")
	b.ReportMetric(rows/ours.repeat.Seconds(), "repeats/s")
	b.ReportMetric(textbook.fresh.Seconds()/ours.fresh.Seconds(), "x-textbook")
	b.ReportMetric(textbook.repeat.Seconds()/ours.repeat.Seconds(), "x-textbook-repeats")
	b.ReportMetric(copying.fresh.Seconds()/ours.fresh.Seconds(), "x-COPY")
}

// randomPage has ids as long and as scattered as Plaid's.
func randomPage() txn.Page {
	page := adding()
	for i := range pageRows {
		t := purchase((rand.Text() + rand.Text())[:37], int64(100+i))
		t.Account = fmt.Sprintf("%037d", i%4)
		page.Upserts = append(page.Upserts, t)
	}
	return page
}

func copyPage(b *testing.B, tx pgx.Tx, page txn.Page) error {
	for _, table := range [][3]string{{"transactions", "item_id", "item"}, {"outbox", "type", "added"}} {
		columns := []string{table[1], "version", "account_id", "transaction_id", "amount", "currency", "date", "pending", "category", "name"}
		_, err := tx.CopyFrom(b.Context(), pgx.Identifier{table[0]}, columns, pgx.CopyFromSlice(len(page.Upserts), func(i int) ([]any, error) {
			t := &page.Upserts[i]
			date, err := time.Parse(time.DateOnly, t.Date)
			return []any{table[2], 1, t.Account, t.ID, t.Amount, t.Currency, date, t.Pending, t.Category, t.Name}, err
		}))
		if err != nil {
			return err
		}
	}
	return nil
}
