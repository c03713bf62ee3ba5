// Package simulate plays scenarios in virtual time: the same runner, fixtures, toxics and checks as
// on real sockets, on the network of chaos/sim.
package simulate

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/indoubt/indoubt/chaos/sim"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

// Player is a scenarios.Player in virtual time. It is safe for concurrent use.
type Player struct {
	stage scenarios.Stage
	// Patience is the real time without an event after which a scenario is given up as frozen.
	// Zero means sim.DefaultPatience.
	Patience time.Duration
}

// New returns a player for a stage, or the reason why its target cannot be simulated.
func New(stage scenarios.Stage) (*Player, error) {
	if err := stage.Target.Simulable(); err != nil {
		return nil, fmt.Errorf("%s cannot be simulated: %w", stage.Target.Info.Name, err)
	}
	return &Player{stage: stage}, nil
}

// Play implements scenarios.Player. A take always has the same events. Inputs.StartedAt is the real
// time, which is what waivers go by. A simulation that cannot end gives its history so far, aborted.
func (p *Player) Play(ctx context.Context, take scenarios.Take) history.History {
	startedAt := time.Now().UTC()
	var latest atomic.Pointer[func() history.History]
	keep := func(read func() history.History) { latest.Store(&read) }
	keep(func() history.History {
		return history.History{Inputs: history.Inputs{Scenario: take.Scenario.Name, Kind: take.Scenario.SystemKind(), Seed: take.Seed}}
	})
	// The scenario's name has no part in the seed, so that a finding can be renamed.
	err := sim.Simulation{Seed: take.Seed, Patience: p.Patience}.Run(ctx, func(ctx context.Context, network *sim.Network) {
		stage := p.stage
		stage.Network = network
		stage.Observe = func(inputs history.Inputs, recorder *history.Recorder) {
			keep(func() history.History { return history.History{Inputs: inputs, Events: recorder.Events()} })
		}
		whole := stage.Play(ctx, take)
		keep(func() history.History { return whole })
	})
	h := (*latest.Load())()
	h.Inputs.StartedAt = startedAt
	if err != nil {
		h.Events = append(h.Events, history.Event{At: h.Duration(), Fact: history.Aborted{Reason: err.Error()}})
	}
	return h
}
