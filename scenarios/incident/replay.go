package incident

import (
	"fmt"
	"slices"
	"time"

	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

// Replay is the scenario for an incident. Logs seldom name the fault, so it sends one payment under
// each fault that fits them, and does with each what the channel did.
type Replay struct {
	Scenario scenarios.Scenario
	// Reasoning says why these faults were chosen.
	Reasoning string
	// Rounds describe the payments, each with the index of its first step.
	Rounds []Round
}

// Round is one payment of a Replay.
type Round struct {
	Name, About string
	Step        int
}

// plot is what a payment went through, apart from the fault.
type plot struct {
	// first is the attempt that made the first posting, and then is the request that mattered next.
	first request
	then  *request
	// resent marks a lookup after which the channel sent the payment again.
	resent, restarts bool
	// channelsFault marks a second posting that a correct relay makes too.
	channelsFault bool
	amount        int64
	// pause is how long after its answer the relay called again by itself.
	pause time.Duration
}

const (
	// Nobody sets a read timeout as short as soonestTimeout.
	soonestTimeout = 200 * time.Millisecond
	longestPause   = 10 * time.Minute
)

func (c *examined) plot() plot {
	first := c.calls[max(0, slices.IndexFunc(c.calls, func(c call) bool { return c.posted != nil }))]
	p := plot{first: c.requests[first.request], restarts: c.restart != nil, channelsFault: c.has(checks.ChannelResend)}
	if amount := c.payment.details.Amount; amount <= corebank.DefaultOpening/4 {
		p.amount = amount
	}
	later := c.requests[first.request+1:]
	if i := slices.IndexFunc(later, func(q request) bool { return q.lookup && q.denied() && q.thread == p.first.thread }); i >= 0 && !p.first.denied() {
		p.then, p.resent = &later[i], c.sender == ByChannel
	} else if i := slices.IndexFunc(later, func(q request) bool { return !q.lookup && (c.sender == ByChannel || q.denied()) }); i >= 0 {
		p.then = &later[i]
	}
	if last := c.calls[len(c.calls)-1]; last.extra {
		since := c.requests[last.request].endAt()
		if c.recovered(last) {
			since = c.restart.At
		}
		p.pause = min(max(0, time.Duration(last.at-since)), longestPause)
	}
	return p
}

// trouble returns what a log says of the first call, whether it says that the call failed, and the
// most that the call can have lasted.
func (c *examined) trouble(p plot) (trouble logs.Trouble, failed bool, took time.Duration) {
	took, until, grain := time.Duration(never), int64(never), c.payment.grain()
	if q := p.first; q.sent != nil && q.end != nil {
		took = time.Duration(q.endAt()-q.at) + q.end.Grain()
	}
	if len(c.calls) > 1 {
		if until = c.calls[1].at; c.calls[1].extra && c.calls[0].line.Event != logs.CorePosted {
			took = min(took, time.Duration(c.calls[1].at-c.calls[0].at)+c.calls[1].line.Grain())
		}
	}
	for _, line := range p.first.thread.lines {
		// Within one tick of the clock, the end of the first call and the start of the next have no order.
		if line.Lookup || p.first.at-line.At >= int64(grain) || line.At-until >= int64(grain) {
			continue
		}
		if roundsFor(line.Trouble) != nil {
			return line.Trouble, true, took
		}
		failed = failed || line.Event == logs.RelayCallFailed || line.Trouble != logs.Untold
	}
	return logs.Untold, failed, took
}

// rounds picks the faults, and says why.
func (c *examined) rounds(p plot) (rounds []round, reasoning string) {
	outcome, calm := p.first.outcome(), round{name: subject, about: "No fault."}
	sameKey := p.then != nil && !p.then.lookup && p.then.thread == p.first.thread
	switch {
	case c.violations[0].Check == checks.UnrequestedPosting:
		return []round{calm}, "The amount changed on the way, so the scenario sends that amount with no fault."
	case c.violations[0].Check == checks.DuplicateCall && !slices.ContainsFunc(c.calls, func(c call) bool { return c.posted != nil }) && outcome == history.OutcomeFailed:
		return []round{{name: "rejected", about: "Core banking rejects the payment.", rejected: true}}, "Nothing was posted and the answer was a failure, so the scenario has core banking reject the payment."
	case outcome == history.OutcomeSilence && p.restarts:
		return killRounds(), "The relay restarted with no answer given, so the scenario kills it with the payment in hand."
	case sameKey && !p.restarts && outcome != history.OutcomeSilence && p.then.at < p.first.endAt():
		return overlapRounds(), "The key came again before its first answer, so the scenario overlaps the two."
	case sameKey && outcome == history.OutcomePosted && c.sender == ByChannel:
		if rounds = []round{calm}; !p.restarts && p.then.at == p.first.endAt() {
			rounds = append(rounds, overlapRounds()...)
		}
		return rounds, "The first attempt went well, so the scenario sends the key again with no fault on the way."
	case p.channelsFault && !sameKey && outcome == history.OutcomeSilence:
		return []round{channelRound()}, "The channel had no answer. Why makes no difference, so the scenario cuts its connection."
	case p.channelsFault && !sameKey:
		return lostRounds(history.ActionReset)[:1], "What kept the reply from the relay makes no difference, so the scenario resets the connection."
	}
	rounds, reasoning = c.coreRounds(p)
	if outcome == history.OutcomeSilence && p.first.sent != nil {
		rounds = append(rounds, channelRound())
	}
	if p.then != nil && p.then.lookup {
		rounds = append(lostRounds(history.ActionReset)[:1], lookupRounds()...)
		reasoning = "A lookup denied a payment that was posted. The logs do not say what the lookup met, so the scenario tries each way."
	}
	if c.has(checks.FalseNotSent) {
		rounds = append(rounds, refusedRound())
	}
	return rounds, reasoning
}

func (c *examined) coreRounds(p plot) ([]round, string) {
	trouble, failed, took := c.trouble(p)
	if trouble != logs.Untold {
		return roundsFor(trouble), fmt.Sprintf("The first call ended in %s. The scenario tries each fault that looks like that to a relay.", troubleWords(trouble))
	}
	sudden := slices.Concat(lostRounds(history.ActionReset, history.ActionClose), garbledRounds(), gatewayRounds())
	untold := "No line says how the first call ended"
	if failed {
		untold = "A line says that the first call failed, but names no fault that loses a reply"
	}
	if took < soonestTimeout {
		return sudden, untold + ". It was too soon for a timeout, so the scenario tries each way in which a reply is lost."
	}
	return append(lateRounds(), sudden...), untold + ", so the scenario tries a timeout and each way in which a reply is lost."
}

func (r *Result) replay(c *examined, name string) Replay {
	p := c.plot()
	rounds, reasoning := c.rounds(p)
	if t := r.options.Target; t != nil && !t.Relay.Core.Traits().HTTP {
		if spoken := slices.DeleteFunc(slices.Clone(rounds), func(r round) bool { return len(r.faults) > 0 && r.faults[0].Status != 0 }); len(spoken) > 0 {
			rounds = spoken
		}
	}
	replay := Replay{Reasoning: reasoning, Scenario: scenarios.Scenario{Name: name, Labels: []string{"incident"}, Expect: map[string]scenarios.Expect{},
		About: fmt.Sprintf("Replays the %s logged on %s UTC.", c.violations[0].Check, timeOf(c.entries[0].at).Format("2006-01-02 at 15:04:05"))}}
	s := &replay.Scenario
	if p.then != nil && !p.then.lookup && p.then.thread == p.first.thread && !p.first.denied() && c.inputs.Claims(history.FeatureResend) {
		s.Needs = []history.Feature{history.FeatureResend}
	}
	for _, round := range rounds {
		replay.Rounds = append(replay.Rounds, Round{round.name, round.about, len(s.Steps)})
		s.Steps = append(s.Steps, p.steps(round)...)
		s.Expect[round.name] = p.expectation(round)
	}
	if p.pause > soonestTimeout {
		// A background job keeps its own time, whatever the timeouts are.
		s.Steps = append(s.Steps, scenarios.Step{Wait: scenarios.Span(fmt.Sprintf("read+%ds", (p.pause*3/2+time.Second-1)/time.Second))})
	}
	return replay
}
