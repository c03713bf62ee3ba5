package simulate_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/fixtures/builtin"
	"github.com/indoubt/indoubt/fixtures/defects"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/catalog"
	"github.com/indoubt/indoubt/scenarios/simulate"
)

func playerOf(t testing.TB, relay *target.Target) *simulate.Player {
	player, err := simulate.New(scenarios.Stage{Target: relay})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return player
}

func catalogue(t testing.TB) []scenarios.Scenario {
	all, err := catalog.Of(history.KindRelay)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return all
}

func named(t testing.TB, name string) scenarios.Scenario {
	all := catalogue(t)
	return all[slices.IndexFunc(all, func(s scenarios.Scenario) bool { return s.Name == name })]
}

// pair is a built-in relay and a scenario of the catalogue.
type pair struct {
	ref      string
	scenario scenarios.Scenario
	// own marks the hub's scenarios, and those that are written to expose the defect.
	own bool
}

func (p pair) String() string { return p.ref + " " + p.scenario.Name }

// pairs returns every pair, or only those that are a relay's own.
func pairs(t testing.TB, every bool) (all []pair) {
	relays := slices.DeleteFunc(defects.All(), func(d defects.Defect) bool { return d.Kind != history.KindRelay })
	for _, s := range catalogue(t) {
		all = append(all, pair{builtin.DefaultRef, s, true})
		for _, d := range relays {
			if own := slices.Contains(d.Scenarios, s.Name); own || every {
				all = append(all, pair{defects.Prefix + d.Name, s, own})
			}
		}
	}
	return all
}

// resolver returns builtin.Resolve with a memory, and with settings after each name.
func resolver(t testing.TB, settings string) func(ref string) *target.Target {
	known := map[string]*target.Target{}
	return func(ref string) *target.Target {
		if known[ref] == nil {
			relay, err := builtin.Resolve(ref + settings)
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
			known[ref] = relay
		}
		return known[ref]
	}
}
