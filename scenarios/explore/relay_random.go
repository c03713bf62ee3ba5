package explore

import (
	"fmt"
	"math/rand/v2"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

// random draws a schedule of several transfers at once, with faults, resends, lookups and restarts
// among them in any order.
func (m relayMap) random(seed uint64, position int) scenarios.Scenario {
	r := rand.New(rand.NewPCG(seed, uint64(position)))
	var s scenarios.Scenario
	var sent []string
	transfer := func() scenarios.Step {
		t := scenarios.Send{}
		if odd := pick(r, m.oddities); r.IntN(4) == 0 {
			t = odd.send
			if len(odd.then) > 0 && odd.then[0].Send != nil && len(sent) > 0 {
				t = *odd.then[0].Send
				s.Needs = append(s.Needs, odd.needs...)
			}
		}
		t.As = rent // which the oddities refer to
		if len(sent) > 0 {
			t.As = fmt.Sprintf("%s-%d", other, len(sent))
		}
		if t.KeyChange != "" && len(sent) > 1 {
			t.KeyOf = sent[len(sent)-1] // two changes of one key would give the same key
		}
		t.Background = !t.SameConnection && r.IntN(2) == 0
		if t.Flaw == "" || len(sent) == 0 {
			sent = append(sent, t.As)
		} else {
			t.As = ""
		}
		return send(t)
	}
	for n := 3 + r.IntN(9); len(s.Steps) < n || len(sent) == 0; {
		var step scenarios.Step
		switch roll := r.IntN(20); {
		case roll < 6:
			step = m.randomFault(r)
		case roll < 11 || len(sent) == 0:
			step = transfer()
		case roll < 14 && m.target.Claims(history.FeatureResend):
			step = resend(scenarios.Resend{Of: pick(r, sent), Background: r.IntN(2) == 0})
			s.Needs = append(s.Needs, history.FeatureResend)
		case roll < 16 && m.target.Claims(history.FeatureLookup):
			step = lookup(scenarios.Lookup{Of: pick(r, sent), Background: r.IntN(2) == 0})
		case roll < 17 && m.target.Claims(history.FeatureRestart):
			step = restart()
		case roll < 18:
			step = heal()
		default:
			step = scenarios.Step{Wait: pick(r, []scenarios.Span{"1ms", "connect/2", "read"})}
		}
		s.Steps = append(s.Steps, step)
	}
	s.Needs = s.Features()
	return s
}

func (m relayMap) randomFault(r *rand.Rand) scenarios.Step {
	faults := m.faults[ofTransfer]
	if len(m.faults[ofLookup]) > 0 && r.IntN(4) == 0 {
		faults = m.faults[ofLookup]
	}
	fault := pick(r, faults).Fault
	fault.Nth = pick(r, []int{0, 0, 0, 2, 3})
	fault.Times = pick(r, []scenarios.Times{0, 0, 0, 2, chaos.Always})
	return scenarios.Step{Fault: &fault}
}

func pick[T any](r *rand.Rand, choices []T) T { return choices[r.IntN(len(choices))] }
