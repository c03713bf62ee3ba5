package scenarios_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/catalog"
)

func parse(t testing.TB, text string) scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Parse("s.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestMistakesNameTheirLineAndCause(t *testing.T) {
	const head = "name: s\nsteps:\n  - send: {as: rent}\n"
	for rest, want := range map[string]string{
		"  - sned: {}":                                                `4:.*sned.*"send"`,
		"  - {send: a, heal: core}":                                   "4:.*exactly one thing",
		"  - send: {as: rent}":                                        "4:.*is taken",
		"  - send: {amount: -5}":                                      "4:.*above zero",
		"  - send: {flaw: lengt}":                                     `4:.*"length"`,
		"  - resend: food":                                            `4:.*no earlier step is named "food"`,
		"  - wait: 5":                                                 "4:.*such as 500ms",
		"  - heal: kafka":                                             `4:.*unknown link "kafka"`,
		"  - await: soon":                                             "4:.*await takes",
		"  - storm: {transfers: 2000000}":                             "4:.*from 1 to 1000000",
		"  - fault: {link: core, do: reset}":                          "4:.*point is missing",
		"  - fault: {link: core, at: commit-ed, do: reset}":           `4:.*"committed"`,
		"  - fault: {link: core, at: reply, do: latency}":             "4:.*needs `for`",
		"  - fault: {link: core, at: reply, do: reset, bytes: 5}":     "4:.*does not go with",
		"  - fault: {link: core, at: reply, do: status, status: 502}": "4:.*`at: received` or",
		"  - fault: {link: core, at: reply, do: reset, times: 0}":     "4:.*from 1",
		"expect:\n  food: {calls: 1}":                                 `5:.*"food"`,
		"expect:\n  rent: {outcome: lost}":                            `5:.*unknown outcome "lost"`,
		"expect:\n  rent: {}":                                         "5:.*needs outcome",
		"needs: [polling]":                                            `4:.*unknown feature "polling"`,
	} {
		_, err := scenarios.Parse("s.yaml", []byte(head+rest+"\n"))
		NewWithT(t).Expect(err).To(MatchError(MatchRegexp(`^s\.yaml:`+want)), rest)
	}
}

func TestSpansFollowTheTargetsTimeouts(t *testing.T) {
	timeouts := history.Timeouts{Connect: time.Second, Read: 30 * time.Second}
	for span, want := range map[scenarios.Span]time.Duration{
		"250ms": 250 * time.Millisecond, "read": 30 * time.Second, "1.5*read": 45 * time.Second, "connect/4 + 2 * read": 60250 * time.Millisecond,
	} {
		NewWithT(t).Expect(span.Of(timeouts)).To(Equal(want))
	}
}

func TestCatalogueSurvivesBeingWrittenAndRead(t *testing.T) {
	g := NewWithT(t)
	for _, kind := range []history.Kind{history.KindRelay, history.KindIngest} {
		all, err := catalog.Of(kind)
		g.Expect(err).NotTo(HaveOccurred())
		for _, s := range all {
			g.Expect(catalog.Source(kind, s.Name)).NotTo(BeEmpty(), "a file is named after its scenario")
			g.Expect(s.About).To(HaveSuffix("."))
			text, err := s.Marshal()
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(parse(t, string(text))).To(Equal(s), string(text))
		}
	}
}

func TestLoadWalksFoldersAndRefusesTwoOfOneName(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	_, err := scenarios.Load(dir)
	g.Expect(err).To(MatchError(ContainSubstring("holds no .yaml")))
	g.Expect(os.Mkdir(filepath.Join(dir, "deep"), 0o755)).To(Succeed())
	for file, name := range map[string]string{"a.yaml": "a", "deep/b.YML": "b", "notes.txt": "c"} {
		g.Expect(os.WriteFile(filepath.Join(dir, file), []byte("name: "+name+"\nsteps: [send: rent]"), 0o644)).To(Succeed())
	}
	g.Expect(scenarios.Load(dir)).To(HaveExactElements(HaveField("Name", "a"), HaveField("File", filepath.Join(dir, "deep/b.YML"))))
	_, err = scenarios.Load(dir, filepath.Join(dir, "a.yaml"))
	g.Expect(err).To(MatchError(ContainSubstring("already used by")))
}

// FuzzParse holds that any bytes give an error or a scenario, and that a scenario can be written.
func FuzzParse(f *testing.F) {
	for _, name := range []string{"awkward-values", "storm", "lookup-overtakes-call-after-kill", "unreadable-reply"} {
		source, err := catalog.Source(history.KindRelay, name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := scenarios.Parse("s.yaml", data)
		if err != nil {
			return
		}
		text, err := s.Marshal()
		if err != nil {
			t.Fatal(err)
		}
		parse(t, string(text))
	})
}
