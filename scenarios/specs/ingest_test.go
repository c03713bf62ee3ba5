package specs_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios/specs"
)

func TestPipelineMatchers(t *testing.T) {
	g, row := NewWithT(t), history.Row{Account: "alice-USD", ID: "txn_stay", Amount: 34582}
	result := func(budget int64) specs.Result {
		return specs.Result{History: history.History{
			Inputs: history.Inputs{Ingest: history.IngestInputs{Budget: true}},
			Events: []history.Event{
				{Fact: history.Updated{Update: 1, Changes: []history.Change{{Edit: history.EditAdded, Row: row, Currency: "USD"}}}},
				{Fact: history.Looked{Appeared: []history.Row{row}}},
				{Fact: history.Totalled{Totals: []history.Total{{Account: row.Account, Amount: budget}}}},
			},
		}}
	}
	right, wrong := result(34582), result(66582)
	g.Expect(right).To(And(specs.Reconcile(), specs.HaveLedger("alice-USD", 1, "345.82"), specs.HaveBudget("alice-USD", "345.82")))
	g.Expect(wrong).NotTo(Or(specs.Reconcile(), specs.HaveLedger("alice-USD", 2, "345.82"), specs.HaveBudget("alice-USD", "345.82")))
	g.Expect(specs.HaveBudget("bob-USD", "0").Match(right)).Error().To(MatchError(ContainSubstring("no account")))
	g.Expect(specs.HaveAlerts(0).Match(right)).Error().To(MatchError(ContainSubstring("no `alerts`")))
	right.History.Inputs.Ingest.Alerts = true
	g.Expect(right).To(And(specs.HaveAlerts(0), Not(specs.HaveAlerts(1))))
}
