package reports_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/attest"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/folder"
	"github.com/indoubt/indoubt/reports/history"
)

func fails(t *testing.T, dir string, key *attest.Key, want string) {
	t.Helper()
	if problems := verify(t, dir, key).Problems; len(problems) == 0 || !strings.Contains(strings.Join(problems, "\n"), want) {
		t.Errorf("problems %q, want one with %q", problems, want)
	}
}

func editReport(t *testing.T, dir string, edit func(*reports.Report)) {
	t.Helper()
	var r reports.Report
	must(t, json.Unmarshal([]byte(read(t, dir, "report.json")), &r))
	edit(&r)
	data, err := json.Marshal(r)
	must(t, err)
	put(t, dir, "report.json", string(data))
}

// editWithDigest changes a file as one would who knows that report.json has its digest.
func editWithDigest(t *testing.T, dir, name string, edit func(string) string) {
	t.Helper()
	content := edit(read(t, dir, name))
	put(t, dir, name, content)
	editReport(t, dir, func(r *reports.Report) { r.Files[name] = attest.Digest([]byte(content)) })
}

func TestAnyChangedByteOfASignedReportFails(t *testing.T) {
	t.Parallel()
	key := newKey(t)
	dir := write(t, record(failing("a")), reports.Options{Key: key, Findings: twoFindings()[:1]})
	for _, name := range files(t, dir) {
		original := read(t, dir, name)
		step := len(original)/30 + 1
		for at := len(original) - 1; at >= 0; at -= step {
			changed := []byte(original)
			changed[at] ^= 1
			put(t, dir, name, string(changed))
			if len(verify(t, dir, key).Problems) == 0 || len(verify(t, dir, nil).Problems) == 0 {
				t.Fatalf("byte %d of %s changed unnoticed", at, name)
			}
		}
		put(t, dir, name, original+"\n")
		fails(t, dir, key, "")
		must(t, os.Remove(filepath.Join(dir, name)))
		fails(t, dir, nil, name+" is missing")
		put(t, dir, name, original)
	}
	if !holds(t, dir, key).Trusted || holds(t, dir, nil).Trusted {
		t.Error("only a key from outside the folder shows origin")
	}
}

func TestOnlyTheRightKeyVerifies(t *testing.T) {
	key, other := newKey(t), newKey(t)
	fails(t, write(t, mixed(), reports.Options{}), key, "not signed")
	dir := write(t, mixed(), reports.Options{Key: other})
	fails(t, dir, key, "not your key")
	editReport(t, dir, func(r *reports.Report) { r.Signer = new(key.Identity()) })
	fails(t, dir, key, "the signature is not that of key")
	put(t, dir, "indoubt.intoto.jsonl", read(t, write(t, record(passing("a")), reports.Options{Key: key}), "indoubt.intoto.jsonl"))
	fails(t, dir, key, "signed over other files")
	editReport(t, dir, func(r *reports.Report) { r.Signer = nil })
	fails(t, dir, nil, "names no signing key")
}

