package incident_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/fixtures/builtin"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/scenarios/incident"
)

// rows expands "SECONDS EVENT KEY [CODE]; ..." into CSV. Requests and core lines get the same
// accounts and amount, unless the key is in lower case: such a key is another customer's.
func rows(short string) string {
	events := map[string]string{"sent": "channel.sent", "ans": "channel.answered", "quit": "channel.gave_up", "in": "relay.received",
		"out": "relay.answered", "call": "relay.called", "fail": "relay.call_failed", "restart": "relay.restarted", "got": "core.received", "post": "core.posted", "reply": "core.replied"}
	text := header
	for line := range strings.SplitSeq(short, ";") {
		f := append(strings.Fields(line), "", "")
		since, _ := time.ParseDuration(f[0] + "s")
		details := ",,"
		switch {
		case f[1] == "in":
			details = ",,500"
		case f[1] != "sent" && f[1] != "got" && f[1] != "post":
		case f[2] >= "a":
			details = f[2] + "1," + f[2] + "2,700"
		default:
			details = "110,220,500"
		}
		at := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC).Add(since)
		text += fmt.Sprintf("%s,%s,%s,%s,%s\n", at.Format(time.RFC3339Nano), events[f[1]], f[2], details, f[3])
	}
	return text
}

// told is a result in a few words.
func told(r *incident.Result) string {
	words := []string{string(r.Verdict())}
	for _, f := range r.Findings {
		if f.Doubt != "" {
			words = append(words, "suspect")
		}
		words = append(words, string(f.Checks[0]), string(f.Sender))
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

const (
	fine      = "0 sent z; 0 got z; 0 post z; 0 ans z 0000; "
	unknownA  = "1 sent A; 1 got A; 1 post A; 3 ans A E901; "
	postedA   = "1 sent A; 1 got A; 1 post A; 1 ans A 0000"
	postedB   = "9 sent B; 9 got B; 9 post B; 9 ans B 0000"
	lateB     = "663 sent B; 663 post B; 663 ans B 0000"
	byChannel = "fail channel-resend the channel"
	byRelay   = "fail duplicate-transfer the relay"
)

func TestFindingsFollowFromTheLinesThatAreThere(t *testing.T) {
	for name, c := range map[string]struct{ lines, want, gap string }{
		"equal payments, both posted":     {postedA + ";" + postedB, "pass", ""},
		"new key after unknown":           {unknownA + postedB, byChannel, ""},
		"new key after giving up":         {"1 sent A; 1 post A; 3 quit A;" + postedB, byChannel, ""},
		"new key after no answer":         {"1 sent A; 1 post A;" + postedB, byChannel, ""},
		"new key within the same second":  {"9 sent A; 9 post A; 9 ans A E901;" + postedB, byChannel, ""},
		"new key past the window":         {unknownA + lateB, "inconclusive suspect channel-resend the channel", ""},
		"late, after a false failure":     {"1 sent A; 1 post A; 3 ans A E500;" + lateB, "fail false-failure  suspect duplicate-transfer the channel", ""},
		"late, first never arrived":       {"1 sent A; 3 ans A E901;" + lateB, "pass", ""},
		"late, once it was confirmed":     {unknownA + "4 sent A; 4 ans A 0000;" + lateB, "pass", ""},
		"new key two days later":          {unknownA + "172800 sent B; 172800 post B; 172800 ans B 0000", "pass", ""},
		"new key once it was confirmed":   {unknownA + "4 sent A; 4 ans A 0000;" + postedB, "pass", ""},
		"new key, first never arrived":    {"1 sent A; 3 ans A E901;" + postedB, "pass", ""},
		"new key after a true failure":    {"1 sent A; 1 got A; 1 ans A B201;" + postedB, "pass", ""},
		"new key after a false failure":   {"1 sent A; 4 post A; 3 ans A E500;" + postedB, "fail duplicate-transfer the channel", ""},
		"equal payment sent meanwhile":    {"1 sent A; 1 post A; 12 ans A E901;" + postedB, "pass", ""},
		"relay's answer never arrived":    {"1 sent A; 1 in A; 1 post A; 1 out A 0000; 3 quit A;" + postedB, byChannel, ""},
		"only the relay has the answer":   {"1 sent A; 1 in A; 1 post A; 1 out A 0000;" + postedB, "pass", ""},
		"same key, promise unknown":       {unknownA + "5 sent A; 5 post A; 5 got A; 5 ans A 0000", byChannel, ""},
		"same key after not sent":         {"1 sent A; 1 ans A E902; 1 sent A; 1 got A; 1 post A; 1 ans A 0000", "pass", ""},
		"resend's own line is lost":       {"1 sent A; 1 ans A E902; 5 got A; 5 post A; 5 ans A 0000", "pass", ""},
		"twice within a second":           {postedA + "; 1 got A; 1 post A", byRelay, ""},
		"no core.received lines":          {"1 sent A; 1 post A; 2 post A; 2 ans A 0000", byRelay, ""},
		"after a restart":                 {unknownA + "20 restart; 21 got A; 21 post A", byRelay + "'s recovery after a restart", ""},
		"another node restarts meanwhile": {"1 sent A; 1 post A; 2 restart; 3 post A; 4 ans A 0000", byRelay, ""},
		"false not sent":                  {"1 sent A; 1 post A; 1 ans A E902", "fail false-not-sent", ""},
		"retry after 500":                 {"1 sent A; 1 got A; 1 reply A 500; 2 got A; 2 post A; 2 reply A 200; 2 ans A 0000", "pass", ""},
		"retry after 422":                 {"1 sent A; 1 got A; 1 reply A 422; 2 got A; 2 reply A 422; 2 ans A B201", "fail duplicate-call the relay", ""},
		"retry, replies not logged":       {"1 sent A; 1 got A; 2 got A; 2 post A; 2 ans A 0000", "inconclusive suspect duplicate-call the relay", ""},
		"relay's own references":          {"1 sent A; 1 post R; 3 ans A E901; 9 sent B; 9 post S; 9 ans B 0000", byChannel, ""},
		"two references for one request":  {"1 sent A; 1 post R; 2 post S; 3 ans A 0000", "inconclusive suspect duplicate-transfer the relay", ""},

		"core only":                 {"1 post A; 2 post A", "fail duplicate-transfer not known", "no line for a request or an answer"},
		"core only, two keys":       {"1 post A; 2 post B", "inconclusive", "no line for a request or an answer"},
		"relay only":                {"1 in A; 1 call A; 3 out A E901; 9 in B; 9 call B; 9 out B 0000", "inconclusive", "no core.posted line"},
		"relay only, called twice":  {"1 in A; 1 call A; 2 call A; 3 out A 0000", "inconclusive suspect duplicate-call the relay", "no core.posted line"},
		"no answers":                {"1 sent A; 1 post A; 9 sent B; 9 post B", "inconclusive suspect channel-resend the channel", "no line for an answer"},
		"posting's line is lost":    {fine + "1 sent A; 1 ans A 0000;" + postedB, "inconclusive", "no core.posted line: 1"},
		"first request is not seen": {"1 got A; 1 post A; 300 sent A; 300 got A; 300 post A; 300 ans A 0000", byChannel, ""},
		"unlisted code":             {"1 sent A; 1 post A; 1 ans A 9Z;" + postedB, "inconclusive", "`outcomes`"},
		"key that is a placeholder": {strings.Repeat("1 sent X; ", incident.MaxPaymentLines) + "1 sent X;" + postedB, "inconclusive", "more than 1,000 lines"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			lines := strings.SplitAfter(strings.TrimPrefix(rows(c.lines), header), "\n")
			random := rand.New(rand.NewPCG(1, 2))
			for range 5 {
				text := header + strings.Join(lines, "")
				for _, logs := range []files{{"all.csv": text}, {"all.csv": text, "again.csv": text}} {
					result := logs.find(t, incident.Options{})
					g.Expect(told(result)).To(Equal(c.want), text)
					g.Expect(strings.Join(result.Gaps, "\n")).To(ContainSubstring(c.gap))
				}
				random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
			}
		})
	}
}

func TestFindingsAcrossFiles(t *testing.T) {
	const shifted = "3601 got A; 3601 post A; 3609 got B; 3609 post B"
	for name, c := range map[string]struct {
		logs files
		want string
	}{
		"core's clock an hour ahead": {files{"a.csv": rows("1 sent A; 3 ans A E901; 9 sent B; 9 ans B 0000"), "b.csv": rows(shifted)}, byChannel},
		"core's clock behind, honest resend": {files{"a.csv": rows("11 sent A; 11 ans A E902; 15 sent A; 15 ans A 0000"),
			"b.csv": rows("5 got A; 5 post A")}, "pass"},
		"rotated files overlap": {files{"a.csv": rows(fine + postedA), "b.csv": rows(postedA + ";" + postedB)}, "pass"},
		"overlap is pasted into one file": {files{"a.csv": rows("0 sent z; 0 ans z 0000; 1 sent A; 1 ans A 0000"),
			"b.csv": rows("0 got z; 0 post z; 1 got A; 1 post A; 0 got z; 0 post z; 1 got A; 1 post A")}, "pass"},
		"two nodes post in one second": {files{"a.csv": rows(fine + "1 sent A; 1 ans A 0000; 2 sent y; 2 ans y 0000; 1 post A;" + postedB),
			"b.csv": rows("1 post A; 2 post y")}, "inconclusive"},
		"channel's log ends early": {files{"a.csv": rows("1 sent A; 1 ans A E902"),
			"b.csv": rows("1 post y; 1 post x; 5 got A; 5 post A; 6 post z")}, "inconclusive suspect false-not-sent"},
		"resend's line is damaged": {files{"a.csv": rows("1 sent A; 3 ans A E901") + "2026-03-0,channel.sent,A\n",
			"b.csv": rows("1 post A; 5 post A")}, "fail duplicate-transfer not known"},
		"channel's log ends before the resend": {files{"a.csv": rows("1 sent A; 3 ans A E901"), "b.csv": rows("1 post A; 9 post B")}, "inconclusive"},
		"core's log runs a moment longer":      {files{"a.csv": rows("1 sent A; 1 ans A 0000"), "b.csv": rows("1 post A; 9 post y")}, "pass"},
		"core's log ends before a new key":     {files{"a.csv": rows("1 sent A; 3 ans A E901; 9 sent B; 9 ans B 0000"), "b.csv": rows("1 post A")}, "inconclusive"},
		"core's log ends before the same key":  {files{"a.csv": rows("1 sent A; 3 ans A E901; 9 sent A; 9 ans A 0000"), "b.csv": rows("1 post A")}, "inconclusive"},
		"core's log ends before a failed call": {files{"a.csv": rows("1 sent z; 1 ans z 0000; 9 sent A; 9 call A; 10 fail A; 11 ans A 0000"), "b.csv": rows("1 post z")}, "inconclusive"},
		"resend lost a leading zero":           {files{"a.csv": strings.ReplaceAll(rows(unknownA+postedB), "A,110,", "A,0110,")}, byChannel},
		"resend has another memo":              {files{"a.csv": strings.NewReplacer("code\n", "code,memo\n", "A,110,220,500,", "A,110,220,500,,Rent", "B,110,220,500,", "B,110,220,500,,Rent (retry)").Replace(rows(unknownA + postedB))}, byChannel},
		"no amounts":                           {files{"a.csv": strings.ReplaceAll(rows(unknownA+postedB), ",500,", ",,")}, "inconclusive suspect channel-resend the channel"},
		"amount on one key only":               {files{"a.csv": strings.ReplaceAll(rows(unknownA+postedB), "B,110,220,500", "B,110,220,")}, "inconclusive"},
		"amounts in other units": {files{"a.csv": rows(fine + "1 sent A; 1 ans A 0000"),
			"b.csv": strings.ReplaceAll(rows("1 post A"), ",500,", ",50000,")}, "inconclusive"},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(told(c.logs.find(t, incident.Options{}))).To(Equal(c.want)) })
	}
}

