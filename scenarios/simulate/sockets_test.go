package simulate_test

import (
	"cmp"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/scenarios"
)

var (
	matrixFlag   = flag.Bool("matrix", false, "compare every relay on every scenario, not only on its own")
	pairsFlag    = flag.String("pairs", "", `compare only where this pattern matches "TARGET SCENARIO"`)
	jobsFlag     = flag.Int("jobs", 24, "how many scenarios run on real sockets at once")
	timeoutsFlag = flag.String("timeouts", "connect=500ms,read=1s,answer=2500ms", "the relays' timeouts in the comparison")
)

// finding is what the comparison looks at: the verdict, and the checks that were broken or noted.
func finding(j checks.Judgement) string {
	var names []checks.Name
	for _, v := range slices.Concat(j.Violations, j.Notes) {
		names = append(names, v.Check)
	}
	slices.Sort(names)
	return fmt.Sprint(j.Verdict, slices.Compact(names))
}

// A relay's own scenarios must come out the same. Elsewhere a defect's finding can depend on who wins
// a race, and then the finding of the real run must be one that some seed gives.
func TestSimulationAgreesWithRealSockets(t *testing.T) {
	const seed, raceSeeds = 1, 200
	all, resolve := pairs(t, *matrixFlag), resolver(t, ","+*timeoutsFlag)
	chosen := regexp.MustCompile(*pairsFlag)
	if all = slices.DeleteFunc(all, func(p pair) bool { return !chosen.MatchString(p.String()) }); len(all) == 0 {
		t.Fatal("-pairs matches nothing")
	}
	// Relay by relay, or all the storms would come at once and time each other's connects out.
	slices.SortStableFunc(all, func(a, b pair) int { return cmp.Compare(a.ref, b.ref) })
	judge := func(player scenarios.Player, p pair, seed uint64) checks.Judgement {
		return checks.Judge(player.Play(t.Context(), scenarios.Take{Scenario: p.scenario, Seed: seed}))
	}
	onSockets := make([]checks.Judgement, len(all))
	var pool errgroup.Group
	pool.SetLimit(*jobsFlag)
	for i, p := range all {
		stage := scenarios.Stage{Target: resolve(p.ref)}
		pool.Go(func() error { onSockets[i] = judge(stage, p, seed); return nil })
	}
	_ = pool.Wait()

	same, confirmed, races := 0, 0, 0
	for i, p := range all {
		player := playerOf(t, resolve(p.ref))
		actual, simulated := onSockets[i], judge(player, p, seed)
		if finding(actual) != finding(simulated) && slices.ContainsFunc(actual.Violations, func(v checks.Violation) bool { return v.Clock }) {
			// As in any run, what rests on the clock counts only if it shows again alone.
			t.Logf("%v: %s in the pool, played again alone", p, finding(actual))
			actual = judge(scenarios.Stage{Target: resolve(p.ref)}, p, seed)
			confirmed++
		}
		if finding(actual) == finding(simulated) {
			same++
			continue
		}
		other := uint64(seed + 1)
		for !p.own && other <= raceSeeds && finding(judge(player, p, other)) != finding(actual) {
			other++
		}
		if p.own || other > raceSeeds {
			t.Errorf("%v\non sockets: %s %s %v\nsimulated:  %s %s %v", p,
				finding(actual), actual.Reason, actual.Violations[:min(len(actual.Violations), 3)],
				finding(simulated), simulated.Reason, simulated.Violations[:min(len(simulated.Violations), 3)])
			continue
		}
		races++
		t.Logf("%v is a race: %s on sockets and with seed %d, %s with seed %d", p, finding(actual), other, finding(simulated), seed)
	}
	t.Logf("%d pairs: %d the same, %d races; %d were played again alone", len(all), same, races, confirmed)
}
