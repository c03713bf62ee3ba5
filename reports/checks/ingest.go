package checks

import (
	"fmt"
	"slices"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// The checks of a pipeline.
const (
	ExtraTransaction Name = "extra-transaction"
	LostTransaction  Name = "lost-transaction"
	WrongAmount      Name = "wrong-amount"
	LostEvent        Name = "lost-event"
	PhantomEvent     Name = "phantom-event"
	WrongBudget      Name = "wrong-budget"
	DuplicateAlert   Name = "duplicate-alert"
)

// violationsSpelled is how many violations of one check are spelled out before the rest are counted.
const violationsSpelled = 10

func ingestChecks() []Check {
	return []Check{
		{ExtraTransaction, "The ledger holds only live transactions, each once, and never a hold beside its posting."},
		{LostTransaction, "Every live transaction is in the ledger."},
		{WrongAmount, "Every row has the provider's latest amount."},
		{LostEvent, "Every change to the ledger is published."},
		{PhantomEvent, "Every event is a change that was committed."},
		{WrongBudget, "Each budget total is the sum of the account's live transactions."},
		{DuplicateAlert, "Each crossing of a budget is announced once."},
	}
}

func judgeIngest(h history.History) findings {
	b := keepBooks(h)
	f := findings{violations: b.caught, notMade: b.notMade()}
	switch {
	case b.settled == nil:
		f.doubt = "the scenario did not wait for the pipeline to settle"
	case b.settled.Unreadable != "":
		f.doubt = b.settled.Unreadable
	default:
		found := slices.Concat(b.ledgerDifferences(), b.downstreamDifferences())
		expected, unmet := b.expectations(len(found) > 0)
		f.comparisons = append(b.comparisons(), expected...)
		for _, v := range append(found, unmet...) {
			if v.Clock && !b.settled.Expired {
				f.doubt = "the wait for the pipeline ended before it had caught up"
			} else {
				f.violations = append(f.violations, v)
			}
		}
		if update := b.unfetched(); update > 0 {
			f.doubt = fmt.Sprintf("the pipeline never fetched all of update %d", update)
		} else if len(b.transactions) == 0 {
			f.doubt = "the provider had no transactions, so there was nothing to judge"
		}
	}
	f.violations = abridge(f.violations)
	return f
}

func (b *books) notMade() (names []Name) {
	in := b.inputs.Ingest
	if !in.Events {
		names = append(names, LostEvent, PhantomEvent)
	}
	if !in.Budget {
		names = append(names, WrongBudget)
	}
	// A query that finds no alert may be one that never can.
	if !in.Alerts || len(b.alerts) == 0 {
		names = append(names, DuplicateAlert)
	}
	return names
}

// abridge replaces a check's violations beyond the first few with one that counts them.
func abridge(all []Violation) (kept []Violation) {
	counts, rest := map[Name]int{}, map[Name]int{}
	for _, v := range all {
		switch counts[v.Check]++; {
		case counts[v.Check] <= violationsSpelled:
			kept = append(kept, v)
		case counts[v.Check] == violationsSpelled+1:
			rest[v.Check], kept = len(kept), append(kept, Violation{Check: v.Check, Clock: v.Clock})
		case !v.Clock:
			kept[rest[v.Check]].Clock = false
		}
	}
	for check, i := range rest {
		kept[i].Message = fmt.Sprintf("The history has %s of this kind.", plain.Count(counts[check]-violationsSpelled, "more violation"))
	}
	return kept
}

// Standing is how a pipeline compares with the provider at the end of a history that is still growing.
type Standing struct {
	// Ledger reports that every update has been fetched and that the ledger is right. Whole reports
	// that the events and budgets are right as well.
	Ledger, Whole bool
	// Broken reports a violation that nothing can take back.
	Broken bool
}

// Stand tells a runner whether to wait on.
func Stand(h history.History) Standing {
	b := keepBooks(h)
	ledger := b.unfetched() == 0 && len(b.ledgerDifferences()) == 0
	return Standing{Ledger: ledger, Whole: ledger && len(b.downstreamDifferences()) == 0, Broken: len(b.caught) > 0}
}
