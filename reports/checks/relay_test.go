package checks_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
)

// tell builds a history from a story, a sentence to each event:
//
//	send a [k2]   an attempt at intent a, under the key a or k2    ask a       a lookup
//	say CODE [n]  the answer to the last request, or to request n  silent      no answer in time
//	call a [ref]  a call that reaches the core                     post a [ref] one that also posts
//	core CODE     the core's reply to the last call                wait        two seconds pass
//	open, kill, heal, refuse, reset, cutoff                        links, faults and the target
func tell(story string, change ...func(*history.Inputs)) history.History {
	h := history.History{Inputs: history.Inputs{Scenario: "story", Kind: history.KindRelay,
		Timeouts: history.Timeouts{Connect: time.Second, Read: 2 * time.Second, Answer: 4 * time.Second},
		Relay:    history.RelayInputs{StandardChannel: true, StandardCore: true, Internal: []string{"ORA-00060"}}}}
	for _, c := range change {
		c(&h.Inputs)
	}
	var now time.Duration
	add := func(f history.Fact) {
		now += time.Millisecond
		h.Events = append(h.Events, history.Event{At: now, Fact: f})
	}
	requests, calls := 0, 0
	// A fault that lasts keeps the stories clear of the rule that a calm transfer must post.
	add(history.Fired{Link: history.LinkCore, Action: history.ActionLatency})
	for sentence := range strings.SplitSeq(story, ";") {
		words := strings.Fields(sentence)
		last := words[len(words)-1]
		switch words[0] {
		case "send":
			requests++
			add(history.Sent{Request: requests, Name: words[1], Intent: words[1], Op: history.OpTransfer, Key: last, Transfer: details(words[1])})
		case "ask":
			requests++
			add(history.Sent{Request: requests, Name: "ask", Intent: words[1], Op: history.OpLookup, Key: last})
		case "say":
			answer := history.Answered{Request: requests, Code: words[1], Outcome: outcomeOf(words[1])}
			if len(words) == 3 {
				answer.Request, _ = strconv.Atoi(last)
			}
			add(answer)
		case "silent":
			add(history.GaveUp{Request: requests, TimedOut: true, Reason: "no reply came"})
		case "call", "post":
			calls++
			add(history.Received{Call: calls, Op: history.OpTransfer, Key: last, Transfer: details(words[1])})
			if words[0] == "post" {
				add(history.Posted{Call: calls, Key: last, Transfer: details(words[1]), TransactionID: fmt.Sprint("T", calls)})
			}
		case "core":
			add(history.Replied{Call: calls, Code: last, Unprocessed: last == "E500"})
		case "wait":
			now += 2 * time.Second
		default:
			add(map[string]history.Fact{
				"open": history.Opened{Link: history.LinkCore}, "kill": history.Killed{}, "heal": history.Healed{Link: history.LinkCore},
				"refuse": history.Fired{Link: history.LinkCore, Action: history.ActionRefuse},
				"reset":  history.Fired{Link: history.LinkCore, Action: history.ActionReset},
				"cutoff": history.Fired{Link: history.LinkChannel, Action: history.ActionReset},
			}[words[0]])
		}
	}
	requests++
	add(history.Sent{Request: requests, Name: "probe", Intent: "probe", Op: history.OpTransfer, Key: "probe", Transfer: details("probe"), Probe: true})
	add(history.Received{Call: calls + 1, Op: history.OpTransfer, Key: "probe", Transfer: details("probe")})
	add(history.Posted{Call: calls + 1, Key: "probe", Transfer: details("probe"), TransactionID: "probe"})
	add(history.Answered{Request: requests, Code: "0000", Outcome: history.OutcomePosted})
	add(history.Ended{})
	return h
}

// details are equal for intents whose names start with the same letter.
func details(intent string) history.Transfer {
	return history.Transfer{From: intent[:1], To: "shop", Amount: 50000, Currency: "KRW"}
}

func outcomeOf(code string) history.Outcome {
	switch code {
	case "0000":
		return history.OutcomePosted
	case "E901":
		return history.OutcomeUnknown
	case "E101", "E102", "E902", "E903":
		return history.OutcomeNotSent
	case "XXXX":
		return ""
	}
	return history.OutcomeFailed
}

