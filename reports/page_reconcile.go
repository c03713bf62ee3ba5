package reports

import (
	"slices"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// reconciliation is a table of counts over all judged scenarios.
type reconciliation struct {
	About string
	Head  []string
	Rows  []countRow
	Total []countCell
}

type countRow struct {
	Label string
	Cells []countCell
}

type countCell struct {
	N int
	// Wrong marks a count that should have been zero.
	Wrong bool
}

// add counts something that should not happen.
func (c *countCell) add(n int) { c.N, c.Wrong = c.N+n, c.Wrong || n > 0 }

func newReconciliation(head, labels []string) reconciliation {
	t := reconciliation{Head: head}
	for _, label := range labels {
		t.Rows = append(t.Rows, countRow{label, make([]countCell, len(head)-1)})
	}
	return t
}

// total sums the columns, and drops the rows that have nothing.
func (t *reconciliation) total() {
	t.Total = make([]countCell, len(t.Head)-1)
	t.Rows = slices.DeleteFunc(t.Rows, func(row countRow) bool { return slices.Equal(row.Cells, t.Total) })
	for _, row := range t.Rows {
		for i, cell := range row.Cells {
			t.Total[i] = countCell{t.Total[i].N + cell.N, t.Total[i].Wrong || cell.Wrong}
		}
	}
}

func reconcile(rec Record, scenarios []Scenario) reconciliation {
	judged := slices.DeleteFunc(slices.Clone(scenarios), func(s Scenario) bool { return !s.judged() })
	return reconcileRelay(rec, judged)
}

// story tells in plain words what happened in a history.
func story(h history.History, subjects []string) []string {
	named := map[string]bool{}
	for _, subject := range subjects {
		named[subject] = true
	}
	sentences := relayStory(h, named)
	for i, sentence := range sentences {
		sentences[i] = plain.Clip(plain.Line(sentence), maxMessage)
	}
	return sentences
}
