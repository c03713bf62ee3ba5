package store_test

import (
	"maps"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/indoubt/indoubt/ingest/store"
	"github.com/indoubt/indoubt/ingest/txn"
)

func TestACrossingIsAnnouncedOnce(t *testing.T) {
	db := empty(t)
	exec(t, db, `INSERT INTO budget_limits VALUES ('a', 'FOOD', 'USD', 500)`)
	lunch, dinner, april := purchase("L", 500), purchase("D", 1), purchase("N", 30001)
	lunch.Category, dinner.Category, april.Date = "FOOD", "FOOD", "2026-04-01"
	for _, page := range []txn.Page{adding(hold()), removing("P"), adding(posting()), adding(lunch), adding(dinner), adding(april)} {
		deliver(t, db, "item", page)
		events := drain(t, db)
		apply(t, db, events...)
		apply(t, db, events...)
	}
	expect(t, db, "2026-03-01 FOOD 501>500, 2026-03-01 TRAVEL 32000>30000, 2026-04-01 TRAVEL 30001>30000",
		`SELECT string_agg(format('%s %s %s>%s', month, category, total, budget), ', ' ORDER BY month, category) FROM alerts`)
}

func TestConsumersThatReadTheSameEventsCountThemOnce(t *testing.T) {
	db := empty(t)
	var consumers errgroup.Group
	for range 4 {
		consumers.Go(func() (err error) {
			for version := int64(1); version <= 20 && err == nil; version++ {
				event := txn.Event{Type: txn.Modified, Version: version, Transaction: purchase("A", version)}
				err = store.Budgets{DB: db}.Apply(t.Context(), txn.Batch{Events: []txn.Event{event}})
			}
			return err
		})
	}
	must(t, consumers.Wait())
	expect(t, db, "20", budgetTotal)
}

func TestBadRecordsAreKeptOnceAndPassedOver(t *testing.T) {
	db := empty(t)
	budgets := store.Budgets{DB: db}
	batch := txn.Batch{Topic: "t", Next: txn.Offsets{0: 7, 3: 1}, Rejected: []txn.Rejected{{Reason: "empty"}, {Reason: "bytes\x00", Record: []byte{0, 255}}}}
	must(t, budgets.Apply(t.Context(), batch))
	must(t, budgets.Apply(t.Context(), batch))
	expect(t, db, `topic t bytes \x00ff, topic t empty \x`, `SELECT string_agg(concat_ws(' ', source, reason, record), ', ' ORDER BY reason) FROM rejected`)
	if offsets, err := budgets.Offsets(t.Context(), "t"); err != nil || !maps.Equal(offsets, batch.Next) {
		t.Errorf("offsets %v, %v", offsets, err)
	}
}