func TestEditingAnUnsignedReportFails(t *testing.T) {
	for want, edit := range map[string]func(*reports.Report){
		"the verdict as pass":       func(r *reports.Report) { r.Verdict = checks.Pass },
		"the verdict of reply-lost": func(r *reports.Report) { r.Scenarios[1].Verdict = checks.Pass },
		"the findings of reply":     func(r *reports.Report) { r.Scenarios[1].Violations[0].Check = checks.WrongCode },
		"the findings of old-retry": func(r *reports.Report) { r.Scenarios[4].Waived = nil },
		"the findings of slow":      func(r *reports.Report) { r.Scenarios[5].Suspected = nil },
		"the number of scenarios":   func(r *reports.Report) { r.Scenarios = r.Scenarios[:5] },
		"scenario 2 as":             func(r *reports.Report) { r.Scenarios[1].Name = "other" },
		"the counts":                func(r *reports.Report) { r.Counts.Failed = 0 },
		"the number of schedules":   func(r *reports.Report) { r.Schedules = new(5) },
		"the waivers":               func(r *reports.Report) { r.Waivers[0].Owner = "nobody" },
		"another run":               func(r *reports.Report) { r.Run.Origin.Commit = "abc" },
		"junit.xml was changed":     func(r *reports.Report) { delete(r.Files, "junit.xml") },
		"../outside is missing":     func(r *reports.Report) { r.Files["../outside"] = "sha256:00" },
		"needs a later release":     func(r *reports.Report) { r.Format++ },
	} {
		dir := write(t, mixed(), reports.Options{})
		editReport(t, dir, edit)
		fails(t, dir, nil, want)
	}
	for _, name := range []string{"report.html", "summary.md", "junit.xml"} {
		dir := write(t, mixed(), reports.Options{})
		put(t, dir, name, strings.Replace(read(t, dir, name), "reply-lost", "other", 1))
		fails(t, dir, nil, name+" was changed")
		editWithDigest(t, dir, name, func(s string) string { return strings.ReplaceAll(s, "FAIL", "PASS") })
		fails(t, dir, nil, name+": its verdict")
	}
}

func TestDroppingAScenarioFromTheHistoryFails(t *testing.T) {
	dir := write(t, record(passing("a"), failing("b")), reports.Options{})
	editWithDigest(t, dir, "history.jsonl", func(s string) string { return s[:strings.LastIndex(s, `{"inputs"`)] })
	fails(t, dir, nil, "the verdict of b as fail; the history gives inconclusive")
}

func TestTheStatementPassesOnlyAWholeCleanRun(t *testing.T) {
	part := record(passing("a"))
	part.Run.Shard = history.Shard{Index: 1, Count: 2}
	key := newKey(t)
	for _, c := range []struct {
		rec  reports.Record
		want attest.Result
	}{
		{record(passing("a"), skipped("b")), attest.Passed}, {record(failing("a")), attest.Failed}, {record(unfired("a")), attest.Failed},
		{record(), attest.Failed}, {record(waived("a", noon)), attest.Warned}, {part, attest.Warned},
	} {
		dir := write(t, c.rec, reports.Options{Key: key})
		signed, err := key.Open([]byte(read(t, dir, "indoubt.intoto.jsonl")))
		must(t, err)
		if signed.Predicate.Result != c.want {
			t.Errorf("%s is signed as %s, want %s", reports.Build(c.rec).Heading(), signed.Predicate.Result, c.want)
		}
		if len(signed.Subject) != 6 || signed.Subject[0] != attest.NewResource("target:payments-hub", c.rec.Run.Target.Digest) {
			t.Fatalf("the subjects are %v", signed.Subject)
		}
		for _, subject := range signed.Subject[1:] {
			if subject != attest.NewResource(subject.Name, attest.Digest([]byte(read(t, dir, subject.Name)))) {
				t.Errorf("the digest of %s is wrong", subject.Name)
			}
		}
	}
}

func TestVerifySaysWhatItChecked(t *testing.T) {
	key := newKey(t)
	dir := write(t, record(failing("a")), reports.Options{Key: key})
	for given, want := range map[*attest.Key]string{nil: "consistency, not origin", key: "signed with your key"} {
		var out strings.Builder
		holds(t, dir, given).Print(&out)
		if !strings.Contains(out.String(), want) || !strings.Contains(out.String(), "The run's verdict is FAIL.") {
			t.Errorf("verify said:\n%s", &out)
		}
	}
}

func TestAnOversizedFileIsRefusedUnread(t *testing.T) {
	for _, name := range []string{"report.json", "history.jsonl", "indoubt.intoto.jsonl", "findings/a.yaml"} {
		dir := write(t, record(passing("a")), reports.Options{Key: newKey(t), Findings: twoFindings()})
		must(t, os.Truncate(filepath.Join(dir, name), folder.MaxBytes(name)+1))
		fails(t, dir, nil, name+" is larger than")
	}
}
