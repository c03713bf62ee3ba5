package dossier_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/incident"
	"github.com/indoubt/indoubt/scenarios/incident/dossier"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

const (
	once = `time,event,key,from,to,amount,code,memo
2026-03-14T09:00:01Z,channel.sent,SECRETKEY,110-555123,220777456,50000,,<b>월세</b>
2026-03-14T09:00:01Z,core.posted,SECRETKEY,110555123,220777456,50000,,
2026-03-14T09:00:03Z,channel.answered,SECRETKEY,,,,0000,
2026-03-14T09:00:03Z,audit,OTHERKEY,330999888,,,,이웃
`
	twice = once + "2026-03-14T09:00:02Z,core.posted,SECRETKEY,110555123,220777456,50000,,\n"
	stem  = "2026-03-14-090001-duplicate-transfer"
)

// write imports a log into dir, and returns what the terminal and each file got.
func write(t *testing.T, dir, text string, options incident.Options, most int) (terminal string, files map[string]string) {
	g, log := NewWithT(t), filepath.Join(t.TempDir(), "grep-110-555123.csv")
	g.Expect(os.WriteFile(log, []byte(text), 0o600)).To(Succeed())
	folder, err := dossier.Open(dir)
	g.Expect(err).NotTo(HaveOccurred())
	set, err := logs.Read(t.Context(), []string{log}, logs.Map{})
	g.Expect(err).NotTo(HaveOccurred())
	d, err := folder.Write(incident.Find(set, options), most)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(folder.Close()).To(Succeed())
	var printed strings.Builder
	d.Print(&printed)
	entries, _ := os.ReadDir(dir)
	files = map[string]string{}
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		files[entry.Name()] = string(data)
	}
	return printed.String(), files
}

func TestNoIdentifierIsWrittenUnlessAskedFor(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	terminal, files := write(t, dir, twice, incident.Options{}, 1)
	g.Expect(files).To(HaveLen(4))
	g.Expect(files).To(HaveEach(Not(MatchRegexp("SECRETKEY|OTHERKEY|555123|777456|999888|월세|이웃"))))
	g.Expect(terminal).To(And(ContainSubstring("grep-110-555123.csv:6"), Not(MatchRegexp("KEY|777456|999888|월세"))))
	g.Expect(files[stem+".html"]).To(And(ContainSubstring("key-1"), ContainSubstring("Second posting"), ContainSubstring("(inferred)")))
	g.Expect(scenarios.Load(dir)).To(ConsistOf(HaveField("Name", stem)))

	_, files = write(t, dir, twice, incident.Options{KeepIdentifiers: true}, 1)
	g.Expect(files[stem+".html"]).To(And(ContainSubstring("SECRETKEY"), ContainSubstring("&lt;b&gt;월세")))
	g.Expect(files["incidents.html"]).To(ContainSubstring("OTHERKEY"))
}

func TestAnImportRemovesOnlyItsOwnUneditedFiles(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	_, first := write(t, dir, twice, incident.Options{}, 1)
	theirs := map[string]string{"notes.yaml": "mine", "renamed.yaml": first[stem+".yaml"], stem + ".yaml": first[stem+".yaml"] + "# edited\n"}
	for name, text := range theirs {
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
	}
	_, files := write(t, dir, twice, incident.Options{}, 1)
	g.Expect(files).To(HaveKey(stem + "-2.yaml"))

	terminal, files := write(t, dir, once, incident.Options{}, 1)
	g.Expect(terminal).To(And(ContainSubstring("No incident in 1 payment."), ContainSubstring(stem+".yaml is from an earlier import")))
	g.Expect(files).To(HaveLen(len(theirs) + 2))
	for name, text := range theirs {
		g.Expect(files).To(HaveKeyWithValue(name, text))
	}

	g.Expect(os.WriteFile(filepath.Join(dir, "incidents.html"), []byte("mine"), 0o600)).To(Succeed())
	g.Expect(dossier.Open(dir)).Error().To(MatchError(ContainSubstring("is in the way")))
	g.Expect(os.ReadFile(filepath.Join(dir, "incidents.html"))).To(BeEquivalentTo("mine"))
}

func TestTheResultComesLastAndCountsWhatWasNotJudged(t *testing.T) {
	g, text := NewWithT(t), once+"2026-03-14T09:00:02Z,core.posted,STRAY,1,2,3,,\n"
	terminal, files := write(t, t.TempDir(), text, incident.Options{}, 1)
	g.Expect([]string{terminal, files["incidents.txt"]}).To(HaveEach(HaveSuffix(
		"No incident in 2 payments, but these logs cannot rule one out. 1 payment could not be judged.\n")))
}

func TestFindingsBeyondTheLimitAreListed(t *testing.T) {
	g := NewWithT(t)
	terminal, files := write(t, t.TempDir(), twice+strings.ReplaceAll(twice, "SECRETKEY", "SECOND"), incident.Options{}, 1)
	g.Expect(terminal).To(And(ContainSubstring("2 incidents"), ContainSubstring("--most")))
	g.Expect(strings.Count(files["incidents.txt"], "\nincident\t")).To(Equal(2))
}

func TestTheGuidesLogsShowOneResendByTheRelay(t *testing.T) {
	const dir = "../../../examples/incident/"
	g := NewWithT(t)
	m, err := logs.LoadMap(dir + "map.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	for _, paths := range [][]string{{dir + "channel.csv", dir + "core.jsonl"}, {dir + "relay.log", dir + "core.jsonl"}} {
		set, err := logs.Read(t.Context(), paths, m)
		g.Expect(err).NotTo(HaveOccurred())
		result := incident.Find(set, incident.Options{})
		g.Expect(result.Gaps).To(BeEmpty())
		g.Expect(result.Findings).To(ConsistOf(And(HaveField("Sender", incident.ByRelay), HaveField("Checks", ContainElement(checks.DuplicateTransfer)))))
	}
}

func TestATimelineIsNoFinerThanItsLogs(t *testing.T) {
	for _, c := range []struct{ times, began, axis, pause string }{
		{"09:00:0$1.250", "09:00:01", "09:00:03.250", "1.0 s"},
		{"09:00:0$1.25", "09:00:01", "09:00:03.25", "1 s"},
		{"09:00:0$1", "09:00:01", "09:00:03", "about 1 s"},
		{"09:0$1", "09:01", "09:03", "about 1 min"},
	} {
		_, files := write(t, t.TempDir(), regexp.MustCompile(`09:00:0(\d)`).ReplaceAllString(twice, c.times), incident.Options{}, 1)
		NewWithT(t).Expect(files).To(ContainElement(And(ContainSubstring("2026, "+c.began+" UTC"),
			ContainSubstring("<time>"+c.axis+"</time>"), ContainSubstring("<small>"+c.pause+" later"))))
	}
}

func TestALoggedCurrencyCannotDriveTheTerminal(t *testing.T) {
	text := strings.NewReplacer("code,memo", "currency,memo", "50000,", "50000,\x1b[H").Replace(twice)
	terminal, _ := write(t, t.TempDir(), text, incident.Options{}, 1)
	NewWithT(t).Expect(terminal).To(And(ContainSubstring("INCIDENT"), Not(ContainSubstring("\x1b"))))
}
