package scenarios_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/fixtures/builtin"
	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/relay/yamlfile"
	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/catalog"
	"github.com/indoubt/indoubt/scenarios/simulate"
)

// hub is the built-in hub with a short watch.
func hub() scenarios.Stage {
	target := builtin.Relay()
	target.Timeouts.Watch = 20 * time.Millisecond
	return scenarios.Stage{Target: target}
}

func TestScenarioWithoutEvidenceCannotPass(t *testing.T) {
	for steps, want := range map[string]OmegaMatcher{
		"[send: a, send: {like: a, key_of: a, amount: 7}, send: {like: a, key_of: a, amount: 7}]": HaveField("Verdict", checks.Skipped),
		"[send: rent]": HaveField("Verdict", checks.Pass),
		"[send: rent, fault: {link: core, at: committed, do: reset}]":            HaveField("Reason", ContainSubstring("never fired")),
		"[fault: {link: core, at: committed, do: reset, nth: 2}, send: rent]":    HaveField("Verdict", checks.Inconclusive),
		"[fault: {link: core, at: reply, do: cut, bytes: 9999}, send: rent]":     HaveField("Verdict", checks.Inconclusive),
		"[fault: {link: core, at: reply, do: reset, on: reused}, send: rent]":    HaveField("Verdict", checks.Skipped),
		"[send: {memo: this memo is longer than the thirty bytes of its field}]": HaveField("Verdict", checks.Skipped),
		"[send: rent]\nexpect: {rent: {postings: 0}}":                            HaveField("Violations", ConsistOf(HaveField("Check", checks.Unexpected))),
	} {
		t.Run(steps, func(t *testing.T) {
			t.Parallel()
			h := hub().Play(t.Context(), scenarios.Take{Scenario: parse(t, "name: s\nsteps: "+steps)})
			NewWithT(t).Expect(checks.Judge(h)).To(want)
		})
	}
}

func TestFeatureThatIsNotClaimedSkipsTheScenario(t *testing.T) {
	stage := hub()
	stage.Target.Features = nil
	for _, text := range []string{"needs: resend\nsteps: [send: a]", "steps: [lookup: {}]", "steps: [send: a, restart: target]"} {
		h := stage.Play(t.Context(), scenarios.Take{Scenario: parse(t, "name: s\n"+text)})
		NewWithT(t).Expect(checks.Judge(h)).To(And(HaveField("Verdict", checks.Skipped), HaveField("Reason", ContainSubstring("does not claim"))))
	}
}

func TestHubPassesOverACoreThatCannotSettle(t *testing.T) {
	g := NewWithT(t)
	all, err := catalog.Of(history.KindRelay)
	g.Expect(err).NotTo(HaveOccurred())
	for _, lacking := range []string{"void: none", "{void: none, lookup: none}"} {
		var spec wire.Spec
		_, err := yamlfile.Parse("core", []byte(lacking), &spec)
		g.Expect(err).NotTo(HaveOccurred())
		stage := hub()
		stage.Target.Relay.Core, err = spec.Core()
		g.Expect(err).NotTo(HaveOccurred())
		player, err := simulate.New(stage)
		g.Expect(err).NotTo(HaveOccurred())
		plan, err := scenarios.NewPlan(stage.Target.Info, all, scenarios.Selection{Only: "look|void|kill|reconciled"})
		g.Expect(err).NotTo(HaveOccurred())
		for _, s := range reports.Build(plan.Perform(t.Context(), stage, scenarios.Runner{Player: player})).Scenarios {
			g.Expect(s.Verdict).To(BeElementOf(checks.Pass, checks.Skipped), "%s: %s %s %v", lacking, s.Name, s.Reason, s.Violations)
		}
	}
}

func TestSeedDecidesTheKeys(t *testing.T) {
	key := func(seed uint64) string {
		h := hub().Play(t.Context(), scenarios.Take{Scenario: parse(t, "name: s\nsteps: [send: a]"), Seed: seed})
		return history.All[history.Sent](h)[0].Key
	}
	NewWithT(t).Expect(key(7)).To(And(HaveLen(32), Equal(key(7)), Not(Equal(key(8)))))
}

// stalling makes a scenario's answer late in its first runs, as a busy machine would.
type stalling struct {
	scenarios.Stage
	late          int32
	runs, running atomic.Int32
	crowded       atomic.Bool
}

func (s *stalling) Play(ctx context.Context, take scenarios.Take) history.History {
	defer s.running.Add(-1)
	if s.running.Add(1) > 1 && take.Confirming {
		s.crowded.Store(true)
	}
	h := s.Stage.Play(ctx, take)
	if take.Scenario.Name == "late" && s.runs.Add(1) <= s.late {
		for i, event := range h.Events {
			if answer, ok := event.Fact.(history.Answered); ok && answer.Request == 1 {
				h.Events[i].Fact = history.GaveUp{Request: 1, TimedOut: true}
			}
		}
	}
	return h
}

func TestLateAnswerIsConfirmedAlone(t *testing.T) {
	g := NewWithT(t)
	for late, want := range map[int32]checks.Verdict{1: checks.Pass, 2: checks.Fail} {
		player := &stalling{Stage: hub(), late: late}
		all := []scenarios.Scenario{parse(t, "name: late\nsteps: [send: a]"), parse(t, "name: other\nsteps: [send: a, wait: 100ms]")}
		plan, err := scenarios.NewPlan(player.Target.Info, all, scenarios.Selection{})
		g.Expect(err).NotTo(HaveOccurred())
		record := plan.Perform(t.Context(), player.Stage, scenarios.Runner{Player: player, Jobs: 2})
		g.Expect(record.Histories).To(HaveExactElements(HaveField("Inputs.Confirming", false), HaveField("Inputs.Confirming", true), HaveField("Inputs.Scenario", "other")))
		g.Expect(reports.Build(record).Verdict).To(Equal(want))
		g.Expect(player.crowded.Load()).To(BeFalse())
	}
}

func TestShardsCoverThePlanOnce(t *testing.T) {
	g := NewWithT(t)
	all := []scenarios.Scenario{{Name: "a"}, {Name: "b"}, {Name: "skip"}}
	var taken []string
	for index := 1; index <= 3; index++ {
		plan, err := scenarios.NewPlan(hub().Target.Info, all, scenarios.Selection{Only: "^[ab]$", Repeat: 2, Seed: 5, Shard: history.Shard{Index: index, Count: 3}})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(plan.Run).To(And(HaveField("Planned", []string{"a", "a", "b", "b"}), HaveField("Unselected", []string{"skip"})))
		for _, take := range plan.Takes {
			taken = append(taken, take.Scenario.Name+string(rune('0'+take.Seed)))
		}
	}
	g.Expect(taken).To(ConsistOf("a5", "a6", "b5", "b6"))
}