func found(j checks.Judgement) string {
	var names []string
	for _, v := range append(j.Violations, j.Notes...) {
		names = append(names, string(v.Check))
	}
	return strings.Join(names, " ")
}

func TestRelayChecks(t *testing.T) {
	plain := func(*history.Inputs) {}
	resend := func(in *history.Inputs) { in.Features = []history.Feature{history.FeatureResend} }
	dedupes := func(in *history.Inputs) { in.Relay.Dedupes = true }
	noNotSent := func(in *history.Inputs) { in.Relay.NoNotSent = true }
	for _, c := range []struct {
		target      func(*history.Inputs)
		story, want string
	}{
		{plain, "send a; post a; say 0000", ""},
		{plain, "send a; post a; say E901", ""},
		{plain, "send a; say E901", ""},
		{plain, "send a; say E901; post a", ""},
		{plain, "send a; post a; reset; post a; say 0000", "duplicate-transfer duplicate-call"},
		{plain, "send a; post a; say E901; wait; post a", "duplicate-transfer duplicate-call"},
		{plain, "send a; call a; post a; say 0000", "duplicate-call"},
		{plain, "send a; call a; core E500; post a; say 0000", ""},
		{plain, "send a; post a; call a; core E500; say E901", "duplicate-call"},
		{dedupes, "send a; post a; call a; say 0000", ""},
		{dedupes, "send a; post a ref1; post a ref2; say 0000", "duplicate-transfer"},
		{dedupes, "send a; post a; call a; say E901; send a; say E902", ""},

		// Whose doing is the duplicate?
		{plain, "send a; post a; say E901; send a k2; post a k2; say 0000", "channel-resend"},
		{plain, "send a; post a; say E901; send a; post a; say 0000", "channel-resend"},
		{plain, "send a; post a; cutoff; silent; send a k2; post a k2; say 0000", "channel-resend"},
		{resend, "send a; post a; say E901; send a; post a; say 0000", "duplicate-transfer"},
		{plain, "send a; post a; say E902; send a k2; post a k2; say 0000", "duplicate-transfer false-not-sent"},
		{plain, "send a; post a; post a; say E901; send a k2; say E901", "duplicate-transfer"},
		{plain, "send a; say E901; ask a; say E904; send a k2; post a k2; say 0000; post a", "duplicate-transfer false-failure"},

		// Equal details, and references of the relay's own.
		{plain, "send a1; post a1; say 0000; send a2; post a2; say 0000", ""},
		{plain, "send a1; post a1; say 0000; send a2; say 0000", "false-success"},
		{plain, "send a1; post a ref; say 0000; send a2; post a ref; say 0000", ""},
		{plain, "send a1; say E902; send a2; post a ref; say 0000", ""},
		{plain, "send a1; say E901; send a2; post a ref2; say 0000; post a ref1", ""},
		{plain, "send a; post b a; say 0000", "false-success unrequested-posting"},
		{plain, "send a; post a; say 0000; post z", "unrequested-posting"},

		{plain, "send a; say E500; post a", "false-failure"},
		{plain, "send a; call a; core E500; say E902", "false-not-sent"},
		{plain, "send a; post a; say E901; send a; say E902", ""},
		{resend, "send a; post a; say E901; send a; say E902", "false-not-sent"},
		{resend, "send a; say E902; ask a; say E902; send a; post a; say 0000", ""},
		{resend, "send a; say E902; ask a; say E904; send a; post a; say 0000", "false-failure"},
		{resend, "send a; cutoff; silent; send a; say E902; post a", ""},
		{resend, "send a; post a; say 0000; send b a; say E103; ask a; say 0000", ""},
		{plain, "send a; post a; say E901; ask a; say E500", "false-failure"},
		{plain, "send a; say E901; ask a; say E902; post a", "false-not-sent"},
		{plain, "send a; say E901; ask a; say 0000", "false-success"},

		{plain, "refuse; send a; say E901", "needless-unknown"},
		{noNotSent, "refuse; send a; say E901", ""},
		{plain, "open; refuse; send a; say E901; send b; say E902", ""},
		{plain, "open; refuse; send a; say E901; send b; say E901", "needless-unknown"},
		{plain, "refuse; send a; heal; say E901", ""},
		{plain, "refuse; ask a; say E901", ""},

		{plain, "send a; call a; core B201; say B201", ""},
		{plain, "send a; call a; core B201; say B299", "wrong-code"},
		{plain, "send a; call a; core bad-request; say E500", ""},
		{plain, "send a; say E102", "wrong-code"},
		{plain, "send a; say E103", "wrong-code"},
		{plain, "send a; say XXXX", "wrong-reply"},
		{plain, "send a; silent", "no-answer"},
		{plain, "send a; kill; silent", ""},
	} {
		j := checks.Judge(tell(c.story, c.target))
		if got := found(j); got != c.want {
			t.Errorf("%s\n  found %q, want %q\n  %v", c.story, got, c.want, j.Violations)
		}
		if wantPass := c.want == "" || c.want == "channel-resend"; wantPass != (j.Verdict == checks.Pass) {
			t.Errorf("%s: the verdict is %s", c.story, j.Verdict)
		}
	}
}

