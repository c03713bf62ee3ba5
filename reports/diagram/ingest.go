package diagram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// rowsListed is how many transactions a label spells out.
const rowsListed = 2

// ingestSteps describes a pipeline's events.
type ingestSteps struct {
	named map[string]bool
	// currencies is by account, since only the provider says what an amount is in.
	currencies map[string]string
	// copies counts each transaction's rows in the ledger.
	copies map[[2]string]int
}

func newIngestSteps(named map[string]bool) *ingestSteps {
	return &ingestSteps{named, map[string]string{}, map[[2]string]int{}}
}

func (p *ingestSteps) describe(_ int, fact history.Fact) step {
	switch f := fact.(type) {
	case history.Updated:
		return p.updated(f)
	case history.Notified:
		if f.Status == 200 {
			return step{from: provider, to: pipeline, label: "webhook for " + f.Item}
		}
		return step{from: provider, to: pipeline, tone: reply, label: "webhook for " + f.Item + ", not accepted"}
	case history.Served:
		return step{from: provider, to: pipeline, tone: reply, label: fmt.Sprintf("page %d: %s", f.Page, page(f))}
	case history.Declined:
		return step{from: provider, to: pipeline, tone: reply, label: fmt.Sprintf("error %d %s", f.Status, f.Code)}
	case history.Looked:
		return p.looked(f)
	case history.Published:
		return step{from: pipeline, to: kafka, tone: reply, named: p.named[f.ID], label: p.event(f)}
	case history.Totalled:
		totals := listed(f.Totals, func(t history.Total) string { return t.Account + " " + p.amount(t.Account, t.Amount) })
		named := slices.ContainsFunc(f.Totals, func(t history.Total) bool { return p.named[t.Account] })
		return step{from: postgres, to: postgres, named: named, label: "Budgets: " + cmp.Or(totals, "none")}
	case history.Alerted:
		return step{from: postgres, to: postgres, named: p.named[f.Crossing], label: "Alert: " + f.Crossing}
	case history.Settled:
		if f.Expired {
			return step{label: "Time to catch up ran out after " + plain.Duration(f.Waited)}
		}
		return step{label: "The wait ended after " + plain.Duration(f.Waited)}
	}
	return step{}
}

func (p *ingestSteps) updated(f history.Updated) step {
	s := step{from: provider, to: provider}
	for _, change := range f.Changes {
		p.currencies[change.Account] = change.Currency
		s.named = s.named || p.named[change.ID]
	}
	s.label = fmt.Sprintf("Update %d: %s", f.Update, listed(f.Changes, func(c history.Change) string {
		if c.Pending {
			return fmt.Sprintf("%s hold %s", c.Edit, p.row(c.Row))
		}
		return fmt.Sprintf("%s %s", c.Edit, p.row(c.Row))
	}))
	return s
}

func (p *ingestSteps) looked(f history.Looked) step {
	if len(f.Appeared)+len(f.Gone) == 0 {
		return step{}
	}
	s := step{from: postgres, to: postgres, tone: money}
	var twice []history.Row
	for _, row := range f.Gone {
		p.copies[[2]string{row.Account, row.ID}]--
		s.named = s.named || p.named[row.ID]
	}
	for _, row := range f.Appeared {
		key := [2]string{row.Account, row.ID}
		if p.copies[key]++; p.copies[key] > 1 {
			twice = append(twice, row)
		}
		s.named = s.named || p.named[row.ID]
	}
	var parts []string
	if len(f.Appeared) > 0 {
		parts = append(parts, "gains "+listed(f.Appeared, p.row))
	}
	if len(f.Gone) > 0 {
		parts = append(parts, "loses "+listed(f.Gone, p.row))
	}
	s.label = "Ledger " + strings.Join(parts, "; ")
	if len(twice) > 0 {
		s.tone, s.label = alarm, "Second row in the ledger for "+listed(twice, p.row)
	}
	return s
}

func (p *ingestSteps) event(f history.Published) string {
	switch {
	case f.Malformed != "":
		return "unreadable event: " + f.Malformed
	case f.Removed:
		return "event: " + f.ID + " removed"
	case f.Amount == nil:
		return "event: " + f.ID
	}
	return "event: " + p.row(history.Row{Account: f.Account, ID: f.ID, Amount: *f.Amount})
}

func page(f history.Served) string {
	var parts []string
	for i, n := range []int{f.Added, f.Modified, f.Removed} {
		if n > 0 {
			parts = append(parts, plain.Number(n)+" "+[]string{"added", "modified", "removed"}[i])
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "empty")
}

func (p *ingestSteps) row(r history.Row) string {
	return fmt.Sprintf("%s (%s)", plain.Clip(r.ID, 40), p.amount(r.Account, r.Amount))
}

func (p *ingestSteps) amount(account string, minor int64) string {
	return plain.Grouped(history.Major(minor, p.currencies[account]))
}

// listed spells out the first items and counts the rest.
func listed[T any](items []T, spell func(T) string) string {
	words := make([]string, len(items))
	for i := range min(len(items), rowsListed) {
		words[i] = spell(items[i])
	}
	return plain.List(words, rowsListed)
}
