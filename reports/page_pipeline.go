package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

func reconcilePipeline(rec Record, scenarios []Scenario) reconciliation {
	const accounts, providerRows, ledgerRows, providerTotal, ledgerTotal, budgetTotal, events, lost, phantom = 0, 1, 2, 3, 4, 5, 6, 7, 8
	t := reconciliation{
		Head: []string{"Currency", "Accounts", "Provider's live rows", "Ledger rows", "Provider's total", "Ledger total", "Budget total", "Events", "Lost events", "Phantom events"},
		About: "What the provider had beside what the pipeline had when each judged scenario ended, added up. A figure is marked " +
			"if it differs for any account, even where the sums agree. Events may repeat. A dash is something that the target does not show.",
	}
	var seen history.IngestInputs
	for _, s := range scenarios {
		h := rec.deciding(s)
		seen.Budget, seen.Events = seen.Budget || h.Inputs.Ingest.Budget, seen.Events || h.Inputs.Ingest.Events
		for _, a := range checks.ReconcileAccounts(h) {
			row := t.row(cmp.Or(plain.Line(a.Currency), "Unknown"))
			row[accounts].N++
			row[providerRows].N += a.Provider.Rows
			row[providerTotal].N += int(a.Provider.Total)
			row[ledgerRows].tally(a.Ledger.Rows, a.Ledger.Rows != a.Provider.Rows)
			row[ledgerTotal].tally(int(a.Ledger.Total), a.LedgerDiffers)
			row[budgetTotal].tally(int(a.Budget), a.BudgetDiffers)
			row[events].N += a.Events
			row[lost].tally(a.LostEvents, a.LostEvents > 0)
			row[phantom].tally(a.PhantomEvents, a.PhantomEvents > 0)
		}
	}
	for _, row := range t.Rows {
		for i := range row.Cells {
			switch {
			case (i == budgetTotal && !seen.Budget) || (i >= events && !seen.Events):
				row.Cells[i] = countCell{Text: "–"}
			case providerTotal <= i && i <= budgetTotal:
				row.Cells[i].Text = plain.Grouped(history.Major(int64(row.Cells[i].N), row.Label))
			}
		}
	}
	slices.SortFunc(t.Rows, func(a, b countRow) int { return cmp.Compare(a.Label, b.Label) })
	return t
}

func pipelineStory(h history.History) []string {
	var updates, changes, pages, events int
	for _, event := range h.Events {
		switch f := event.Fact.(type) {
		case history.Updated:
			updates, changes = updates+1, changes+len(f.Changes)
		case history.Served:
			pages++
		case history.Published:
			events++
		}
	}
	live, rows := 0, 0
	for _, a := range checks.ReconcileAccounts(h) {
		live, rows = live+a.Provider.Rows, rows+a.Ledger.Rows
	}
	ending := fmt.Sprintf("At the end it had %s, and the pipeline's ledger had %s.", plain.Count(live, "live transaction"), plain.Count(rows, "row"))
	if h.Inputs.Ingest.Events {
		ending += " The pipeline published " + plain.Count(events, "event") + "."
	}
	return []string{fmt.Sprintf("The provider offered %s in %s, and served %s. %s",
		plain.Count(changes, "change"), plain.Count(updates, "update"), plain.Count(pages, "page"), ending)}
}
