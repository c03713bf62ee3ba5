package scenarios

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
)

// followSync follows a healthy update from its webhook to the ledger, and reports whether the
// pipeline is wired up: it took the webhook and fetched the update, and the queries and the topic
// show some of it. A wrong amount is for the checks to report.
func followSync(h history.History, t *target.Target, topics []string) (hops []Hop, wired bool) {
	hops = []Hop{webhookHop(h, t), providerHop(h), ledgerHop(h)}
	if h.Inputs.Ingest.Events {
		hops = append(hops, eventsHop(h, t, topics))
	}
	if h.Inputs.Ingest.Budget {
		hops = append(hops, budgetHop(h))
	}
	if h.Inputs.Ingest.Alerts {
		alerts := queryHop(h, "alerts")
		for _, alert := range history.All[history.Alerted](h) {
			alerts.Fields = append(alerts.Fields, HopField{"alert", alert.Crossing, ""})
		}
		hops = append(hops, alerts)
	}
	return hops, t.Info.Builtin || !slices.ContainsFunc(hops, func(hop Hop) bool { return len(hop.Faults) > 0 })
}

func webhookAccepted(h history.History) bool {
	return slices.ContainsFunc(history.All[history.Notified](h), func(n history.Notified) bool { return n.Status == http.StatusOK })
}

// webhookHop wants a 200 even of a pipeline that polls, or every webhook scenario would pass untried.
func webhookHop(h history.History, t *target.Target) Hop {
	hop, result := Hop{Title: "provider to webhook"}, "no answer"
	if tries := history.All[history.Notified](h); len(tries) > 0 {
		last := tries[len(tries)-1]
		result = cmp.Or(last.Error, strconv.Itoa(last.Status))
		hop.Fields = []HopField{{"POST " + t.Ingest.Webhook, last.Item, result}}
	}
	if !webhookAccepted(h) {
		hop.fault("POST %s got %s, and never the 200 that the provider wants; see that `webhook` is the pipeline's path", t.Ingest.Webhook, result)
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

// queryHop begins the hop of one of the target file's queries, with its error if it has one.
func queryHop(h history.History, key string) Hop {
	hop := Hop{Title: key + " query"}
	if settled := history.All[history.Settled](h); len(settled) > 0 {
		// The observer begins every error with the query's name.
		if cause := settled[len(settled)-1].Unreadable; strings.HasPrefix(cause, "the "+hop.Title) {
			hop.fault("%s", cause)
		}
	}
	return hop
}

// hintAtUnits speaks up if each of a hop's values is a hundredth of an offered amount, rounded either way.
func (h *Hop) hintAtUnits(wanted []history.Row) {
	const cents = 100
	for _, field := range h.Fields {
		amount, err := strconv.ParseInt(field.Value, 10, 64)
		if err != nil || !slices.ContainsFunc(wanted, func(w history.Row) bool { return amount == w.Amount/cents || amount == w.Amount/cents+1 }) {
			return
		}
	}
	if len(h.Fields) > 0 {
		h.Fields = append(h.Fields, HopField{"hint", "", "every amount is a hundredth of the provider's; give minor units, such as 1250 for 12.50 USD"})
	}
}

func ledgerHop(h history.History) Hop {
	hop, wanted, found := queryHop(h, "ledger"), offered(h), false
	for _, look := range history.All[history.Looked](h) {
		for _, row := range look.Appeared {
			hop.Fields = append(hop.Fields, rowField("row", row))
			found = found || slices.ContainsFunc(wanted, func(w history.Row) bool { return w.Account == row.Account && w.ID == row.ID })
		}
	}
	switch {
	case len(hop.Faults) > 0:
	case len(hop.Fields) == 0:
		hop.fault("it found no row within timeouts.settle; see that the pipeline writes to ${DATABASE_URL}")
	case !found:
		hop.fault("its row %s is none of the provider's, such as %s; the columns are account, the provider's transaction id, amount",
			hop.Fields[0].Place, rowField("", wanted[0]).Place)
	}
	hop.hintAtUnits(wanted)
	return hop
}

func budgetHop(h history.History) Hop {
	hop := queryHop(h, "budget")
	if totals := history.All[history.Totalled](h); len(totals) > 0 {
		for _, total := range totals[len(totals)-1].Totals {
			hop.Fields = append(hop.Fields, HopField{"total", total.Account, strconv.FormatInt(total.Amount, 10)})
		}
	}
	hop.hintAtUnits(offered(h))
	return hop
}

func eventsHop(h history.History, t *target.Target, topics []string) Hop {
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
	switch topic := t.Ingest.Events.Topic; {
	case len(hop.Fields) > 0:
		hop.hintAtUnits(offered(h))
	case unread != "":
		hop.fault("no message fits the paths in `events`. In the last one, %s", unread)
	case !t.Uses(target.KafkaBrokers):
		hop.fault("the target file has `events`, but `start` does not pass ${KAFKA_BROKERS} on to the pipeline")
	case len(topics) > 0 && !slices.Contains(topics, topic):
		hop.fault("events.topic is %q, and the broker has only %q", topic, topics)
	default:
		hop.fault("no message came on the topic %q within timeouts.settle; see that the pipeline creates it at ${KAFKA_BROKERS}, and publishes there", topic)
	}
	return hop
}
