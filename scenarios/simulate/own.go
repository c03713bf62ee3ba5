package simulate

import (
	"context"
	"fmt"
	"testing"

	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

// Relay makes a target of a relay that is written in Go. It speaks the standard formats and claims
// no feature, until the caller changes those fields. Timeouts left at zero get a target file's defaults.
func Relay(name string, timeouts history.Timeouts, system target.InProcess) *target.Target {
	return &target.Target{
		Info:     history.Target{Name: name, Kind: history.KindRelay, Ref: name},
		Timeouts: target.WithDefaults(history.KindRelay, timeouts),
		Relay:    target.Relay{Channel: wire.StandardChannel(), Core: wire.StandardCore()},
		System:   system,
	}
}

// Test plays each scenario in a subtest of its name, with the seeds from 1 to seeds. A subtest fails
// at the first seed that is inconclusive or breaks a check. Test fails if every one is skipped.
func Test(t *testing.T, relay *target.Target, seeds int, all ...scenarios.Scenario) {
	t.Helper()
	player, err := New(scenarios.Stage{Target: relay})
	if err != nil {
		t.Fatal(err)
	}
	ran, skipped := 0, 0
	for _, scenario := range all {
		t.Run(scenario.Name, func(t *testing.T) {
			ran++
			skip, err := player.hold(t.Context(), scenario, seeds)
			if err != nil {
				t.Fatal(err)
			} else if skip != "" {
				skipped++
				t.Skip(skip)
			}
		})
	}
	if len(all) == 0 || ran > 0 && skipped == ran {
		t.Error("no scenario applied to the relay, so nothing was judged")
	}
}

// hold returns what is wrong at the first seed that does not pass, or why no seed was judged.
func (p *Player) hold(ctx context.Context, scenario scenarios.Scenario, seeds int) (skip string, err error) {
	if err := scenario.Validate(); err != nil {
		return "", err
	}
	passed := false
	for seed := 1; seed <= max(seeds, 1); seed++ {
		switch j := checks.Judge(p.Play(ctx, scenarios.Take{Scenario: scenario, Seed: uint64(seed)})); j.Verdict {
		case checks.Pass:
			passed = true
		case checks.Skipped:
			skip = j.Reason
		default:
			for _, v := range j.Violations {
				j.Reason += fmt.Sprintf("\n%s: %s", v.Check, v.Message)
			}
			return "", fmt.Errorf("%s with seed %d: %s", j.Verdict, seed, j.Reason)
		}
	}
	if passed {
		return "", nil
	}
	return skip, nil
}
