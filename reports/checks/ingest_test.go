package checks_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
)

type pipelineFacts = []history.Fact

func ledgerRow(id string, amount int64) history.Row {
	return history.Row{Account: "acc", ID: id, Amount: amount}
}

// offer is an update and its being served.
func offer(number int, changes ...history.Change) pipelineFacts {
	return pipelineFacts{history.Updated{Update: number, Item: "alice", Changes: changes}, history.Served{Item: "alice", Through: number}}
}

func edit(e history.Edit, row history.Row) history.Change {
	change := history.Change{Edit: e, Row: row, Currency: "USD", Pending: row.ID == "P"}
	if row.ID == "Q" {
		change.Replaces = "P"
	}
	return change
}

func gains(rows ...history.Row) history.Looked { return history.Looked{Appeared: rows} }

func swaps(gone history.Row, appeared ...history.Row) history.Looked {
	return history.Looked{Gone: []history.Row{gone}, Appeared: appeared}
}

func announces(row history.Row) history.Published {
	return history.Published{Account: row.Account, ID: row.ID, Amount: &row.Amount}
}

func retracts(row history.Row) history.Published {
	return history.Published{Account: row.Account, ID: row.ID, Removed: true}
}

func budgetOf(amount int64) history.Totalled {
	return history.Totalled{Totals: []history.Total{{Account: "acc", Amount: amount}}}
}

func pipelineHistory(sees history.IngestInputs, end history.Settled, parts ...pipelineFacts) history.History {
	h := history.History{Inputs: history.Inputs{Kind: history.KindIngest, Ingest: sees, Timeouts: history.Timeouts{Settle: 8 * time.Second}}}
	for _, fact := range append(slices.Concat(parts...), end, history.Ended{}) {
		h.Events = append(h.Events, history.Event{Fact: fact})
	}
	return h
}

