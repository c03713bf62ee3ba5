package explore

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

// The kinds of message that a relay's faults are aimed at.
const (
	ofTransfer = "transfer"
	ofLookup   = "lookup"
)

type relaySpace struct{ target *target.Target }

// point is a protocol point of one kind of message.
type point struct {
	link   history.Link
	at, of string
}

func pointOf(f scenarios.Fault) point { return point{f.Link, f.At, cmp.Or(f.Of, ofTransfer)} }

// watches puts a harmless fault on each point, so that the history shows which of them are passed.
func (r relaySpace) watches() (watches []scenarios.Fault) {
	for _, of := range []string{ofTransfer, ofLookup} {
		for _, f := range relayFaults() {
			watch := scenarios.Fault{Link: f.Link, At: f.At, Of: of, Do: history.ActionLatency, For: "1ms", Optional: true}
			if !slices.Contains(watches, watch) {
				watches = append(watches, watch)
			}
		}
	}
	return watches
}

func (r relaySpace) survey() scenarios.Scenario {
	s := scenarios.Scenario{Name: "healthy", About: "Nothing goes wrong. The run shows which protocol points the target passes."}
	for _, watch := range r.watches() {
		s.Steps = append(s.Steps, scenarios.Step{Fault: &watch})
	}
	s.Steps = append(s.Steps, send(scenarios.Send{As: warmup}), send(scenarios.Send{As: rent}))
	if r.target.Claims(history.FeatureLookup) {
		s.Steps = append(s.Steps, lookup(scenarios.Lookup{}))
	}
	return s
}

// relayMap is what can be tried on one relay.
type relayMap struct {
	target     *target.Target
	faults     map[string][]scenarios.Fault // by the kind of message
	behaviours []behaviour
	oddities   []behaviour
	// warmth lists whether "rent" follows an earlier transfer. That matters only if connections are kept.
	warmth []bool
}

func (r relaySpace) stages(survey history.History, seed uint64) []stage {
	passed, watches := map[point]bool{}, r.watches()
	for _, fired := range history.All[history.Fired](survey) {
		passed[pointOf(watches[fired.Fault-1])] = true
	}
	// A relay with a pool may connect before the first step, and can still be refused.
	passed[point{core, chaos.AtConnecting, ofTransfer}] = true
	passed[point{core, chaos.AtConnecting, ofLookup}] = passed[point{core, chaos.AtReceived, ofLookup}]

	m := relayMap{target: r.target, faults: map[string][]scenarios.Fault{}, warmth: []bool{false}}
	for _, of := range []string{ofTransfer, ofLookup} {
		for _, f := range relayFaults() {
			if f.Optional = true; of == ofLookup {
				f.Of = of
			}
			if passed[pointOf(f)] && m.allows(f) {
				m.faults[of] = append(m.faults[of], f)
			}
		}
	}
	inapplicable := func(b behaviour) bool {
		needs := m.build(layout{behaviour: b}).Features()
		return b.send.Flaw != "" && !r.target.Relay.Channel.Traits().Standard || slices.ContainsFunc(needs, func(f history.Feature) bool { return !r.target.Claims(f) })
	}
	m.behaviours, m.oddities = slices.DeleteFunc(behaviours(), inapplicable), slices.DeleteFunc(oddities(), inapplicable)
	opened := slices.DeleteFunc(history.All[history.Opened](survey), func(o history.Opened) bool { return o.Link != core })
	if len(opened) < len(history.All[history.Received](survey)) {
		m.warmth = append(m.warmth, true)
	}
	return []stage{m.stage("single faults", m.singles()), m.stage("pairs of faults", m.pairs()),
		{name: "random schedules", schedule: func(position int) scenarios.Scenario { return m.random(seed, position) }}}
}

func (m relayMap) allows(f scenarios.Fault) bool {
	switch {
	case f.Do == history.ActionKill:
		return m.target.Claims(history.FeatureRestart)
	case f.Status == http.StatusInternalServerError:
		return f.At != chaos.AtCommitted || m.target.Relay.CommitsBefore500
	}
	return f.Status == 0 || f.Status == http.StatusBadRequest || m.target.Relay.Core.Traits().HTTP
}

