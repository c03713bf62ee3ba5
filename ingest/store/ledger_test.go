package store_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/indoubt/indoubt/fixtures/services/servicetest"
	"github.com/indoubt/indoubt/ingest/store"
	"github.com/indoubt/indoubt/ingest/txn"
)

func TestDeliveriesThatTheTextbookGetsWrong(t *testing.T) {
	db := empty(t)
	p, q, a := adding(hold()), adding(posting()), adding(purchase("A", 1000))
	for _, c := range []struct {
		pages         []txn.Page
		total, events string
	}{
		{[]txn.Page{p, q}, "34582", "added P 1, removed P 2, added Q 1"},
		{[]txn.Page{p, q, p, q}, "34582", "added P 1, removed P 2, added Q 1"},
		{[]txn.Page{q, p}, "34582", "added Q 1"},
		{[]txn.Page{adding(hold(), posting())}, "34582", "added Q 1"},
		{[]txn.Page{p, removing("P"), removing("P")}, "0", "added P 1, removed P 2"},
		{[]txn.Page{a, removing("A"), a}, "0", "added A 1, removed A 2"},
		{[]txn.Page{a, adding(purchase("A", 1200)), a}, "1000", "added A 1, modified A 2, modified A 3"},
		{[]txn.Page{adding(purchase("A", 1000), purchase("A", 1200))}, "1200", "added A 1"},
		{[]txn.Page{a, adding(purchase("B", 1000))}, "2000", "added A 1, added B 1"},
	} {
		reset(t, db)
		for _, page := range c.pages {
			deliver(t, db, "item", page)
		}
		expect(t, db, c.events, `SELECT string_agg(concat_ws(' ', type, transaction_id, version), ', ' ORDER BY id) FROM outbox`)
		apply(t, db, drain(t, db)...)
		expect(t, db, c.total, ledgerTotal)
		expect(t, db, c.total, budgetTotal)
	}
}

func TestLedgerAndBudgetsFollowAModel(t *testing.T) {
	db := empty(t)
	ids := rapid.SampledFrom([]string{"A", "B", "C", "D", "E"})
	transactions := rapid.Custom(func(t *rapid.T) txn.Transaction {
		tr := purchase(ids.Draw(t, "id"), rapid.Int64Range(-2, 3).Draw(t, "amount"))
		tr.Date = rapid.SampledFrom([]string{"2026-03-31", "2026-04-01"}).Draw(t, "date")
		tr.Category = rapid.SampledFrom([]string{"TRAVEL", "FOOD"}).Draw(t, "category")
		tr.Hold = rapid.SampledFrom([]string{"", "", "", "A"}).Draw(t, "hold")
		return tr
	})
	rapid.Check(t, func(t *rapid.T) {
		reset(t, db)
		latest, gone := map[string]txn.Transaction{}, map[string]bool{}
		for range rapid.IntRange(1, 4).Draw(t, "pages") {
			page := adding(rapid.SliceOfN(transactions, 0, 5).Draw(t, "upserts")...)
			for _, tr := range page.Upserts {
				latest[tr.ID] = tr
				gone[tr.Hold] = gone[tr.Hold] || tr.Hold != tr.ID
			}
			for _, id := range rapid.SliceOfN(ids, 0, 1).Draw(t, "removed") {
				page.Removed, gone[id] = removing(id).Removed, true
			}
			deliver(t, db, "item", page)
			if events := deliver(t, db, "item", page); events != 0 {
				t.Fatalf("a repeat wrote %d events", events)
			}
		}
		var rows []string
		for _, id := range slices.Sorted(maps.Keys(latest)) {
			if tr := latest[id]; !gone[id] {
				rows = append(rows, fmt.Sprint(id, " ", tr.Amount, " ", tr.Date, " ", tr.Category))
			}
		}
		expect(t, db, strings.Join(rows, ","),
			`SELECT string_agg(concat_ws(' ', transaction_id, amount, date, category), ',' ORDER BY transaction_id) FROM transactions WHERE NOT removed`)

		events := drain(t, db)
		for batch := range slices.Chunk(rapid.Permutation(slices.Concat(events, events)).Draw(t, "order"), 4) {
			apply(t, db, batch...)
		}
		expect(t, db, "0", `SELECT count(*) FROM (SELECT FROM (
			SELECT date_trunc('month', date)::date, category COLLATE "C", amount FROM transactions WHERE NOT removed
			UNION ALL SELECT month, category, -total FROM budgets
		) sides (month, category, amount) GROUP BY month, category HAVING sum(amount) <> 0) unequal`)
	})
}