func TestPipelineChecks(t *testing.T) {
	var (
		p, q, a, a12 = ledgerRow("P", 32000), ledgerRow("Q", 34582), ledgerRow("A", 1000), ledgerRow("A", 1200)
		hold         = offer(1, edit(history.EditAdded, p))
		posting      = offer(2, edit(history.EditAdded, q), edit(history.EditRemoved, p))
		withdrawal   = offer(2, edit(history.EditRemoved, p))
		purchase     = offer(1, edit(history.EditAdded, a))
		tip          = offer(2, edit(history.EditModified, a12))
		untip        = offer(3, edit(history.EditModified, a))
		andBack      = slices.Concat(purchase, pipelineFacts{gains(a)}, tip, pipelineFacts{swaps(a, a12)}, untip, pipelineFacts{swaps(a12, a)})
		alert        = history.Alerted{Crossing: "acc food"}
		ledger       = history.IngestInputs{}
		budget       = history.IngestInputs{Budget: true}
		events       = history.IngestInputs{Events: true}
		bare         = history.Published{Account: "acc", ID: "A"}
	)
	for name, c := range map[string]struct {
		sees  history.IngestInputs
		facts []pipelineFacts
		want  string // the checks, each with ~ if it rests on the clock
	}{
		"hold posts":             {events, []pipelineFacts{hold, {gains(p), announces(p)}, posting, {swaps(p, q), announces(q), retracts(p), announces(p), gains()}}, ""},
		"row twice for a moment": {ledger, []pipelineFacts{purchase, {gains(a), gains(a), swaps(a)}}, "extra-transaction"},
		"hold beside posting":    {ledger, []pipelineFacts{hold, {gains(p)}, posting, {gains(q), swaps(p)}}, "extra-transaction"},
		"removal not applied":    {ledger, []pipelineFacts{hold, {gains(p)}, withdrawal}, "extra-transaction~"},
		"removed row returns":    {ledger, []pipelineFacts{hold, {gains(p)}, withdrawal, {swaps(p)}, offer(3, edit(history.EditResent, p)), {gains(p)}}, "extra-transaction"},
		"row from nowhere":       {ledger, []pipelineFacts{purchase, {gains(a, ledgerRow("X", 1))}}, "extra-transaction"},
		"never stored":           {ledger, []pipelineFacts{purchase}, "lost-transaction~"},
		"stored and dropped":     {ledger, []pipelineFacts{purchase, {gains(a), swaps(a)}}, "lost-transaction"},
		"stale amount":           {ledger, []pipelineFacts{purchase, {gains(a)}, tip}, "wrong-amount~"},
		"invented amount":        {ledger, []pipelineFacts{purchase, {gains(ledgerRow("A", 999))}}, "wrong-amount"},
		"budget lags":            {budget, []pipelineFacts{purchase, {gains(a)}}, "wrong-budget~"},
		"budget counts twice":    {budget, []pipelineFacts{purchase, {gains(a), budgetOf(2000)}}, "wrong-budget"},
		"budget briefly wrong":   {budget, []pipelineFacts{purchase, {gains(a), budgetOf(2000), budgetOf(1000)}}, ""},
		"change unpublished":     {events, []pipelineFacts{purchase, {gains(a), announces(a)}, tip, {swaps(a, a12)}}, "lost-event~"},
		"return unpublished":     {events, []pipelineFacts{andBack, {announces(a), announces(a12), announces(a12)}}, "lost-event~"},
		"return, any order":      {events, []pipelineFacts{andBack, {announces(a), announces(a), announces(a12)}}, ""},
		"return, amountless":     {events, []pipelineFacts{andBack, {bare, bare, bare}}, ""},
		"return, one too few":    {events, []pipelineFacts{andBack, {bare, bare}}, "lost-event~"},
		"detour never stored":    {events, []pipelineFacts{purchase, {gains(a), announces(a)}, tip, untip}, ""},
		"row written anew":       {events, []pipelineFacts{purchase, {gains(a), announces(a), swaps(a), gains(a)}}, ""},
		"removal unpublished":    {events, []pipelineFacts{hold, {gains(p), announces(p)}, withdrawal, {swaps(p)}}, "lost-event~"},
		"amountless events":      {events, []pipelineFacts{purchase, {gains(a), bare}, tip, {swaps(a, a12), bare}}, ""},
		"one amountless event":   {events, []pipelineFacts{purchase, {gains(a), bare}, tip, {swaps(a, a12)}}, "lost-event~"},
		"event without commit":   {events, []pipelineFacts{hold, {announces(p), gains()}, withdrawal}, "phantom-event"},
		"event before commit":    {events, []pipelineFacts{hold, {announces(p), gains(), gains(p)}}, ""},
		"commit missed by looks": {events, []pipelineFacts{hold, withdrawal, {announces(p), retracts(p), gains()}}, ""},
		"false removal":          {events, []pipelineFacts{purchase, {gains(a), announces(a), retracts(a)}}, "phantom-event"},
		"alert twice":            {ledger, []pipelineFacts{purchase, {gains(a), alert, alert, alert}}, "duplicate-alert"},
		"alert after a fall":     {ledger, []pipelineFacts{hold, {gains(p), alert}, posting, {swaps(p, q), alert}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			j, got := checks.Judge(pipelineHistory(c.sees, history.Settled{Expired: true}, c.facts...)), ""
			for _, v := range j.Violations {
				got += string(v.Check) + map[bool]string{true: "~"}[v.Clock]
			}
			if got != c.want || (j.Verdict == checks.Pass) != (c.want == "") {
				t.Errorf("got %s with %q, want %q: %+v", j.Verdict, got, c.want, j)
			}
		})
	}
}

