package postgres_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/indoubt/indoubt/fixtures/services/servicetest"
	"github.com/indoubt/indoubt/relay/journal"
	"github.com/indoubt/indoubt/relay/journal/journaltest"
	"github.com/indoubt/indoubt/relay/journal/postgres"
)

func TestPostgres(t *testing.T) {
	url := servicetest.Postgres(t)
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()
	exec := func(t *testing.T, sql string) {
		if _, err := conn.Exec(t.Context(), sql); err != nil {
			t.Fatal(err)
		}
	}

	t.Run("hubs that start together take turns to migrate", func(t *testing.T) {
		var hubs sync.WaitGroup
		for range 4 {
			hubs.Go(func() {
				j, err := postgres.Open(t.Context(), url)
				if err == nil {
					err = j.Close()
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		hubs.Wait()
	})

	journaltest.Run(t, func(t *testing.T) journal.Journal {
		exec(t, `TRUNCATE hub_journal; UPDATE hub_journal_horizon SET horizon = '-infinity'`)
		j, err := postgres.Open(t.Context(), url)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = j.Close() })
		return j
	})

	t.Run("a later format is refused", func(t *testing.T) {
		exec(t, `INSERT INTO hub_journal_version (version_id, is_applied) VALUES (99, true)`)
		if _, err := postgres.Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), "format 99") {
			t.Errorf("got %v", err)
		}
	})
}
