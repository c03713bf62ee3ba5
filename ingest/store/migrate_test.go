package store_test

import (
	"errors"
	"os"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/indoubt/indoubt/fixtures/services/servicetest"
	"github.com/indoubt/indoubt/ingest/store"
)

func TestWorkersMigrateAtOnce(t *testing.T) {
	t.Parallel()
	url := servicetest.Postgres(t)
	var workers errgroup.Group
	for range 6 {
		db := connect(t, url, time.Minute)
		workers.Go(func() error { return db.Migrate(t.Context()) })
	}
	must(t, workers.Wait())
	expect(t, connect(t, url, time.Minute), "1", `SELECT count(*) FROM ingest_migrations WHERE version_id = 1`)
}

func TestADatabaseAtVersionOneOpens(t *testing.T) {
	t.Parallel()
	url := servicetest.Postgres(t)
	dump, err := os.ReadFile("testdata/version1.sql")
	must(t, err)
	exec(t, connect(t, url, time.Minute), string(dump))

	db := migrated(t, url)
	claim(t, store.Jobs{DB: db}, time.Hour, true)
	if offsets, err := (store.Budgets{DB: db}).Offsets(t.Context(), "transactions"); offsets[0] != 1 {
		t.Errorf("offsets %v, %v", offsets, err)
	}
	_, err = store.Ledger{DB: db}.Commit(t.Context(), "item", "kept", update(adding(posting())))
	must(t, err)
	apply(t, db, drain(t, db)...)
	expect(t, db, "35582", ledgerTotal)
	expect(t, db, "35582", budgetTotal)
}

func TestADatabaseOfALaterReleaseIsRefused(t *testing.T) {
	db := empty(t)
	exec(t, db, `INSERT INTO ingest_migrations (version_id, is_applied) VALUES (999, true)`)
	if err := db.Migrate(t.Context()); !errors.Is(err, store.ErrNewerSchema) || !store.Hopeless(err) {
		t.Errorf("got %v", err)
	}
}
