package scenarios

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
)

// followSync follows a healthy update from its webhook to the ledger, and reports whether the
// pipeline is wired up: it fetched the update, and the queries find some of it. A wrong amount or
// a missing row is for the checks to report.
func followSync(h history.History, t *target.Target) (hops []Hop, wired bool) {
	webhook, pages, ledger := webhookHop(h, t), providerHop(h), ledgerHop(h)
	if len(pages.Faults) == 0 {
		webhook.Faults = nil // it polls, and a lost webhook is the catalogue's business
	}
	hops = []Hop{webhook, pages, ledger}
	if h.Inputs.Ingest.Events {
		hops = append(hops, eventsHop(h))
	}
	if totals := history.All[history.Totalled](h); len(totals) > 0 {
		budget := Hop{Title: "budget query"}
		for _, total := range totals[len(totals)-1].Totals {
			budget.Fields = append(budget.Fields, HopField{"total", total.Account, strconv.FormatInt(total.Amount, 10)})
		}
		hops = append(hops, budget)
	}
	return hops, t.Info.Builtin || !slices.ContainsFunc(hops, func(hop Hop) bool { return len(hop.Faults) > 0 })
}

func webhookHop(h history.History, t *target.Target) Hop {
	hop := Hop{Title: "provider to webhook"}
	if tries := history.All[history.Notified](h); len(tries) > 0 {
		last := tries[len(tries)-1]
		result := cmp.Or(last.Error, strconv.Itoa(last.Status))
		hop.Fields = []HopField{{"POST " + t.Ingest.Webhook, last.Item, result}}
		if last.Status != http.StatusOK {
			hop.fault("POST %s got %s, and the provider wants 200", t.Ingest.Webhook, result)
		}
	}
	return hop
}

func providerHop(h history.History) Hop {
	hop := Hop{Title: "pipeline to provider"}
	cause := "see that it calls ${PROVIDER_URL} with the access tokens in ${ITEMS}"
	for _, declined := range history.All[history.Declined](h) {
		cause = fmt.Sprintf("the provider answered its call with %d %s", declined.Status, declined.Code)
	}
	for _, page := range history.All[history.Served](h) {
		hop.Fields = append(hop.Fields, HopField{fmt.Sprint("page ", page.Page), page.Item,
			fmt.Sprintf("%d added, %d modified, %d removed", page.Added, page.Modified, page.Removed)})
	}
	if len(hop.Fields) == 0 {
		hop.fault("the pipeline never fetched the update; %s", cause)
	}
	for _, row := range offered(h) {
		hop.Fields = append(hop.Fields, rowField("offered", row))
	}
	return hop
}

func offered(h history.History) (rows []history.Row) {
	for _, update := range history.All[history.Updated](h) {
		for _, change := range update.Changes {
			rows = append(rows, change.Row)
		}
	}
	return rows
}

func rowField(name string, row history.Row) HopField {
	return HopField{name, fmt.Sprintf("%q %q", row.Account, row.ID), strconv.FormatInt(row.Amount, 10)}
}

func ledgerHop(h history.History) Hop {
	hop, wanted, found := Hop{Title: "ledger query"}, offered(h), false
	for _, look := range history.All[history.Looked](h) {
		for _, row := range look.Appeared {
			hop.Fields = append(hop.Fields, rowField("row", row))
			found = found || slices.ContainsFunc(wanted, func(w history.Row) bool { return w.Account == row.Account && w.ID == row.ID })
		}
	}
	switch settled := history.All[history.Settled](h); {
	case len(settled) > 0 && settled[len(settled)-1].Unreadable != "":
		hop.fault("%s", settled[len(settled)-1].Unreadable)
	case len(hop.Fields) == 0:
		hop.fault("it found no row within timeouts.settle; see that the pipeline writes to ${DATABASE_URL}")
	case !found:
		hop.fault("its row %s is none of the provider's, such as %s; the columns are account, the provider's transaction id, amount",
			hop.Fields[0].Place, rowField("", wanted[0]).Place)
	}
	return hop
}

func eventsHop(h history.History) Hop {
	hop, unread := Hop{Title: "pipeline to topic"}, ""
	for _, event := range history.All[history.Published](h) {
		if event.Malformed != "" {
			unread = event.Malformed
			continue
		}
		field := rowField("event", history.Row{Account: event.Account, ID: event.ID})
		if field.Value = ""; event.Amount != nil {
			field.Value = strconv.FormatInt(*event.Amount, 10)
		}
		hop.Fields = append(hop.Fields, field)
	}
	if len(hop.Fields) == 0 && unread != "" {
		hop.fault("no message can be read as events: describes: %s", unread)
	}
	return hop
}