func TestAFailedPageVoidsTheUpdate(t *testing.T) {
	db := empty(t)
	mutated := errors.New("mutation during pagination")
	_, err := store.Ledger{DB: db}.Commit(t.Context(), "item", "", func(yield func(txn.Page, error) bool) {
		_ = yield(adding(hold()), nil) && yield(txn.Page{}, mutated)
	})
	if !errors.Is(err, mutated) {
		t.Fatalf("got %v", err)
	}
	expect(t, db, "0", `SELECT count(*) FROM (SELECT FROM transactions UNION ALL SELECT FROM outbox UNION ALL SELECT FROM cursors) kept`)
}

func TestOfTwoSyncsFromOneCursorOneCommits(t *testing.T) {
	db := empty(t)
	finish := stall(t, db, "item", adding(purchase("A", 1200)))
	var stale errgroup.Group
	stale.Go(func() error {
		_, err := store.Ledger{DB: db}.Commit(t.Context(), "item", "", update(adding(purchase("A", 1000))))
		return err
	})
	awaitBlocked(t, db)
	must(t, finish())
	if err := stale.Wait(); !errors.Is(err, store.ErrCursorMoved) {
		t.Errorf("the second sync gave %v", err)
	}
	expect(t, db, "1200", ledgerTotal)
}

// Two items take no common lock, so only the unique key stands between the hold and its posting.
func TestAHoldRacingItsPosting(t *testing.T) {
	db := empty(t)
	for _, pages := range [][2]txn.Page{{adding(hold()), adding(posting())}, {adding(posting()), adding(hold())}} {
		reset(t, db)
		finish := stall(t, db, "one", pages[0])
		var second errgroup.Group
		second.Go(func() error {
			_, err := store.Ledger{DB: db}.Commit(t.Context(), "two", "", update(pages[1]))
			return err
		})
		awaitBlocked(t, db)
		must(t, errors.Join(finish(), second.Wait()))
		apply(t, db, drain(t, db)...)
		expect(t, db, "34582", ledgerTotal)
		expect(t, db, "34582", budgetTotal)
	}
}

func TestTheServerFreesTheLockOfASilentClient(t *testing.T) {
	t.Parallel()
	url := servicetest.Postgres(t)
	db := migrated(t, url)
	// The timeout also bounds the client's connect and statements, which a busy machine makes slow.
	finish := stall(t, connect(t, url, 5*time.Second), "item", adding(hold()))
	deliver(t, db, "item", adding(purchase("A", 1000)))
	if finish() == nil {
		t.Error("the silent client committed")
	}
	expect(t, db, "1000", ledgerTotal)
}

func TestAnEventThatCommitsLateIsPublished(t *testing.T) {
	db := empty(t)
	finish := stall(t, db, "slow", adding(hold()))
	deliver(t, db, "quick", adding(purchase("A", 1000)))
	first := drain(t, db)
	must(t, finish())
	if second := drain(t, db); len(first) != 1 || len(second) != 1 || second[0].Transaction != hold() {
		t.Errorf("published %+v, then %+v", first, second)
	}
}

func TestEventsStayUntilTheBrokerHasThem(t *testing.T) {
	db := empty(t)
	var page txn.Page
	for i := range 4500 {
		page.Upserts = append(page.Upserts, purchase(fmt.Sprint(i), 1))
	}
	deliver(t, db, "item", page)
	accepted := 0
	err := store.Outbox{DB: db}.Drain(t.Context(), func(_ context.Context, events []txn.Event) error {
		if accepted > 0 {
			return errors.New("refused")
		}
		accepted = len(events)
		return nil
	})
	if rest := len(drain(t, db)); err == nil || accepted+rest != 4500 {
		t.Errorf("%d events, then %v, then %d", accepted, err, rest)
	}
	expect(t, db, "0", `SELECT count(*) FROM outbox`)
}

func TestARepeatLeavesItsConnectionDurable(t *testing.T) {
	db := empty(t)
	deliver(t, db, "item", adding(hold()))
	deliver(t, db, "item", adding(hold()))
	expect(t, db, "on", `SELECT current_setting('synchronous_commit')`)
}
