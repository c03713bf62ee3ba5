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
	faults     map[string][]*aim // by the kind of message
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

	m := relayMap{target: r.target, faults: map[string][]*aim{}, warmth: []bool{false}}
	for _, of := range []string{ofTransfer, ofLookup} {
		for i, f := range relayFaults() {
			if f.Optional = true; of == ofLookup {
				f.Of = of
			}
			if passed[pointOf(f)] && m.allows(f) {
				m.faults[of] = append(m.faults[of], &aim{f, i < len(principalFaults())})
			}
		}
	}
	inapplicable := func(b behaviour) bool {
		return b.send.Flaw != "" && !r.target.Relay.Channel.Traits().Standard || !claimsAll(r.target, m.build(layout{behaviour: &b}))
	}
	m.behaviours, m.oddities = slices.DeleteFunc(behaviours(), inapplicable), slices.DeleteFunc(oddities(), inapplicable)
	opened := slices.DeleteFunc(history.All[history.Opened](survey), func(o history.Opened) bool { return o.Link != core })
	if len(opened) < len(history.All[history.Received](survey)) {
		m.warmth = append(m.warmth, true)
	}
	return []stage{m.stage("single faults", m.singles), m.stage("pairs of faults", m.pairs),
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
