package postgres

import (
	"testing"

	"github.com/indoubt/indoubt/fixtures/services/servicetest"
)

// A reload of the server's configuration passes over only what the session itself has set.
func TestEverySessionSetsItsOwnSynchronousCommit(t *testing.T) {
	url := servicetest.Postgres(t)
	for given, want := range map[string]string{"off": "on", "on": "on", "remote_apply": "remote_apply"} {
		j, err := Open(t.Context(), url+"&synchronous_commit="+given)
		if err != nil {
			t.Fatal(err)
		}
		var got, source string
		err = j.pool.QueryRow(t.Context(), `SELECT setting, source FROM pg_settings WHERE name = 'synchronous_commit'`).Scan(&got, &source)
		if got != want || source != "session" {
			t.Errorf("%s became %q, set by %q, %v", given, got, source, err)
		}
		_ = j.Close()
	}
}
