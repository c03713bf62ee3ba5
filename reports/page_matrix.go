package reports

import (
	"cmp"
	"maps"
	"slices"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// matrix sets the guarantees against the faults that fired in judged scenarios.
type matrix struct {
	Links   []matrixLink
	Columns []matrixColumn
	Rows    []matrixRow
	Legend  []faultKind
	// These say which marks need explaining.
	Broken, Waived, Unconfirmed, NotMade bool
}

// faultKind is a fault without its settings. The zero value stands for no fault.
type faultKind struct {
	Link   history.Link
	Action history.Action
}

type matrixLink struct {
	Name    string
	Columns int
}

type matrixColumn struct {
	faultKind
	Scenarios int
	// First marks the first column of a link.
	First bool
}

type matrixRow struct {
	checks.Check
	Cells []matrixCell
}

// matrixCell counts scenarios. Where is the first of the gravest sort.
type matrixCell struct {
	Made, Broken, Waived, Unconfirmed int
	Where                             anchor
	First                             bool
}

func newMatrix(rec Record, scenarios []Scenario, anchors []anchor) matrix {
	met := map[faultKind][]int{}
	for i, s := range scenarios {
		if s.judged() {
			for kind := range faultKinds(rec.deciding(s)) {
				met[kind] = append(met[kind], i)
			}
		}
	}
	var m matrix
	for _, check := range checks.Of(rec.Run.Target.Kind) {
		m.Rows = append(m.Rows, matrixRow{Check: check})
	}
	for _, kind := range slices.SortedFunc(maps.Keys(met), func(a, b faultKind) int {
		return cmp.Or(cmp.Compare(a.Link, b.Link), cmp.Compare(a.Action, b.Action))
	}) {
		first := m.addColumn(kind, len(met[kind]))
		for r, row := range m.Rows {
			cell := matrixCell{First: first}
			for _, i := range met[kind] {
				cell.add(row.Name, scenarios[i], anchors[i])
			}
			m.Broken, m.Waived, m.Unconfirmed = m.Broken || cell.Broken > 0, m.Waived || cell.Waived > 0, m.Unconfirmed || cell.Unconfirmed > 0
			m.NotMade = m.NotMade || cell == matrixCell{First: first}
			m.Rows[r].Cells = append(row.Cells, cell)
		}
	}
	slices.SortFunc(m.Legend, func(a, b faultKind) int { return cmp.Compare(a.Action, b.Action) })
	return m
}

func (m *matrix) addColumn(kind faultKind, scenarios int) (first bool) {
	first = len(m.Columns) == 0 || m.Columns[len(m.Columns)-1].Link != kind.Link
	if first {
		m.Links = append(m.Links, matrixLink{Name: plain.Line(string(kind.Link))})
	}
	m.Links[len(m.Links)-1].Columns++
	m.Columns = append(m.Columns, matrixColumn{kind, scenarios, first})
	if action := (faultKind{Action: kind.Action}); action.Meaning() != "" && !slices.Contains(m.Legend, action) {
		m.Legend = append(m.Legend, action)
	}
	return first
}

func (c *matrixCell) add(check checks.Name, s Scenario, at anchor) {
	switch {
	case s.breaks(check):
		if c.Broken++; c.Broken == 1 {
			c.Where = at
		}
	case s.waives(check):
		if c.Waived++; c.Waived+c.Broken == 1 {
			c.Where = at
		}
	case slices.ContainsFunc(s.Violations, func(v checks.Violation) bool { return v.Check == check }):
		if c.Unconfirmed++; c.Unconfirmed+c.Waived+c.Broken == 1 {
			c.Where = at
		}
	case !slices.Contains(s.NotMade, check):
		c.Made++
	}
}

func faultKinds(h history.History) map[faultKind]bool {
	kinds := map[faultKind]bool{}
	for _, event := range h.Events {
		switch f := event.Fact.(type) {
		case history.Fired:
			if f.Action != history.ActionKill {
				kinds[faultKind{f.Link, f.Action}] = true
			}
		case history.Killed:
			kinds[faultKind{Action: history.ActionKill}] = true
		}
	}
	if len(kinds) == 0 {
		kinds[faultKind{}] = true
	}
	return kinds
}

// Meaning says what the action does, for a reader who is no network engineer.
func (k faultKind) Meaning() string {
	return map[history.Action]string{
		history.ActionLatency:   "bytes arrive late",
		history.ActionReset:     "the connection is broken off",
		history.ActionClose:     "the connection is closed early",
		history.ActionRefuse:    "new connections are refused",
		history.ActionBlackhole: "attempts to connect time out",
		history.ActionStall:     "bytes stop arriving",
		history.ActionCut:       "a message ends part way",
		history.ActionSlice:     "a message arrives in pieces",
		history.ActionBandwidth: "bytes arrive slowly",
		history.ActionSlow:      "the other side is slow to act",
		history.ActionStatus:    "the reply has an error status",
		history.ActionJunk:      "the reply is unreadable",
		history.ActionKill:      "the target is killed",
	}[k.Action]
}
