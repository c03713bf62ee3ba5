package scenarios

import (
	"strings"
	"testing"

	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
)

func TestASyncIsASetUpErrorOnlyWhereTheTargetFileCanBeToBlame(t *testing.T) {
	row := history.Row{Account: "alice", ID: "txn", Amount: 1250}
	served, looked := history.Served{Page: 1, Added: 1}, func(r history.Row) history.Fact { return history.Looked{Appeared: []history.Row{r, r}} }
	for _, c := range []struct {
		facts []history.Fact
		fault string
	}{
		{[]history.Fact{served, looked(row)}, ""},
		{[]history.Fact{history.Notified{Status: 404}, served, looked(history.Row{Account: "alice", ID: "txn", Amount: 12})}, ""},
		{[]history.Fact{history.Notified{Status: 404}}, "POST /hook got 404"},
		{[]history.Fact{history.Declined{Status: 400, Code: "INVALID_ACCESS_TOKEN"}}, "400 INVALID_ACCESS_TOKEN"},
		{[]history.Fact{served, history.Settled{Unreadable: "no such table"}}, "no such table"},
		{[]history.Fact{served}, "found no row"},
		{[]history.Fact{served, looked(history.Row{Account: "txn", ID: "alice"})}, "the columns are account"},
		{[]history.Fact{served, looked(row), history.Published{Malformed: "no account_id"}}, "no account_id"},
	} {
		h := history.History{Inputs: history.Inputs{Ingest: history.IngestInputs{Events: true}},
			Events: []history.Event{{Fact: history.Updated{Changes: []history.Change{{Row: row}}}}}}
		for _, fact := range c.facts {
			h.Events = append(h.Events, history.Event{Fact: fact})
		}
		pipeline := &target.Target{Ingest: target.Ingest{Webhook: "/hook"}}
		hops, wired := followSync(h, pipeline)
		if err := notWired(pipeline, Trial{Hops: hops}); wired != (c.fault == "") || !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%+v: wired is %v, with %v; want %q", c.facts, wired, err, c.fault)
		}
	}
}
