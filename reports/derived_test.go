package reports_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/attest"
	"github.com/indoubt/indoubt/reports/history"
)

func printed(v reports.Verification) string {
	var out strings.Builder
	v.Print(&out)
	return out.String()
}

// fromAnotherBuild writes a report whose history names other code as its writer.
func fromAnotherBuild(t *testing.T) string {
	t.Helper()
	dir := write(t, mixed(), reports.Options{})
	editWithDigest(t, dir, "history.jsonl", func(s string) string {
		return regexp.MustCompile(`"writer":"\w+"`).ReplaceAllString(s, `"writer":"other"`)
	})
	editReport(t, dir, func(r *reports.Report) { r.Run.Writer = "other" })
	return dir
}

func TestEditedTextFailsThoughItsDigestFits(t *testing.T) {
	for _, name := range []string{"report.html", "summary.md", "junit.xml"} {
		dir := write(t, mixed(), reports.Options{})
		editWithDigest(t, dir, name, func(s string) string { return strings.ReplaceAll(s, "payments-hub", "other-hub") })
		fails(t, dir, nil, name+" was changed: it is not what the history gives")
	}
	dir := write(t, mixed(), reports.Options{})
	put(t, dir, "report.json", strings.Replace(read(t, dir, "report.json"), "No real one", "A real one", 1))
	fails(t, dir, nil, "report.json was changed")
	editWithDigest(t, dir, "history.jsonl", func(s string) string { return strings.Replace(s, `"seed":7`, `"seed":8,"seed":7`, 1) })
	fails(t, dir, nil, "history.jsonl was changed")
}

func TestAnotherBuildsWordingVerifiesAndVerifySaysSo(t *testing.T) {
	if said := printed(holds(t, write(t, mixed(), reports.Options{}), nil)); strings.Contains(said, "Another build") {
		t.Errorf("verify said:\n%s", said)
	}
	dir := fromAnotherBuild(t)
	editReport(t, dir, func(r *reports.Report) {
		r.NotTested, r.Scenarios[1].Violations[0].Message, r.Scenarios[3].Reason = []string{"Much."}, "Paid twice.", "no fault"
	})
	if said := printed(holds(t, dir, nil)); !strings.Contains(said, "Another build") {
		t.Errorf("verify said:\n%s", said)
	}
	editReport(t, dir, func(r *reports.Report) { r.NotTested = nil })
	fails(t, dir, nil, "what was not tested")
}

func TestAmbiguousKeysAreRefused(t *testing.T) {
	dir := fromAnotherBuild(t)
	original := read(t, dir, "report.json")
	for _, c := range []struct{ old, with, want string }{
		{`"verdict":"fail"`, `"verdict":"pass","Verdict":"fail"`, "lower case"},
		{`"verdict":"fail"`, `"verdict":"pass","verd\u0069ct":"fail"`, "twice"},
		{`"violations":`, `"violationſ":`, "lower case"},
		{`"failed":`, `"failed":0,"failed":`, "twice"},
	} {
		put(t, dir, "report.json", strings.Replace(original, c.old, c.with, 1))
		fails(t, dir, nil, c.want)
	}
	holds(t, write(t, mixed(), reports.Options{Findings: []reports.Finding{{Name: "E902.yaml"}}}), nil)
}

func TestALongHistorySaysThatItsPageWasNotDrawnAgain(t *testing.T) {
	t.Parallel()
	s := newScript("long").transfer("rent", "May", 1)
	for range 200_000 {
		s.add(history.Watched{})
	}
	if said := printed(holds(t, write(t, record(s.end()), reports.Options{}), nil)); !strings.Contains(said, "too long to draw") {
		t.Errorf("verify said:\n%s", said)
	}
}

func TestANarrowedPassSaysSoEverywhere(t *testing.T) {
	key := newKey(t)
	for heading, c := range map[string]struct {
		narrow func(*history.Run)
		said   string
	}{
		"PASS (1 of 3 scenarios)":    {func(r *history.Run) { r.Unselected = []string{"b", "c"} }, "2 scenarios left out by --only"},
		"PASS (1 of 2 scenarios)":    {func(r *history.Run) { r.Command, r.Unselected = "ginkgo", []string{"b"} }, "by Ginkgo's filters"},
		"PASS (simulated)":           {func(r *history.Run) { r.Simulated = true }, "without real sockets"},
		"PASS (scenario files only)": {func(r *history.Run) { r.Files = []string{"a.yaml"} }, "The catalogue did not run"},
		"PASS (partial search)":      {func(r *history.Run) { r.Search = &history.Search{Schedules: 9} }, "9 schedules, 0 findings"},
	} {
		again := passing("a")
		again.Inputs.Repeat = 1
		rec := record(passing("a"), again)
		c.narrow(&rec.Run)
		dir := write(t, rec, reports.Options{Key: key})
		signed, err := key.Open([]byte(read(t, dir, "indoubt.intoto.jsonl")))
		must(t, err)
		if signed.Predicate.Result != attest.Warned || !strings.Contains(read(t, dir, "report.html"), `class="verdict warned"`) {
			t.Errorf("%s is signed as %s, or its banner is green", heading, signed.Predicate.Result)
		}
		if said := printed(holds(t, dir, key)); !strings.Contains(said, heading) || !strings.Contains(said, c.said) {
			t.Errorf("for %s, verify said:\n%s", heading, said)
		}
	}
}

func TestPageOneNamesWaivedGuarantees(t *testing.T) {
	front, _, _ := strings.Cut(read(t, write(t, record(waived("a", noon)), reports.Options{}), "report.html"), "</section>")
	for _, want := range []string{`class="verdict warned"`, "broken under a", "<code>duplicate-transfer</code>"} {
		if !strings.Contains(front, want) {
			t.Errorf("page one lacks %s", want)
		}
	}
}
