package simulate_test

import (
	"context"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"go.uber.org/goleak"

	"github.com/indoubt/indoubt/fixtures/builtin"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/simulate"
)

func TestProductionTimeoutsPassAndLeaveNothingBehind(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	simulate.Test(t, resolver(t, ",connect=5s,read=30s,answer=40s")(builtin.DefaultRef), 1, catalogue(t)...)
}

func TestWaiversGoByTheRealDate(t *testing.T) {
	g, scenario := NewWithT(t), named(t, "kill-after-answer")
	for days, want := range map[int]int{-2: 0, 2: 1} {
		relay := resolver(t, "")("defect:keys-in-memory")
		relay.Waivers = []history.Waiver{{Check: string(checks.DuplicateTransfer), Scenario: scenario.Name, Expires: time.Now().AddDate(0, 0, days)}}
		h := playerOf(t, relay).Play(t.Context(), scenarios.Take{Scenario: scenario})
		g.Expect(h.Inputs.StartedAt).To(BeTemporally("~", time.Now(), time.Hour))
		g.Expect(checks.Judge(h).Waived).To(HaveLen(want))
	}
}

func TestTargetsThatKeepTheRealClockAreRefused(t *testing.T) {
	g := NewWithT(t)
	command := builtin.Relay()
	command.System = &target.Command{}
	g.Expect(simulate.New(scenarios.Stage{Target: command})).Error().To(MatchError(ContainSubstring("a command or a container")))
	g.Expect(simulate.New(scenarios.Stage{Target: builtin.Ingest()})).Error().To(MatchError(ContainSubstring("PostgreSQL")))
}

// stuck is a relay that does something wrong with its first connection.
func stuck(wrong func()) *target.Target {
	return simulate.Relay("stuck", history.Timeouts{}, func(target.Setup) target.Serve {
		return func(_ context.Context, w target.Wiring) error {
			_, err := w.Listener.Accept()
			wrong()
			return err
		}
	})
}

func TestASimulationThatCannotEndIsInconclusive(t *testing.T) {
	outside := make(chan struct{})
	var held sync.Mutex
	held.Lock()
	t.Cleanup(func() { close(outside); held.Unlock() })
	for name, c := range map[string]struct {
		wrong    func()
		patience time.Duration
		reason   string
	}{
		"a channel from outside": {func() { <-outside }, time.Second, "the simulation froze"},
		"a mutex":                {held.Lock, time.Second, "the simulation froze"},
		"a wait for good":        {func() { select {} }, time.Minute, "the simulation deadlocked"},
		"a loop for good": {func() {
			for range time.Tick(time.Hour) {
			}
		}, time.Minute, "the simulation deadlocked"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, player := NewWithT(t), playerOf(t, stuck(c.wrong))
			player.Patience = c.patience
			h := player.Play(t.Context(), scenarios.Take{Scenario: named(t, "healthy")})
			g.Expect(history.All[history.Sent](h)).NotTo(BeEmpty(), "what happened until then is kept")
			g.Expect(history.All[history.Aborted](h)).To(ConsistOf(HaveField("Reason", HavePrefix(c.reason))))
			g.Expect(checks.Judge(h).Verdict).To(BeElementOf(checks.Inconclusive, checks.Fail))
		})
	}
}

func TestAnInterruptEndsAScenario(t *testing.T) {
	outside := make(chan struct{})
	defer close(outside)
	for _, then := range []func(){func() { time.Sleep(time.Minute) }, func() { <-outside }} {
		ctx, cancel := context.WithCancel(t.Context())
		player := playerOf(t, stuck(func() { cancel(); then() }))
		j := checks.Judge(player.Play(ctx, scenarios.Take{Scenario: named(t, "healthy")}))
		NewWithT(t).Expect(j).To(And(HaveField("Verdict", checks.Inconclusive), HaveField("Reason", HavePrefix("the run was interrupted"))))
	}
}
