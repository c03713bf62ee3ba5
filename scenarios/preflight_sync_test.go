package scenarios

import (
	"strings"
	"testing"

	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
)

func followFacts(system target.System, topics []string, facts ...history.Fact) (Trial, bool) {
	h := history.History{Inputs: history.Inputs{Ingest: history.IngestInputs{Events: true, Budget: true, Alerts: true}},
		Events: []history.Event{{Fact: history.Updated{Changes: []history.Change{{Row: history.Row{Account: "alice", ID: "txn", Amount: 1250}}}}}}}
	for _, fact := range facts {
		h.Events = append(h.Events, history.Event{Fact: fact})
	}
	pipeline := &target.Target{System: system, Ingest: target.Ingest{Webhook: "/hook", Events: &target.Events{Topic: "ledgr"}}}
	hops, wired := followSync(h, pipeline, topics)
	return Trial{Hops: hops, Err: notWired(pipeline, Trial{Hops: hops})}, wired
}

func storedAt(amount int64) history.Fact {
	row := history.Row{Account: "alice", ID: "txn", Amount: amount}
	return history.Looked{Appeared: []history.Row{row, row}}
}

func TestASyncIsASetUpErrorOnlyWhereTheTargetFileCanBeToBlame(t *testing.T) {
	type facts = []history.Fact
	taken, served, stored, event := history.Notified{Status: 200}, history.Served{Page: 1, Added: 1}, storedAt(1250), history.Published{ID: "txn"}
	failing := func(key string) history.Fact { return history.Settled{Unreadable: "the " + key + " query fails"} }
	for _, c := range []struct {
		facts facts
		fault string
	}{
		{facts{taken, served, stored, event}, ""},
		{facts{history.Notified{Status: 503}, taken, served, storedAt(12), event}, ""},
		{facts{history.Notified{Status: 404}, served, stored, event}, "POST /hook got 404"},
		{facts{served, stored, event}, "POST /hook got no answer"},
		{facts{taken, history.Declined{Status: 400, Code: "INVALID_ACCESS_TOKEN"}}, "400 INVALID_ACCESS_TOKEN"},
		{facts{taken, served, failing("ledger")}, "ledger query: the ledger query fails"},
		{facts{taken, served, stored, event, failing("budget")}, "budget query: the budget query fails"},
		{facts{taken, served, stored, event, failing("alerts")}, "alerts query: the alerts query fails"},
		{facts{taken, served}, "found no row"},
		{facts{taken, served, history.Looked{Appeared: []history.Row{{Account: "txn", ID: "alice"}}}}, "the columns are account"},
		{facts{taken, served, stored, history.Published{Malformed: "it has no account"}}, "In the last one, it has no account"},
	} {
		if trial, wired := followFacts(target.InProcess(nil), nil, c.facts...); wired != (c.fault == "") || !strings.Contains(trial.Err.Error(), c.fault) {
			t.Errorf("%+v: wired is %v, with %v; want %q", c.facts, wired, trial.Err, c.fault)
		}
	}
}

func TestASilentTopicIsASetUpErrorWithItsCause(t *testing.T) {
	for cause, c := range map[string]struct {
		system target.System
		topics []string
	}{
		"does not pass ${KAFKA_BROKERS}":              {&target.Command{}, nil},
		`"ledgr", and the broker has only ["ledger"]`: {target.InProcess(nil), []string{"ledger"}},
		`no message came on the topic "ledgr"`:        {target.InProcess(nil), []string{"ledgr"}},
	} {
		trial, wired := followFacts(c.system, c.topics, history.Notified{Status: 200}, history.Served{Page: 1}, storedAt(1250))
		if wired || !strings.Contains(trial.Err.Error(), cause) {
			t.Errorf("wired is %v, with %v; want %q", wired, trial.Err, cause)
		}
	}
}

func TestMajorUnitsGetAHintWhereverTheyShow(t *testing.T) {
	for amount, want := range map[int64]int{12: 3, 13: 3, 1249: 0, 1250: 0} {
		trial, _ := followFacts(target.InProcess(nil), nil,
			storedAt(amount), history.Published{Amount: &amount}, history.Totalled{Totals: []history.Total{{Amount: amount}}})
		var text strings.Builder
		if trial.Print(&text); strings.Count(text.String(), "give minor units") != want {
			t.Errorf("%d: want %d hints in\n%s", amount, want, &text)
		}
	}
}
