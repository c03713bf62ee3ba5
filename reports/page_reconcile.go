package reports

import (
	"cmp"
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
	// Wrong marks a figure that does not reconcile.
	Wrong bool
	// Text, if set, is how to show N.
	Text string
}

func (c countCell) String() string { return cmp.Or(c.Text, plain.Number(c.N)) }

func (c *countCell) tally(n int, wrong bool) { c.N, c.Wrong = c.N+n, c.Wrong || wrong }

// row returns the cells of the row with a label, which it adds if need be.
func (t *reconciliation) row(label string) []countCell {
	if i := slices.IndexFunc(t.Rows, func(row countRow) bool { return row.Label == label }); i >= 0 {
		return t.Rows[i].Cells
	}
	t.Rows = append(t.Rows, countRow{label, make([]countCell, len(t.Head)-1)})
	return t.Rows[len(t.Rows)-1].Cells
}

// total sums the columns, and drops the rows that have nothing.
func (t *reconciliation) total() {
	t.Total = make([]countCell, len(t.Head)-1)
	t.Rows = slices.DeleteFunc(t.Rows, func(row countRow) bool { return slices.Equal(row.Cells, t.Total) })
	for _, row := range t.Rows {
		for i, cell := range row.Cells {
			t.Total[i].N += cell.N
		}
	}
}

func reconcile(rec Record, scenarios []Scenario) reconciliation {
	judged := slices.DeleteFunc(slices.Clone(scenarios), func(s Scenario) bool { return !s.judged() })
	if rec.Run.Target.Kind == history.KindIngest {
		return reconcilePipeline(rec, judged)
	}
	return reconcileRelay(rec, judged)
}

// story tells in plain words what happened in a history.
func story(h history.History, subjects []string) []string {
	named := map[string]bool{}
	for _, subject := range subjects {
		named[subject] = true
	}
	var sentences []string
	if h.Inputs.Kind == history.KindIngest {
		sentences = pipelineStory(h)
	} else {
		sentences = relayStory(h, named)
	}
	for i, sentence := range sentences {
		sentences[i] = plain.Clip(plain.Line(sentence), maxMessage)
	}
	return sentences
}
