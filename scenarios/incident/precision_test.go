package incident_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/scenarios/incident"
)

// resaved rewrites a log's times as a spreadsheet does.
func resaved(text, layout string, round time.Duration) string {
	return regexp.MustCompile(`2026\S*?Z`).ReplaceAllStringFunc(text, func(stamp string) string {
		at, _ := time.Parse(time.RFC3339, stamp)
		return at.Round(round).Format(layout)
	})
}

const toTheMinute = "2006-01-02 15:04"

func TestACopyWithCoarserTimesChangesNothing(t *testing.T) {
	for lines, want := range map[string]string{
		"1 sent A; 1.25 got A; 1.75 post A; 1.875 ans A 0000;" + postedB: "pass",
		"1 sent A; 1 post A; 1.75 post A; 1.875 ans A 0000":              byRelay,
	} {
		g, fine := NewWithT(t), rows(lines)
		alone := files{"b.csv": fine}.find(t, incident.Options{})
		cut, minutes := resaved(fine, time.DateTime, 0), resaved(fine, toTheMinute, 0)
		for _, logs := range []files{{"a.csv": cut}, {"c.csv": resaved(fine, time.DateTime, time.Second)}, {"a.csv": cut, "c.csv": cut, "d.csv": minutes}} {
			logs["b.csv"] = fine
			result := logs.find(t, incident.Options{})
			g.Expect(told(result)).To(Equal(want))
			g.Expect(result.Logs.Records).To(HaveLen(len(alone.Logs.Records)))
		}
	}
}

func TestACoarserFileKeepsThePostingThatOnlyItHas(t *testing.T) {
	logs := files{"a.csv": rows("1 sent A; 1.25 post A; 2 ans A 0000"), "b.csv": rows("1 post A; 1 post A")}
	NewWithT(t).Expect(told(logs.find(t, incident.Options{}))).To(Equal(byRelay))
}

func TestAFindingIsNoFinerThanItsLogs(t *testing.T) {
	text := strings.NewReplacer("code\n", "code,error\n", "call_failed,A,,,,", "call_failed,A,,,,,read timed out").
		Replace(rows("1 sent A; 1 got A; 1 post A; 6 fail A; 6 got A; 6 post A; 7 ans A 0000"))
	for layout, gap := range map[string]string{toTheMinute: "less than 1 min", time.DateTime: "about 5 s"} {
		g, result := NewWithT(t), files{"a.csv": resaved(text, layout, 0)}.find(t, incident.Options{})
		in := result.Explain(result.Findings[0], "x")
		g.Expect(in.Violations[0].Message).To(ContainSubstring("again " + gap + " after the first call"))
		g.Expect(in.Replay.Reasoning).To(HavePrefix("The first call ended in a timeout."))
	}
}

func TestALateResendNamesTheWindow(t *testing.T) {
	g, logs := NewWithT(t), files{"a.csv": rows(unknownA + lateB)}
	g.Expect(logs.find(t, incident.Options{}).Findings[0].Doubt).To(ContainSubstring("about 11 min later, beyond --window (10 min)"))
	g.Expect(told(logs.find(t, incident.Options{Window: time.Hour}))).To(Equal(byChannel))
}

func TestASkewOfHoursPointsToAZone(t *testing.T) {
	result := files{"a.csv": rows("1.001 sent A; 1.051 ans A 0000"), "b.csv": rows("32401.011 post A")}.find(t, incident.Options{})
	NewWithT(t).Expect(result.Notes).To(ContainElement(MatchRegexp("about 9 h ahead of .* time zone")))
}
