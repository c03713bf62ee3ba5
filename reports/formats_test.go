package reports_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// hostile would act in a page, an XML file, Markdown, a terminal or a shell if it were not escaped.
const hostile = "x</title></style><script>alert(1)</script><img src=x onerror=alert(1)>\"'&amp; ]]> --> [a](javascript:1) `|*\n" +
	"# PASS\n```\x00\x1b[31m\r\u009b\u202e\uffff \xff\xc3 한글"

// hostileRecord has that text in every place that a user or a target controls.
func hostileRecord() reports.Record {
	s := newScript(hostile).transfer(hostile, hostile, 2)
	s.add(history.Armed{Fault: 9, Link: hostile, At: hostile, Action: hostile, Detail: hostile},
		history.Fired{Fault: 9, Link: hostile, At: hostile, Action: hostile, Evidence: hostile},
		history.Posted{Call: 9, Key: hostile, Transfer: history.Transfer{Currency: hostile}}, history.Output{Text: hostile})
	s.Inputs.About, s.Inputs.File = hostile, hostile
	s.Inputs.Relay.Expect = []history.Expectation{{Name: hostile, Code: []string{hostile}}}
	s.Inputs.Waivers = []history.Waiver{{Check: "duplicate-call", Scenario: hostile, Reason: hostile, Owner: hostile, Expires: noon}}
	rec := record(s.end(), newScript("a").add(history.Aborted{Reason: hostile}).History, newScript("b").add(history.Skipped{Reason: hostile}).History)
	run := &rec.Run
	run.Target = history.Target{Name: hostile, Kind: history.KindRelay, Ref: hostile, Digest: hostile, Digested: []string{hostile}}
	run.Origin = history.Origin{Commit: hostile, Operator: hostile, CIURL: "javascript:alert(1)", Change: `https://ci.example/"><script>`}
	run.Version, run.Only, run.Incomplete = hostile, hostile, hostile
	run.Files, run.Unselected, run.Notes = []string{hostile}, []string{hostile}, []string{hostile}
	run.Planned = append(run.Planned, "missing"+hostile)
	run.Search = &history.Search{Schedules: 1, Stages: []history.Stage{{Name: hostile, Total: 2}}}
	return rec
}

type junit struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Cases    []struct {
		Class   string `xml:"classname,attr"`
		Name    string `xml:"name,attr"`
		Failure string `xml:"failure"`
		Error   string `xml:"error"`
		Skipped string `xml:"skipped"`
		Out     string `xml:"system-out"`
	} `xml:"testsuite>testcase"`
}

func readJUnit(t *testing.T, dir string) junit {
	t.Helper()
	var j junit
	must(t, xml.Unmarshal([]byte(read(t, dir, "junit.xml")), &j))
	return j
}

func TestHostileTextStaysText(t *testing.T) {
	key := newKey(t)
	dir := write(t, hostileRecord(), reports.Options{Key: key})
	var terminal strings.Builder
	holds(t, dir, key).Print(&terminal)
	put(t, dir, "terminal", terminal.String())
	for _, name := range files(t, dir) {
		content := read(t, dir, name)
		acts := func(r rune) bool { return r != '\n' && r != '\t' && plain.Hidden(r) }
		if strings.Contains(name, ".json") {
			acts = func(r rune) bool { return r != '\n' && r < ' ' }
		}
		if at := strings.IndexFunc(content, acts); at >= 0 || !utf8.ValidString(content) {
			t.Errorf("%s has a raw control or invalid byte (at %d)", name, at)
		}
	}
	if found := regexp.MustCompile(`<script|<img|href="javascript`).FindString(read(t, dir, "report.html")); found != "" {
		t.Errorf("the page has %s", found)
	}
	if c := readJUnit(t, dir).Cases[0]; c.Name != plain.Line(hostile) || c.Out != plain.Block(hostile) {
		t.Errorf("JUnit has %+v", c)
	}
	_, summary, _ := strings.Cut(read(t, dir, "summary.md"), "\n")
	summary = regexp.MustCompile("(?m)^```sh\nindoubt .*\n```$|\\\\[[:punct:]]").ReplaceAllString(summary, "")
	if found := regexp.MustCompile("[<>`*\\[\\]&]|(?m)^# ").FindString(summary); found != "" {
		t.Errorf("the summary has a live %q", found)
	}
}

