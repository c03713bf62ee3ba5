package examples_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/indoubt/indoubt/ingest/txn"
)

const topologyItems = 4

// TestTopology runs the pipeline as it would be deployed, every part in a container. The broker is
// kfake, which is not Apache Kafka.
func TestTopology(t *testing.T) {
	site := startSite(t)
	console := "http://" + site.address("provider", 8090) + "/fixture/"

	var enough atomic.Bool
	var load errgroup.Group
	load.Go(func() (err error) {
		for round := 0; err == nil && !enough.Load(); round++ {
			err = fetchJSON(t.Context(), http.MethodPost, console+"updates", hotelStay(round), new(json.RawMessage))
			time.Sleep(50 * time.Millisecond)
		}
		return err
	})
	t.Cleanup(func() { _ = load.Wait() })

	site.awaitWork("worker1")
	site.awaitWork("worker2")
	site.kill("worker1")
	site.awaitWork("worker2")
	site.kill("postgres")
	site.restart("postgres")
	site.awaitWork("worker2")
	site.restart("worker1")
	site.awaitWork("worker1")
	enough.Store(true)
	site.must(load.Wait())

	var truth struct {
		Accounts []struct {
			ID    string `json:"account_id"`
			Rows  int64  `json:"transactions"`
			Total int64  `json:"total_minor"`
		}
	}
	site.must(fetchJSON(t.Context(), http.MethodGet, console+"accounts", "", &truth))
	want := map[string]accountSums{}
	for _, account := range truth.Accounts {
		want[account.ID] = accountSums{account.Rows, account.Total, account.Total}
	}
	site.await("the ledger and the budgets to equal the provider's", func() error {
		got, err := storedSums(t.Context(), site.databaseURL(site.address("postgres", 5432)))
		if err == nil && !maps.Equal(got, want) {
			err = fmt.Errorf("stored %v, want %v", got, want)
		}
		return err
	})
	if got := publishedSums(t, site.kcat()); len(want) != topologyItems || !maps.Equal(got, want) {
		t.Errorf("the events that kcat read add up to %v, want %v", got, want)
	}
	t.Logf("rows, ledger total and budget total by account: %v", want)
}

// hotelStay is an update of two pages: purchases and a new hold, while the item's last hold posts for
// more and the posting before that is corrected.
func hotelStay(round int) string {
	item, stay := round%topologyItems, round/topologyItems
	added, rest := fmt.Sprintf(`{"transaction_id": "hold%d", "amount": 320.00, "pending": true}`, stay), ""
	if stay > 0 {
		added += fmt.Sprintf(`, {"transaction_id": "stay%d", "amount": 345.82, "pending_transaction_id": "hold%[1]d"}`, stay-1)
		rest = fmt.Sprintf(`, "removed": ["hold%d"]`, stay-1)
	}
	if stay > 1 {
		rest += fmt.Sprintf(`, "modified": [{"transaction_id": "stay%d", "amount": 575.67}], "resent": ["hold%[1]d"]`, stay-2)
	}
	return fmt.Sprintf(`{"item_id": "item%d", "purchases": 50, "page_size": 30, "added": [%s]%s}`, item, added, rest)
}

type accountSums struct{ rows, ledger, budget int64 }

func storedSums(ctx context.Context, url string) (map[string]accountSums, error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close(ctx) }()
	rows, _ := conn.Query(ctx, `
		SELECT account_id, count(*), sum(amount), (SELECT coalesce(sum(total), 0) FROM budgets b WHERE b.account_id = t.account_id)
		FROM transactions t WHERE NOT removed GROUP BY 1`)
	var account string
	var sums accountSums
	all := map[string]accountSums{}
	_, err = pgx.ForEachRow(rows, []any{&account, &sums.rows, &sums.ledger, &sums.budget}, func() error {
		all[account] = sums
		return nil
	})
	return all, err
}

// publishedSums is a consumer of its own: it keeps each transaction's highest version.
func publishedSums(t *testing.T, lines string) map[string]accountSums {
	t.Helper()
	latest := map[txn.Key]txn.Event{}
	for line := range strings.Lines(lines) {
		event, err := txn.ParseEvent([]byte(line))
		if err != nil {
			t.Fatalf("kcat printed %q: %v", line, err)
		}
		if event.Version > latest[event.Key].Version {
			latest[event.Key] = event
		}
	}
	all := map[string]accountSums{}
	for key, event := range latest {
		if sums := all[key.Account]; event.Type != txn.Removed {
			all[key.Account] = accountSums{sums.rows + 1, sums.ledger + event.Amount, sums.budget + event.Amount}
		}
	}
	return all
}

func fetchJSON[T any](ctx context.Context, method, url, body string, into *T) error {
	reply, err := fetchText(ctx, method, url, body)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(reply), into)
}

func fetchText(ctx context.Context, method, url, body string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewBufferString(body))
	if err != nil {
		return "", err
	}
	// A bare transport, because a proxy named in the environment cannot reach a container.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %d: %s", url, response.StatusCode, reply)
	}
	return string(reply), err
}