func TestDuplicateIsToldInWords(t *testing.T) {
	NewWithT(t).Expect(checks.Judge(tell("send rent; post rent; reset; post rent; say 0000")).Violations[0].Message).To(Equal(
		`"rent" (50,000 KRW) was posted twice. The relay called core banking again 1 ms after the connection was reset, and then answered 0000.`))
}

func TestRelaysOwnResendIsToldBesideTheChannels(t *testing.T) {
	j := checks.Judge(tell("send a; post a; cutoff; silent; send a k2; post a k2; post a k2; say 0000"))
	NewWithT(t).Expect(j.Violations[0].Message).To(ContainSubstring("posted 3 times. The relay called core banking again"))
}

func TestRepliesBelongToTheirRequests(t *testing.T) {
	for want, change := range map[string]func(*history.Answered){
		"":                     func(a *history.Answered) { a.Key, a.TransactionID, a.Balance = new("b"), new("T2"), new(int64(0)) },
		"names the key":        func(a *history.Answered) { a.Key = new("a") },
		"which belongs to":     func(a *history.Answered) { a.TransactionID = new("T1") },
		"core banking gave T2": func(a *history.Answered) { a.TransactionID = new("T9") },
		"a balance of 7":       func(a *history.Answered) { a.TransactionID, a.Balance = new("T2"), new(int64(7)) },
		"is malformed":         func(a *history.Answered) { a.Outcome, a.Malformed = "", "too short" },
		"internal error text":  func(a *history.Answered) { a.Text = "E500 ORA-00060: dead" },
	} {
		h := tell("send a; post a; say 0000; send b; post b; say 0000")
		answer := h.Events[8].Fact.(history.Answered)
		change(&answer)
		h.Events[8].Fact = answer
		matcher := ConsistOf(HaveField("Message", ContainSubstring(want)))
		if want == "" {
			matcher = BeEmpty()
		}
		NewWithT(t).Expect(checks.Judge(h).Violations).To(matcher)
	}
}

func TestExpectations(t *testing.T) {
	g := NewWithT(t)
	posted := func(in *history.Inputs) {
		in.Relay.Expect = []history.Expectation{{Name: "a", Outcome: []history.Outcome{history.OutcomePosted}, Calls: []int{1}}}
	}
	g.Expect(checks.Judge(tell("send a; post a; say 0000", posted)).Verdict).To(Equal(checks.Pass))
	g.Expect(found(checks.Judge(tell("send b; post b; say 0000", posted)))).To(Equal("unexpected"))

	prompt, late := checks.Judge(tell("send a; post a; say E901", posted)), checks.Judge(tell("send a; post a; wait; say E901", posted))
	g.Expect([]string{found(prompt), found(late)}).To(HaveEach("unexpected"))
	g.Expect(prompt.NeedsConfirming()).To(BeFalse())
	g.Expect(late.NeedsConfirming()).To(BeTrue())

	calm := tell("send a; say E902")
	calm.Events = calm.Events[1:]
	g.Expect(found(checks.Judge(calm))).To(Equal("unexpected"), "a transfer that meets no fault must post")

	overtaken := tell("send a; send a; post a; say E901 1; say 0000")
	overtaken.Events = overtaken.Events[1:]
	g.Expect(found(checks.Judge(overtaken))).To(BeEmpty(), "a copy may overtake the first request")
}

