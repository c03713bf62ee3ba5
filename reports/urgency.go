package reports

import (
	"cmp"
	"slices"

	"github.com/indoubt/indoubt/reports/checks"
)

// urgency orders scenarios by how much they need a reader. Those before clean do.
type urgency int

const (
	failed urgency = iota
	inconclusive
	reserved
	clean
	skipped
)

func (u urgency) String() string {
	return [...]string{"Failed", "Inconclusive", "Passed with a reservation", "Passed", "Skipped"}[u]
}

func (s Scenario) urgency() urgency {
	switch {
	case s.Verdict == checks.Fail:
		return failed
	case s.Verdict == checks.Skipped:
		return skipped
	case s.Verdict != checks.Pass:
		return inconclusive
	case len(s.Waived)+len(s.Suspected) > 0:
		return reserved
	}
	return clean
}

func failuresFirst(scenarios []Scenario) []Scenario {
	return slices.SortedStableFunc(slices.Values(scenarios), func(a, b Scenario) int { return cmp.Compare(a.urgency(), b.urgency()) })
}
