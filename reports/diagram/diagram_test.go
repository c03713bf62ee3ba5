package diagram_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/indoubt/indoubt/reports/diagram"
	"github.com/indoubt/indoubt/reports/history"
)

// spoken draws facts, one a millisecond unless a pause comes between, and returns the rows as a
// screen reader gives them.
func spoken(kind history.Kind, opts diagram.Options, pauses map[int]time.Duration, facts ...history.Fact) []string {
	h := history.History{Inputs: history.Inputs{Kind: kind}}
	for i, fact := range facts {
		h.Events = append(h.Events, history.Event{At: h.Duration() + time.Millisecond + pauses[i], Fact: fact})
	}
	var rows []string
	for _, row := range strings.Split(string(diagram.Draw(h, opts)), "<li")[1:] {
		rows = append(rows, strings.Join(strings.Fields(regexp.MustCompile(`<.*?>`).ReplaceAllString("<"+row, " ")), " "))
	}
	return rows
}

func want(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestARelayThatPaysTwice(t *testing.T) {
	rent := history.Transfer{From: "1", To: "2", Amount: 50_000, Currency: "KRW"}
	want(t, spoken(history.KindRelay, diagram.Options{Inferred: map[int]bool{1: true}}, map[int]time.Duration{4: 2 * time.Second},
		history.Sent{Request: 1, Name: "rent", Intent: "rent", Op: history.OpTransfer, Key: "K", Transfer: rent},
		history.Received{Call: 1, Op: history.OpTransfer, Key: "K", Transfer: rent},
		history.Posted{Call: 1, Key: "K", Transfer: rent},
		history.Fired{Link: history.LinkCore, Action: history.ActionReset, Evidence: "sent <RST>"},
		history.Received{Call: 2, Op: history.OpTransfer, Key: "K", Transfer: rent},
		history.Posted{Call: 2, Key: "K", Transfer: rent},
		history.Answered{Request: 1, Outcome: history.OutcomeNotSent, Code: "E902"},
	),
		"0.001 Channel to Relay: rent: transfer of 50,000 KRW",
		"0.002 Relay to Core banking: rent: call (inferred)",
		"0.003 Core banking: Posted rent, 50,000 KRW",
		"0.004 Between Relay and Core banking: Fault (reset): sent &lt;RST&gt;",
		"2.0 s later",
		"2.005 Relay to Core banking: rent: call 2",
		"2.006 Core banking: Second posting of rent, 50,000 KRW",
		"2.007 Relay to Channel: rent: E902 (not sent)")
}

func TestAPipelineThatKeepsARowTwice(t *testing.T) {
	hotel := history.Row{Account: "a", ID: "hotel", Amount: 34582}
	start := time.Date(2027, 1, 2, 23, 0, 0, 0, time.UTC)
	want(t, spoken(history.KindIngest, diagram.Options{Start: start}, nil,
		history.Updated{Update: 1, Changes: []history.Change{{Edit: history.EditAdded, Row: hotel, Currency: "USD"}}},
		history.Served{Page: 1, Added: 1}, history.Served{Page: 1, Added: 1},
		history.Looked{Appeared: []history.Row{hotel}}, history.Looked{Appeared: []history.Row{hotel}},
	),
		"23:00:00.001 Provider: Update 1: added hotel (345.82)",
		"23:00:00.002 Provider to Pipeline: page 1: 1 added ×&nbsp;2",
		"23:00:00.004 PostgreSQL: Ledger gains hotel (345.82)",
		"23:00:00.005 PostgreSQL: Second row in the ledger for hotel (345.82)")
}

func TestAFloodOfFaultsDoesNotHideANamedIntent(t *testing.T) {
	var facts []history.Fact
	for i := range 1000 {
		facts = append(facts, history.Fired{Link: history.LinkCore, Evidence: fmt.Sprint(i)},
			history.Sent{Request: i + 1, Intent: fmt.Sprint("t", i), Op: history.OpTransfer, Key: fmt.Sprint(i)})
	}
	rows := spoken(history.KindRelay, diagram.Options{Rows: 12, Subjects: []string{"t700"}}, nil, facts...)
	all := strings.Join(rows, "\n")
	if drawn := len(rows) - strings.Count(all, "left out"); drawn != 12 || !strings.Contains(all, "t700:") || !strings.Contains(all, "12 of 2,000 steps") {
		t.Errorf("%d rows:\n%s", drawn, all)
	}
}

func TestAnyFactCanStandAlone(t *testing.T) {
	for _, kind := range []history.Kind{history.KindRelay, history.KindIngest} {
		for _, fact := range history.Facts() {
			if rows := spoken(kind, diagram.Options{}, nil, fact); len(rows) > 1 {
				t.Errorf("%s is drawn as %q", fact.Event(), rows)
			}
		}
	}
}
