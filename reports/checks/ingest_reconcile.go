package checks

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// Tally is a number of rows and their sum in minor units.
type Tally struct {
	Rows  int
	Total int64
}

// Account sets what the provider has for one account beside what the pipeline had at the end.
type Account struct {
	// Currency is empty for an account that only the pipeline knows.
	Account, Currency string
	Provider, Ledger  Tally
	// LedgerDiffers is also set where the tallies agree and the rows do not.
	LedgerDiffers bool
	// Events counts repeats too. These three mean nothing unless Inputs.Ingest.Events is set.
	Events, LostEvents, PhantomEvents int
	// Budget means nothing unless Inputs.Ingest.Budget is set.
	Budget        int64
	BudgetDiffers bool
}

// ReconcileAccounts adds up a pipeline's history by account, as the checks do.
func ReconcileAccounts(h history.History) []Account {
	b := keepBooks(h)
	rows := b.reconcile()
	places := make(map[*account]*Account, len(rows))
	for i, a := range b.accounts {
		places[a] = &rows[i]
	}
	for _, t := range b.transactions {
		var found differences
		b.eventDifferences(&found, t)
		for _, v := range found {
			if v.Check == LostEvent {
				places[t.account].LostEvents++
			} else {
				places[t.account].PhantomEvents++
			}
		}
	}
	return rows
}

func (b *books) reconcile() []Account {
	rows := make([]Account, len(b.accounts))
	places := make(map[*account]*Account, len(rows))
	for i, a := range b.accounts {
		rows[i], places[a] = Account{Account: a.name, Currency: a.currency, Events: a.events, Budget: a.budget}, &rows[i]
	}
	for _, t := range b.transactions {
		row, due := places[t.account], 0
		if t.live {
			due = 1
		}
		row.Provider = Tally{row.Provider.Rows + due, row.Provider.Total + t.share()}
		for amount, copies := range t.rows {
			row.Ledger = Tally{row.Ledger.Rows + copies, row.Ledger.Total + amount*int64(copies)}
		}
		row.LedgerDiffers = row.LedgerDiffers || t.copies != due || t.rows[t.amount] != due
	}
	for i := range rows {
		rows[i].BudgetDiffers = b.inputs.Ingest.Budget && rows[i].Budget != rows[i].Provider.Total
	}
	return rows
}

// comparisons treats the provider's state as the scenario's expectation.
func (b *books) comparisons() (all []Comparison) {
	for _, row := range b.reconcile() {
		a := b.byAccount[row.Account]
		tally := func(t Tally) string { return fmt.Sprintf("%s in %s", a.money(t.Total), plain.Count(t.Rows, "row")) }
		all = append(all, Comparison{"ledger of " + a.name, tally(row.Provider), tally(row.Ledger), !row.LedgerDiffers})
		if b.inputs.Ingest.Budget {
			all = append(all, Comparison{"budget of " + a.name, a.money(row.Provider.Total), a.money(row.Budget), !row.BudgetDiffers})
		}
	}
	return all
}

// expectations holds the pipeline to the scenario's own counts. They rest on the clock if it is still behind.
func (b *books) expectations(behind bool) (all []Comparison, unmet differences) {
	if len(b.inputs.Ingest.Expect) == 0 {
		return nil, nil
	}
	rows, events := map[string]int{}, map[string]int{}
	for _, t := range b.transactions {
		rows[t.id] += t.copies
		events[t.id] += t.events
	}
	compare := func(id, what string, allowed []int, count int) {
		if len(allowed) == 0 {
			return
		}
		words := make([]string, len(allowed))
		for i, n := range allowed {
			words[i] = strconv.Itoa(n)
		}
		c := Comparison{what + "s of " + id, either(words), strconv.Itoa(count), slices.Contains(allowed, count)}
		if all = append(all, c); !c.Met {
			unmet.add(behind, Unexpected, id, fmt.Sprintf("%q has %s, and the scenario expects %s", id, plain.Count(count, what), c.Expected))
		}
	}
	for _, e := range b.inputs.Ingest.Expect {
		compare(e.ID, "row", e.Rows, rows[e.ID])
		compare(e.ID, "event", e.Events, events[e.ID])
	}
	return all, unmet
}
