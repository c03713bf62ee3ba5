package specs

import (
	"fmt"
	"slices"

	"github.com/onsi/gomega/gcustom"
	"github.com/onsi/gomega/types"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
)

// HaveLedger matches a result whose ledger ended with so many rows in an account, such as
// "alice-USD", adding up to a total in major units, such as "345.82".
func HaveLedger(account string, rows int, total string) types.GomegaMatcher {
	return ofAccount(account, fmt.Sprintf("have %s in %d rows in the ledger", total, rows), func(_ Result, a checks.Account) (bool, error) {
		minor, err := history.Minor(total, a.Currency)
		return a.Ledger == checks.Tally{Rows: rows, Total: minor}, err
	})
}

// HaveBudget matches a result in which an account's budget ended at a total in major units.
func HaveBudget(account, total string) types.GomegaMatcher {
	return ofAccount(account, "have a budget total of "+total, func(r Result, a checks.Account) (bool, error) {
		if !r.History.Inputs.Ingest.Budget {
			return false, fmt.Errorf("%s has no budget to match: its target file has no `budget`", r.Name)
		}
		minor, err := history.Minor(total, a.Currency)
		return a.Budget == minor, err
	})
}

// HaveAlerts matches a result in which the pipeline raised so many alerts.
func HaveAlerts(count int) types.GomegaMatcher {
	return gcustom.MakeMatcher(func(r Result) (bool, error) {
		if !r.History.Inputs.Ingest.Alerts {
			return false, fmt.Errorf("%s has no alerts to match: its target file has no `alerts`", r.Name)
		}
		return len(history.All[history.Alerted](r.History)) == count, nil
	}).WithMessage(fmt.Sprintf("have %d alerts", count))
}

// Reconcile matches a result in which every account's ledger, events and budget are the provider's.
func Reconcile() types.GomegaMatcher {
	return gcustom.MakeMatcher(func(r Result) (bool, error) {
		accounts := checks.ReconcileAccounts(r.History)
		if len(accounts) == 0 {
			return false, fmt.Errorf("%s has no accounts to reconcile", r.Name)
		}
		return !slices.ContainsFunc(accounts, func(a checks.Account) bool {
			return a.LedgerDiffers || a.BudgetDiffers || a.LostEvents+a.PhantomEvents > 0
		}), nil
	}).WithMessage("reconcile with the provider")
}

func ofAccount(name, wanted string, match func(Result, checks.Account) (bool, error)) types.GomegaMatcher {
	return gcustom.MakeMatcher(func(r Result) (bool, error) {
		for _, account := range checks.ReconcileAccounts(r.History) {
			if account.Account == name {
				return match(r, account)
			}
		}
		return false, fmt.Errorf("%s has no account named %q", r.Name, name)
	}).WithMessage(wanted + " of " + name)
}
