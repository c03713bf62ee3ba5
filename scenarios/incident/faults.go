package incident

import (
	"fmt"
	"net/http"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

// round is one payment of a scenario, under one of the faults that could explain the logs.
type round struct {
	name, about string
	faults      []scenarios.Fault
	// warm sends a payment first, so that the relay has a connection to reuse.
	warm bool
	// lasts marks faults that must be healed, and held a call that core banking finishes later.
	lasts, held bool
	// overlaps sends the next request while this one is under way.
	overlaps bool
	// mayVanish marks a payment that a correct relay need not post, and silent one it cannot answer.
	mayVanish, silent bool
	rejected          bool
}

func fault(link history.Link, at string, do history.Action) scenarios.Fault {
	return scenarios.Fault{Link: link, At: at, Do: do}
}

func afterCommit(do history.Action) scenarios.Fault {
	return fault(history.LinkCore, chaos.AtCommitted, do)
}

func lasting(f scenarios.Fault, span scenarios.Span) []scenarios.Fault {
	f.For = span
	return []scenarios.Fault{f}
}

func slowCore(span scenarios.Span) []scenarios.Fault {
	return lasting(fault(history.LinkCore, chaos.AtReceived, history.ActionSlow), span)
}

func lateRounds() []round {
	return []round{
		{name: "late-commit", about: "Core banking posts after the relay's read timeout.", faults: slowCore("2*read"), held: true},
		{name: "late-reply", about: "Core banking posts at once, and its reply comes after the read timeout.",
			faults: lasting(afterCommit(history.ActionLatency), "2*read")},
	}
}

// lostRounds leave out `on: reused`, with which a relay that keeps no connections would skip them all.
func lostRounds(endings ...history.Action) (rounds []round) {
	words := map[history.Action]string{history.ActionReset: "reset", history.ActionClose: "closed"}
	for _, do := range endings {
		rounds = append(rounds, round{name: words[do], faults: []scenarios.Fault{afterCommit(do)},
			about: fmt.Sprintf("Core banking posts, and the connection is %s before the reply.", words[do])})
	}
	for _, r := range rounds {
		rounds = append(rounds, round{name: r.name + "-reused", about: "As \"" + r.name + "\", on a connection that has carried a call.", faults: r.faults, warm: true})
	}
	return rounds
}

func garbledRounds() []round {
	cut := afterCommit(history.ActionCut)
	cut.Bytes = -5
	return []round{
		{name: "cut-short", about: "Core banking posts, and its reply is cut short.", faults: []scenarios.Fault{cut}},
		{name: "junk", about: "Core banking posts, and its reply cannot be read.", faults: []scenarios.Fault{afterCommit(history.ActionJunk)}},
	}
}

func gatewayRounds() (rounds []round) {
	for _, status := range []int{http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout} {
		f := afterCommit(history.ActionStatus)
		if f.Status = status; status == http.StatusServiceUnavailable {
			f.RetryAfter = "0"
		}
		rounds = append(rounds, round{name: fmt.Sprint("gateway-", status), faults: []scenarios.Fault{f}, warm: len(rounds) == 0,
			about: fmt.Sprintf("Core banking posts, and a gateway answers %d. This needs a core that speaks HTTP.", status)})
	}
	return rounds
}

func refusedRound() round {
	return round{name: "then-refused", about: "Core banking posts, loses the connection and stops listening.", warm: true, lasts: true,
		faults: []scenarios.Fault{afterCommit(history.ActionRefuse), afterCommit(history.ActionReset)}}
}

func channelRound() round {
	return round{name: "answer-lost", about: "Core banking posts, and the channel loses its connection to the relay.", silent: true, held: true,
		faults: []scenarios.Fault{fault(history.LinkChannel, chaos.AtCommitted, history.ActionReset)}}
}

func killRounds() []round {
	return []round{
		{name: "killed-after-commit", about: "The relay is killed just after core banking has posted.", silent: true,
			faults: []scenarios.Fault{afterCommit(history.ActionKill)}},
		{name: "killed-at-answer", about: "The relay is killed as its answer leaves.", silent: true,
			faults: []scenarios.Fault{fault(history.LinkChannel, chaos.AtReply, history.ActionKill)}},
	}
}

func overlapRounds() []round {
	together := fault(history.LinkChannel, chaos.AtRequest, history.ActionStall)
	together.Times = 2
	return []round{
		{name: "in-flight", about: "The key comes again while core banking holds the first call.", faults: slowCore("read/2"), overlaps: true},
		{name: "at-once", about: "Two copies reach the relay at the same instant.", faults: []scenarios.Fault{together}, overlaps: true, lasts: true},
	}
}

// lookupRounds are the ways in which a lookup can meet a payment that is not settled.
func lookupRounds() []round {
	failing := scenarios.Fault{Link: history.LinkCore, At: chaos.AtReceived, Do: history.ActionStatus, Of: string(history.OpLookup),
		Status: http.StatusInternalServerError, Optional: true}
	stall := func(link history.Link) []scenarios.Fault {
		return []scenarios.Fault{fault(link, chaos.AtRequest, history.ActionStall)}
	}
	return []round{
		{name: "in-progress", about: "Core banking is still at work when the lookup comes.", faults: slowCore("3*answer"), lasts: true, held: true},
		{name: "call-held", about: "The lookup overtakes the relay's call.", faults: stall(history.LinkCore), lasts: true, held: true, mayVanish: true},
		{name: "request-held", about: "The lookup overtakes the channel's request.", faults: stall(history.LinkChannel),
			overlaps: true, lasts: true, mayVanish: true},
		{name: "lookup-fails", about: "The reply is lost, and the relay's own lookup gets 500.", lasts: true,
			faults: []scenarios.Fault{afterCommit(history.ActionReset), failing}},
	}
}

// roundsFor returns the faults that fit what a log says of a call, or none if it says nothing.
func roundsFor(trouble logs.Trouble) []round {
	switch trouble {
	case logs.TimedOut:
		return lateRounds()
	case logs.Reset:
		return lostRounds(history.ActionReset)
	case logs.Closed:
		return append(lostRounds(history.ActionClose), garbledRounds()[0])
	case logs.Garbled:
		return garbledRounds()
	case logs.Gateway:
		return gatewayRounds()
	}
	return nil
}