func TestSecondPostingIsNeverRetriedAway(t *testing.T) {
	g := NewWithT(t)
	first := checks.Judge(tell("send a; post a; wait; post a; silent"))
	g.Expect(first.NeedsConfirming()).To(BeFalse())
	g.Expect(checks.Confirm(first, checks.Judge(tell("send a; post a; say 0000"))).Verdict).To(Equal(checks.Fail))
}

func TestSkipSilencesOnlyTheRequestsThatAreOpen(t *testing.T) {
	skip := history.Event{Fact: history.Skipped{Reason: "it does not apply"}}
	for place, want := range map[int]checks.Verdict{2: checks.Skipped, 3: checks.Fail} {
		h := tell("send a; silent")
		h.Events = append(h.Events[:place:place], append([]history.Event{skip}, h.Events[place:]...)...)
		NewWithT(t).Expect(checks.Judge(h).Verdict).To(Equal(want))
	}
}

func TestNoEmptyPass(t *testing.T) {
	g := NewWithT(t)
	with := func(facts ...history.Fact) checks.Verdict {
		h := tell("send a; post a; say 0000")
		for _, fact := range facts {
			h.Events = append(h.Events, history.Event{Fact: fact})
		}
		return checks.Judge(h).Verdict
	}
	g.Expect(with(history.Armed{Fault: 1})).To(Equal(checks.Inconclusive))
	g.Expect(with(history.Armed{Fault: 1}, history.Fired{Fault: 1})).To(Equal(checks.Pass))
	g.Expect(with(history.Armed{Fault: 1}, history.Unsuited{Fault: 1, Reason: "no pool"})).To(Equal(checks.Skipped))
	g.Expect(with(history.Aborted{Reason: "it exited"})).To(Equal(checks.Inconclusive))

	cutShort := tell("send a; post a; say 0000")
	cutShort.Events = cutShort.Events[:len(cutShort.Events)-1]
	g.Expect(checks.Judge(cutShort).Verdict).To(Equal(checks.Inconclusive))
	g.Expect(checks.Judge(history.History{Inputs: cutShort.Inputs, Events: []history.Event{{Fact: history.Ended{}}}}).Verdict).To(Equal(checks.Inconclusive))
	g.Expect(checks.Judge(history.History{}).Verdict).To(Equal(checks.Inconclusive))

	unlisted := tell("send a; post a; say XXXX", func(in *history.Inputs) { in.Relay.StandardChannel = false })
	g.Expect(checks.Judge(unlisted)).To(And(HaveField("Verdict", checks.Inconclusive), HaveField("Reason", ContainSubstring("XXXX"))))
}

func TestWaiverHoldsThroughItsLastDay(t *testing.T) {
	expires := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	for after, want := range map[time.Duration]checks.Verdict{24*time.Hour - 1: checks.Pass, 24 * time.Hour: checks.Fail} {
		h := tell("send a; say E102", func(in *history.Inputs) {
			in.StartedAt = expires.Add(after)
			in.Waivers = []history.Waiver{{Check: "wrong-code", Scenario: "story", Expires: expires}}
		})
		NewWithT(t).Expect(checks.Judge(h).Verdict).To(Equal(want))
	}
}

func TestARequestThatIsNeitherTransferNorLookupIsJudged(t *testing.T) {
	h := tell("ask a; silent")
	h.Events[1].Fact = history.Sent{Request: 1, Intent: "a", Op: history.OpVoid, Key: "a"}
	NewWithT(t).Expect(checks.Judge(h).Violations).To(ConsistOf(HaveField("Message", HavePrefix(`A void of "a" was not answered`))))
}