func TestSameKeyIsTheRelaysFaultOnlyIfItPromisedThat(t *testing.T) {
	g, logs := NewWithT(t), files{"a.csv": rows(unknownA + "5 sent A; 5 got A; 5 post A; 5 ans A 0000")}
	unknown := logs.find(t, incident.Options{})
	g.Expect(unknown.Findings[0].RelayBlamed()).To(BeFalse())
	g.Expect(unknown.Explain(unknown.Findings[0], "x").Missing).To(ConsistOf(ContainSubstring("--target")))

	promised := logs.find(t, incident.Options{Target: builtin.Relay()}).Findings[0]
	g.Expect(promised.Checks).To(ConsistOf(checks.DuplicateTransfer))
	g.Expect(promised.RelayBlamed()).To(BeTrue())
}

func TestLoggedLinesAreKeptApartFromInferences(t *testing.T) {
	g := NewWithT(t)
	result := files{"a.csv": rows("1 sent A; 1 post A; 3 ans A E901; 9 post B; 9 ans B 0000")}.find(t, incident.Options{})
	in := result.Explain(result.Findings[0], "x")
	g.Expect(in.Logged).To(HaveLen(5))
	g.Expect(in.Logged[2]).To(And(HaveField("Place", HaveSuffix("a.csv:4")), HaveField("Says", "E901 (unknown)"), HaveField("Key", "key-1")))
	g.Expect(in.Supposed).To(HaveLen(3), "the second request and both calls")
	g.Expect(in.Inferred).To(ContainElement(HavePrefix("key-2 is key-1 sent again")))
}

func TestScenarioWaitsForABackgroundJob(t *testing.T) {
	result := files{"a.csv": rows(unknownA + "63 got A; 63 post A")}.find(t, incident.Options{})
	steps := result.Explain(result.Findings[0], "x").Replay.Scenario.Steps
	NewWithT(t).Expect(steps[len(steps)-1].Wait).To(BeEquivalentTo("read+90s"))
}