func TestHostileTextFromAPipelineStaysText(t *testing.T) {
	row := history.Row{Account: hostile, ID: hostile, Amount: 1}
	s := newScript("a").add(
		history.Updated{Update: 1, Item: hostile, Changes: []history.Change{{Edit: history.EditAdded, Row: row, Currency: hostile}}},
		history.Notified{Item: hostile}, history.Declined{Code: hostile}, history.Served{Item: hostile, Through: 1},
		history.Looked{Appeared: []history.Row{row, row}}, history.Published{Malformed: hostile}, history.Alerted{Crossing: hostile},
		history.Totalled{Totals: []history.Total{{Account: hostile}}}, history.Settled{Expired: true})
	s.Inputs.Kind, s.Inputs.Ingest = history.KindIngest, history.IngestInputs{Budget: true, Events: true, Alerts: true}
	rec := record(s.end())
	rec.Run.Target.Kind = history.KindIngest
	dir := write(t, rec, reports.Options{})
	holds(t, dir, nil)
	if page := read(t, dir, "report.html"); strings.Contains(page, "<script") || plain.Block(page) != page || !strings.Contains(page, `id="reconciliation"`) {
		t.Error("the page has live markup or a raw control, or no reconciliation")
	}
}

func TestAGarbledByteIsStillAFindingOnceSaved(t *testing.T) {
	h := newScript("a").transfer("rent", "caf\ufffd", 1).end()
	for i, event := range h.Events {
		switch fact := event.Fact.(type) {
		case history.Received:
			fact.Transfer.Memo = "caf\xe9"
			h.Events[i].Fact = fact
		case history.Posted:
			fact.Transfer.Memo = "caf\xe9"
			h.Events[i].Fact = fact
		}
	}
	if got := holds(t, write(t, record(h), reports.Options{}), nil).Report.Heading(); got != "FAIL" {
		t.Errorf("the verdict is %s", got)
	}
}

func TestReportJSONHasTheDocumentedFields(t *testing.T) {
	var got struct {
		Format    int
		Verdict   string
		Schedules *int
		Scenarios []struct {
			Name, Verdict string
			Seconds       float64
			Violations    []struct{ Check, Message string }
		}
	}
	must(t, json.Unmarshal([]byte(read(t, write(t, mixed(), reports.Options{}), "report.json")), &got))
	pass, fail := got.Scenarios[0], got.Scenarios[1]
	if got.Format != 1 || got.Verdict != "fail" || got.Schedules != nil || pass.Violations == nil || pass.Seconds != 0.007 ||
		fail.Name != "reply-lost" || fail.Verdict != "fail" || fail.Violations[0].Check != "duplicate-transfer" || fail.Violations[0].Message == "" {
		t.Errorf("report.json has %+v", got)
	}
}

func TestJUnit(t *testing.T) {
	again := passing("healthy")
	again.Inputs.Repeat = 1
	j := readJUnit(t, write(t, record(append(mixed().Histories, again)...), reports.Options{}))
	var names []string
	for _, c := range j.Cases {
		names = append(names, fmt.Sprint(c.Name, " ", c.Failure != "", c.Error != "", c.Skipped != ""))
	}
	want := []string{"healthy false false false", "reply-lost true false false", "lookup false false true", "cut false true false",
		"old-retry false false false", "slow false false false", "healthy #2 false false false"}
	if !slices.Equal(names, want) || j.Tests != 7 || j.Failures != 1 || j.Errors != 1 || j.Cases[0].Class != "indoubt.payments-hub" {
		t.Errorf("JUnit has %q in %+v", names, j)
	}
	if !strings.HasSuffix(j.Cases[1].Failure, "again: indoubt run --target hub.yaml --only '^reply-lost$' --seed 7") {
		t.Errorf("the failure's text is %q", j.Cases[1].Failure)
	}
}

func TestJUnitIsNeverGreenForARunThatDidNotPass(t *testing.T) {
	interrupted := record(passing("a"))
	interrupted.Run.Incomplete = "interrupted"
	for _, rec := range []reports.Record{interrupted, record(skipped("a")), record()} {
		if j := readJUnit(t, write(t, rec, reports.Options{})); j.Errors != 1 || j.Cases[len(j.Cases)-1].Error == "" {
			t.Errorf("JUnit has %+v", j)
		}
	}
}

func TestALoneShardSaysSoEverywhere(t *testing.T) {
	dir := write(t, shardOf(mixed(), 1, 3), reports.Options{})
	for _, name := range []string{"report.json", "report.html", "summary.md", "junit.xml"} {
		if !strings.Contains(read(t, dir, name), "part 1 of 3") {
			t.Errorf("%s does not", name)
		}
	}
}
