package explore_test

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/fixtures/builtin"
	"github.com/indoubt/indoubt/fixtures/builtin/hub"
	"github.com/indoubt/indoubt/fixtures/defects"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/relay"
	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/explore"
	"github.com/indoubt/indoubt/scenarios/simulate"
)

var schedules = flag.Int("schedules", 300, "how many random schedules the hub must withstand")

func simulated(t testing.TB, system *target.Target) (scenarios.Stage, scenarios.Runner) {
	stage := scenarios.Stage{Target: system}
	player, err := simulate.New(stage)
	if err != nil {
		t.Fatal(err)
	}
	return stage, scenarios.Runner{Player: player}
}

// search is bounded by a count, so that it finds the same on any machine.
func search(t testing.TB, system *target.Target, options explore.Options) explore.Result {
	stage, runner := simulated(t, system)
	options.Budget = time.Hour
	return explore.Explore(t.Context(), stage, runner, options)
}

func relayDefects() []defects.Defect {
	return slices.DeleteFunc(defects.All(), func(d defects.Defect) bool { return d.Kind != history.KindRelay })
}

func TestSearchFindsNothingInTheHub(t *testing.T) {
	for _, options := range []explore.Options{{Seed: 1, Schedules: 600}, {Seed: 1, Schedules: *schedules, RandomOnly: true}} {
		result := search(t, builtin.Relay(), options)
		for _, file := range result.Files() {
			t.Errorf("found:\n%s", file.YAML)
		}
		report := reports.Build(result.Record)
		NewWithT(t).Expect(report.Verdict).To(Equal(checks.Pass), report.Reason)
		NewWithT(t).Expect(*report.Schedules).To(BeNumerically(">", options.Schedules*9/10))
		NewWithT(t).Expect(report.Run.Notes).NotTo(ContainElement(ContainSubstring("clock")))
	}
}

func TestFailuresOfOneCauseAreOneFinding(t *testing.T) {
	system, err := builtin.Resolve("defect:retry-on-gateway-error")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(search(t, system, explore.Options{Schedules: 300}).Findings).To(ConsistOf(
		And(HaveField("Check", checks.DuplicateTransfer), HaveField("Schedules", BeNumerically(">=", 3)), HaveField("Reproduced", explore.Trials)),
		HaveField("Check", checks.DuplicateCall)))
}

func TestAHealthyRunThatFailsBecomesAFinding(t *testing.T) {
	twice := hub.Target("twice", func(p *hub.Parts) {
		p.Caller = func(core relay.Caller) relay.Caller {
			return relay.CallerFunc(func(ctx context.Context, req wire.Request) (wire.Reply, error) {
				_, _ = core.Call(ctx, req)
				return core.Call(ctx, req)
			})
		}
	})
	g, result := NewWithT(t), search(t, twice, explore.Options{First: true})
	g.Expect(result.Findings).To(ConsistOf(And(HaveField("Check", checks.DuplicateTransfer), HaveField("Scenario.Steps", HaveLen(1)))))
	g.Expect(reports.Build(result.Record).Scenarios).To(ConsistOf(HaveField("Again", HavePrefix("indoubt run "))))
}

func TestShardsSplitEachStage(t *testing.T) {
	totals := func(shard history.Shard) (totals []int) {
		for _, stage := range search(t, builtin.Relay(), explore.Options{Schedules: 1, Shard: shard}).Record.Run.Search.Stages {
			totals = append(totals, stage.Total)
		}
		return totals
	}
	whole, one, two := totals(history.Shard{}), totals(history.Shard{Index: 1, Count: 2}), totals(history.Shard{Index: 2, Count: 2})
	for i := range whole {
		NewWithT(t).Expect(one[i] + two[i]).To(Equal(whole[i]))
	}
	NewWithT(t).Expect(one[0]).To(BeNumerically("~", whole[0]/2, 1))
}

func TestSearchThatJudgedNothingIsInconclusive(t *testing.T) {
	stage, runner := simulated(t, builtin.Relay())
	result := explore.Explore(t.Context(), stage, runner, explore.Options{Budget: time.Nanosecond})
	NewWithT(t).Expect(reports.Build(result.Record).Verdict).To(Equal(checks.Inconclusive))
}

// BenchmarkSchedulesToFind compares the systematic order with purely random search.
func BenchmarkSchedulesToFind(b *testing.B) {
	const giveUp, seeds = 20_000, 3
	for b.Loop() {
		var systematic, random []int
		table := ""
		for _, defect := range relayDefects() {
			need := func(options explore.Options) int {
				options.Schedules, options.First = giveUp, true
				if n := search(b, defect.Target(), options).FirstFailure; n > 0 {
					return n
				}
				return giveUp
			}
			sum := 0
			for seed := range uint64(seeds) {
				sum += need(explore.Options{Seed: seed << 32, RandomOnly: true})
			}
			systematic, random = append(systematic, need(explore.Options{Seed: 1})), append(random, sum/seeds)
			table += fmt.Sprintf("%-28s systematic %5d  random %5d\n", defect.Name, systematic[len(systematic)-1], sum/seeds)
		}
		fmt.Print(table)
		slices.Sort(systematic)
		slices.Sort(random)
		b.ReportMetric(float64(systematic[len(systematic)/2]), "median-systematic")
		b.ReportMetric(float64(random[len(random)/2]), "median-random")
		b.ReportMetric(float64(slices.Max(systematic)), "worst-systematic")
		b.ReportMetric(float64(slices.Max(random)), "worst-random")
	}
}