// layout is a systematic schedule: the faults armed before "rent" is sent, and one armed after.
type layout struct {
	behaviour     behaviour
	warm          bool
	first, second *scenarios.Fault
	later         *scenarios.Fault
}

func (m relayMap) stage(name string, layouts []layout) stage {
	return stage{name: name, total: len(layouts), schedule: func(position int) scenarios.Scenario { return m.build(layouts[position]) }}
}

// singles has every fault with every behaviour. Each fault is seen once before any is seen twice.
func (m relayMap) singles() (layouts []layout) {
	for _, b := range slices.Concat(m.behaviours, m.oddities) {
		layouts = append(layouts, layout{behaviour: b})
	}
	for _, b := range m.behaviours {
		for _, warm := range m.warmth {
			for i := range m.faults[ofTransfer] {
				layouts = append(layouts, layout{behaviour: b, warm: warm, first: &m.faults[ofTransfer][i]})
			}
		}
	}
	for i := range m.faults[ofLookup] {
		// Only a key that the relay has not seen is sure to make it ask the core.
		layouts = append(layouts, layout{behaviour: behaviour{then: steps(lookup(scenarios.Lookup{}))}, later: &m.faults[ofLookup][i]})
	}
	slices.SortStableFunc(layouts, func(a, b layout) int { return cmp.Compare(a.rank(), b.rank()) })
	return layouts
}

// pairs has every two faults: both on the first call, the second on a call that the relay repeats,
// and the second on whatever the channel sends next.
func (m relayMap) pairs() (layouts []layout) {
	transfer := m.faults[ofTransfer]
	for _, warm := range m.warmth {
		for i := range transfer {
			first := &transfer[i]
			for j := range transfer {
				if second := transfer[j]; first.Link == core && second.Link == core {
					second.Nth = 2
					layouts = append(layouts, layout{warm: warm, first: first, second: &second})
				}
			}
			for _, b := range m.behaviours {
				for j := range transfer[i+1:] {
					layouts = append(layouts, layout{behaviour: b, warm: warm, first: first, second: &transfer[i+1+j]})
				}
				for j := range m.faults[b.last()] {
					layouts = append(layouts, layout{behaviour: b, warm: warm, first: first, later: &m.faults[b.last()][j]})
				}
			}
		}
	}
	ranks := make([][]layout, worstRank+1)
	for _, l := range layouts {
		ranks[l.rank()] = append(ranks[l.rank()], l)
	}
	return slices.Concat(ranks...)
}

const worstRank = 9

// rank puts first the schedules with the fewest things in them that are not the usual choice.
func (l layout) rank() (rank int) {
	for _, f := range []*scenarios.Fault{l.first, l.second, l.later} {
		if f != nil && !isPrincipal(*f) {
			rank += 2
		}
	}
	if l.warm {
		rank++
	}
	if len(l.behaviour.then) > 0 && l.first != nil {
		rank++
	}
	if l.second != nil && len(l.behaviour.then) > 0 || l.later != nil && (len(l.behaviour.then) > 1 || l.behaviour.send.Background) {
		rank++
	}
	return rank
}

func isPrincipal(f scenarios.Fault) bool {
	f.Of, f.Nth, f.Optional = "", 0, false
	return slices.Contains(principalFaults(), f)
}

func (m relayMap) build(l layout) scenarios.Scenario {
	b := l.behaviour
	s := scenarios.Scenario{Needs: b.needs}
	if l.warm {
		s.Steps = append(s.Steps, send(scenarios.Send{As: warmup}))
	}
	killed := false
	for _, f := range []*scenarios.Fault{l.first, l.second} {
		if f != nil {
			s.Steps = append(s.Steps, scenarios.Step{Fault: f})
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
			s.Steps = append(s.Steps, scenarios.Step{Fault: l.later})
		}
		s.Steps = append(s.Steps, step)
	}
	if alone := l.first != nil && l.second == nil && l.later == nil; alone && holdsCall(*l.first) && b.send.Background && b.then[0].Send != nil {
		s.Expect = map[string]scenarios.Expect{other: {Outcome: []history.Outcome{history.OutcomePosted}, Before: rent}}
	}
	return s
}