func TestTheTextbookBudgetIsShownBesideTheTruth(t *testing.T) {
	g, p, q := NewWithT(t), ledgerRow("P", 32000), ledgerRow("Q", 34582)
	h := pipelineHistory(history.IngestInputs{Budget: true, Events: true}, history.Settled{Expired: true},
		offer(1, edit(history.EditAdded, p)), pipelineFacts{gains(p), announces(p)},
		offer(2, edit(history.EditAdded, q), edit(history.EditRemoved, p)), pipelineFacts{swaps(p, q), announces(q), budgetOf(66582)})
	j := checks.Judge(h)
	g.Expect(j.Violations[0].Message).To(Equal(`The budget of account "acc" stands at 665.82 USD after 8.0 s to catch up, against the true 345.82 USD.`))
	g.Expect(j.NotMade).To(ConsistOf(checks.DuplicateAlert))
	g.Expect(checks.ReconcileAccounts(h)).To(Equal([]checks.Account{{Account: "acc", Currency: "USD", Provider: checks.Tally{Rows: 1, Total: 34582},
		Ledger: checks.Tally{Rows: 1, Total: 34582}, Events: 2, LostEvents: 1, Budget: 66582, BudgetDiffers: true}}))
}

func TestDuplicateAlertIsMadeOnlyOnceAnAlertIsSeen(t *testing.T) {
	g, a := NewWithT(t), ledgerRow("A", 1000)
	notMade := func(facts ...history.Fact) []checks.Name {
		sees := history.IngestInputs{Alerts: true}
		return checks.Judge(pipelineHistory(sees, history.Settled{}, offer(1, edit(history.EditAdded, a)), facts)).NotMade
	}
	g.Expect(notMade(gains(a))).To(ContainElement(checks.DuplicateAlert))
	g.Expect(notMade(gains(a), history.Alerted{Crossing: "food"})).NotTo(ContainElement(checks.DuplicateAlert))
}

func TestAPipelineNeverPassesUnseen(t *testing.T) {
	a := ledgerRow("A", 1000)
	purchase, stored := offer(1, edit(history.EditAdded, a)), pipelineFacts{gains(a)}
	for reason, h := range map[string]history.History{
		"nothing to judge":        pipelineHistory(history.IngestInputs{}, history.Settled{}),
		"before it had caught up": pipelineHistory(history.IngestInputs{}, history.Settled{}, purchase),
		"no such table":           pipelineHistory(history.IngestInputs{}, history.Settled{Expired: true, Unreadable: "no such table"}, purchase),
		"never fetched all of update 2": pipelineHistory(history.IngestInputs{}, history.Settled{Expired: true},
			purchase, stored, offer(2, edit(history.EditResent, a))[:1]),
	} {
		NewWithT(t).Expect(checks.Judge(h)).To(And(HaveField("Verdict", checks.Inconclusive), HaveField("Reason", ContainSubstring(reason))))
	}
}

// purchasesHistory has five events for each purchase.
func purchasesHistory(count int, stored bool) history.History {
	var facts pipelineFacts
	for i := range count {
		row := ledgerRow(fmt.Sprint("t", i), 100)
		facts = append(facts, offer(i+1, edit(history.EditAdded, row))...)
		if stored {
			facts = append(facts, gains(row), announces(row), budgetOf(int64(100*(i+1))))
		}
	}
	return pipelineHistory(history.IngestInputs{Budget: stored, Events: true}, history.Settled{Expired: true}, facts)
}

func TestManyLostTransactionsAreCounted(t *testing.T) {
	violations := checks.Judge(purchasesHistory(500, false)).Violations
	NewWithT(t).Expect(violations).To(And(HaveLen(11), ContainElement(HaveField("Message", ContainSubstring("490 more")))))
}

func BenchmarkJudgingAPipeline(b *testing.B) {
	for _, events := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(events), func(b *testing.B) {
			h := purchasesHistory(events/5, true)
			b.ReportAllocs()
			for b.Loop() {
				if j := checks.Judge(h); j.Verdict != checks.Pass {
					b.Fatal(j)
				}
			}
		})
	}
}
