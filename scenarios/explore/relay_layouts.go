package explore

import (
	"slices"
	"sync"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

// aim is a fault that a target can meet.
type aim struct {
	scenarios.Fault
	principal bool
}

// layout is a systematic schedule: the faults armed before "rent" is sent, and one armed after.
type layout struct {
	behaviour     *behaviour
	warm          bool
	first, second *aim
	later         *aim
}

// rank is how many things in a schedule are not the usual choice.
func (l layout) rank() (rank int) {
	for _, f := range []*aim{l.first, l.second, l.later} {
		if f != nil && !f.principal {
			rank += 2
		}
	}
	then := len(l.behaviour.then)
	for _, unusual := range []bool{
		l.warm,
		then > 0 && l.first != nil,
		l.second != nil && then > 0 || l.later != nil && (then > 1 || l.behaviour.send.Background),
	} {
		if unusual {
			rank++
		}
	}
	return rank
}

// stage orders layouts by rank, so that a short search has seen the likeliest failures.
func (m relayMap) stage(name string, each func(add func(layout))) stage {
	total := 0
	each(func(layout) { total++ })
	layouts := sync.OnceValue(func() []layout { // many a search ends before its pairs
		var ranks [][]layout
		each(func(l layout) {
			rank := l.rank()
			for len(ranks) <= rank {
				ranks = append(ranks, nil)
			}
			ranks[rank] = append(ranks[rank], l)
		})
		return slices.Concat(ranks...)
	})
	return stage{name: name, total: total, schedule: func(position int) scenarios.Scenario { return m.build(layouts()[position]) }}
}

// singles has every behaviour alone, and every fault with every behaviour.
func (m relayMap) singles(add func(layout)) {
	for _, b := range slices.Concat(m.behaviours, m.oddities) {
		add(layout{behaviour: &b})
	}
	for _, b := range m.behaviours {
		for _, warm := range m.warmth {
			for _, f := range m.faults[ofTransfer] {
				add(layout{behaviour: &b, warm: warm, first: f})
			}
		}
	}
	// Only a key that the relay has not seen is sure to make it ask the core.
	unseen := &behaviour{then: steps(lookup(scenarios.Lookup{}))}
	for _, f := range m.faults[ofLookup] {
		add(layout{behaviour: unseen, later: f})
	}
}

// pairs has every two faults: both on the first call, the second on a call that the relay repeats,
// and the second on whatever the channel sends next.
func (m relayMap) pairs(add func(layout)) {
	transfer, once := m.faults[ofTransfer], &behaviour{}
	for _, warm := range m.warmth {
		for i, first := range transfer {
			for _, second := range transfer {
				if first.Link == core && second.Link == core {
					repeated := *second
					repeated.Nth = 2
					add(layout{behaviour: once, warm: warm, first: first, second: &repeated})
				}
			}
			for _, b := range m.behaviours {
				for _, second := range transfer[i+1:] {
					add(layout{behaviour: &b, warm: warm, first: first, second: second})
				}
				for _, later := range m.faults[b.last()] {
					add(layout{behaviour: &b, warm: warm, first: first, later: later})
				}
			}
		}
	}
}

func (m relayMap) build(l layout) scenarios.Scenario {
	b := *l.behaviour
	s := scenarios.Scenario{Needs: b.needs}
	if l.warm {
		s.Steps = append(s.Steps, send(scenarios.Send{As: warmup}))
	}
	killed := false
	for _, f := range []*aim{l.first, l.second} {
		if f != nil {
			s.Steps = append(s.Steps, scenarios.Step{Fault: &f.Fault})
			killed = killed || f.Do == history.ActionKill
		}
	}
	b.send.As = rent
	// A pool's dead connections may be used up before the relay can know that the core is gone.
	b.send.PastPool = l.first != nil && l.first.At == chaos.AtConnecting && l.first.Do.ShutsPort() && b.send == scenarios.Send{As: rent}
	s.Steps = append(s.Steps, send(b.send))
	if b.send.Background && l.first != nil {
		s.Steps = append(s.Steps, scenarios.Step{Await: &scenarios.Await{Fired: true}})
	}
	if killed && b.last() != "" && b.then[0].Restart == nil {
		s.Steps = append(s.Steps, restart())
	}
	for i, step := range b.then {
		if l.later != nil && i == len(b.then)-1 {
			s.Steps = append(s.Steps, scenarios.Step{Fault: &l.later.Fault})
		}
		s.Steps = append(s.Steps, step)
	}
	if alone := l.first != nil && l.second == nil && l.later == nil; alone && holdsCall(l.first.Fault) && b.send.Background && b.then[0].Send != nil {
		s.Expect = map[string]scenarios.Expect{other: {Outcome: []history.Outcome{history.OutcomePosted}, Before: rent}}
	}
	return s
}
