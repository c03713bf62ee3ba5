package simulate_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"github.com/indoubt/indoubt/fixtures/builtin"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/simulate"
)

var seedsFlag = flag.Int("seeds", 2, "how many seeds TestASeedGivesOneHistory plays twice")

// tangle has what the catalogue lacks: a heal that frees calls and messages of both links at once,
// and a kill among them.
const tangle = `
name: tangle
steps:
  - fault: {link: core, at: received, do: slow, for: 5*read, times: 3}
  - fault: {link: core, at: request, do: stall, bytes: 20, nth: 4, times: 2, optional: true}
  - fault: {link: channel, at: request, do: latency, for: read, nth: 6, times: 2}
  - fault: {link: core, at: reply, do: slice, bytes: 30, times: always, optional: true}
  - send: {as: a, background: true}
  - send: {as: b, background: true}
  - send: {as: c, background: true}
  - send: {as: d, background: true}
  - send: {as: e, background: true}
  - resend: {of: a, background: true}
  - lookup: {of: b, background: true}
  - wait: read/2
  - heal: all
  - fault: {link: core, at: committed, do: kill, nth: 3, optional: true}
  - storm: {transfers: 12, channels: 6, faults: 4, retry: {on: [unknown, silence], with: lookup, times: 3}}
  - wait: 5*read
  - restart: target
  - lookup: c
`

// Each seed plays the hub through every concurrent scenario and storm, and 20 other pairs. The first
// plays every relay through its own scenarios too. Storms have their full size at every 50th seed.
func TestASeedGivesOneHistory(t *testing.T) {
	tangled, err := scenarios.Parse("tangle.yaml", []byte(tangle))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	every, resolve := pairs(t, true), resolver(t, "")
	var pool errgroup.Group
	pool.SetLimit(4)
	played := 0
	for seed := range uint64(*seedsFlag) {
		random := rand.New(rand.NewPCG(seed, 0))
		chosen := []pair{{ref: builtin.DefaultRef, scenario: tangled}, {ref: every[random.IntN(len(every))].ref, scenario: tangled}}
		for range 20 {
			chosen = append(chosen, every[random.IntN(len(every))])
		}
		for _, p := range every {
			concurrent := slices.Contains(p.scenario.Labels, "concurrency") || slices.Contains(p.scenario.Labels, "storm")
			if p.ref == builtin.DefaultRef && concurrent || p.own && seed == 0 {
				chosen = append(chosen, p)
			}
		}
		for _, p := range chosen {
			player := playerOf(t, resolve(p.ref))
			if played++; seed%50 != 0 {
				p.scenario = calmer(p.scenario)
			}
			pool.Go(func() error {
				if difference := twice(t, player, scenarios.Take{Scenario: p.scenario, Seed: seed}); difference != "" {
					t.Errorf("%v, seed %d: %s", p, seed, difference)
				}
				return nil
			})
		}
	}
	_ = pool.Wait()
	t.Logf("%d seeds, %d takes, each played twice", *seedsFlag, played)
}

// calmer returns a scenario whose large storms have a tenth of the transfers, under denser faults.
func calmer(s scenarios.Scenario) scenarios.Scenario {
	s.Steps = slices.Clone(s.Steps)
	for i, step := range s.Steps {
		if step.Storm != nil && step.Storm.Transfers >= 100 {
			storm := *step.Storm
			storm.Transfers, storm.Faults = storm.Transfers/10, storm.Faults/4
			s.Steps[i].Storm = &storm
		}
	}
	return s
}

// twice plays a take two times, and says how the histories differ.
func twice(t *testing.T, player *simulate.Player, take scenarios.Take) string {
	first, second := player.Play(t.Context(), take), player.Play(t.Context(), take)
	for _, aborted := range history.All[history.Aborted](first) {
		if strings.HasPrefix(aborted.Reason, "the simulation") {
			return aborted.Reason
		}
	}
	for i := range min(len(first.Events), len(second.Events)) {
		if !reflect.DeepEqual(first.Events[i], second.Events[i]) {
			return fmt.Sprintf("event %d was\n%+v\nand then\n%+v", i, first.Events[i], second.Events[i])
		}
	}
	if second.Inputs.StartedAt = first.Inputs.StartedAt; !reflect.DeepEqual(first, second) {
		return "the inputs or the number of events differ"
	}
	return ""
}

func TestSeedsInterleaveDifferently(t *testing.T) {
	const seeds = 50
	player, scenario := playerOf(t, builtin.Relay()), named(t, "resend-at-once")
	orders := map[string]bool{}
	for seed := range uint64(seeds) {
		var order []int
		for _, answered := range history.All[history.Answered](player.Play(t.Context(), scenarios.Take{Scenario: scenario, Seed: seed})) {
			order = append(order, answered.Request)
		}
		orders[fmt.Sprint(order)] = true
	}
	NewWithT(t).Expect(len(orders)).To(BeNumerically(">", seeds*9/10))
}
