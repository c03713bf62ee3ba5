package scenarios

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
)

// Stage is what every scenario of a run is played against.
type Stage struct {
	Target *target.Target
	// Network, if set, is a simulated network for this one scenario.
	Network chaos.Network
	Ingest  IngestOptions
	// Observe, if set, is given a scenario's inputs and recorder before its world opens.
	Observe func(history.Inputs, *history.Recorder)

	// starts limits how many targets start at once, and measure is told what a start cost.
	starts  chan struct{}
	measure func(target.Cost)
	// glance ends a scenario with its last step, with no probe and no watch.
	glance bool
	// wiretap, if set, keeps the bytes of a preflight.
	wiretap *wiretap
}

// Take is one run of a scenario.
type Take struct {
	Scenario Scenario
	Seed     uint64
	// Repeat counts the runs under --repeat, and Confirming marks a second run, alone.
	Repeat     int
	Confirming bool
	// Withdrawn, if it closes while the take waits for its turn to start, leaves the history empty.
	Withdrawn <-chan struct{}
}

// play is a take under way: what both kinds of world share.
type play struct {
	Stage
	scenario Scenario
	inputs   history.Inputs
	recorder *history.Recorder
	network  chaos.Network
	injector *chaos.Injector
	// seed is the take's seed, mixed with the scenario's name. random is for the steps' goroutine.
	seed    uint64
	random  *rand.Rand
	workers []*target.Instance
	started func() // lets the next take start
	// unfired counts, by fault, the firings that `await: fired` waits for.
	unfired map[int]*firings
	// firedUpTo is how far the history has been searched for them.
	firedUpTo int
}

// Play runs one scenario in a world of its own. Whatever goes wrong is in the history.
func (s Stage) Play(ctx context.Context, take Take) history.History {
	started, admitted := s.admit(ctx, take)
	if !admitted {
		return history.History{}
	}
	defer started()
	scenario, name := take.Scenario, fnv.New64a()
	name.Write([]byte(scenario.Name))
	p := &play{Stage: s, scenario: scenario, recorder: history.NewRecorder(), network: s.Network, started: started,
		random: rand.New(rand.NewPCG(take.Seed, name.Sum64())), unfired: map[int]*firings{},
		inputs: history.Inputs{
			Scenario: scenario.Name, About: scenario.About, File: scenario.File, Labels: scenario.Labels, Kind: scenario.SystemKind(),
			Repeat: take.Repeat, Confirming: take.Confirming, Seed: take.Seed, StartedAt: time.Now().UTC(),
			Timeouts: s.Target.Timeouts, Features: s.Target.Features, Waivers: s.Target.Waivers,
		}}
	p.seed = p.random.Uint64()
	if p.network == nil {
		p.network = chaos.Loopback{}
	}
	p.run(ctx)
	return history.History{Inputs: p.inputs, Events: p.recorder.Events()}
}

// admit waits for a take's turn to start its target. Its clock does not run until then.
func (s Stage) admit(ctx context.Context, take Take) (started func(), ok bool) {
	if s.starts == nil {
		return func() {}, true
	}
	select {
	case s.starts <- struct{}{}:
		return sync.OnceFunc(func() { <-s.starts }), true
	case <-take.Withdrawn:
	case <-ctx.Done():
	}
	return nil, false
}

func (p *play) run(ctx context.Context) {
	k := kindOf(p.inputs.Kind)
	if err := p.applies(k); err != nil {
		p.end(ctx, err)
		return
	}
	if p.Observe != nil {
		p.Observe(p.inputs, p.recorder)
	}
	p.injector = chaos.NewInjector(p.network, p.recorder)
	w, err := k.open(ctx, p)
	for i := 0; err == nil && i < len(p.scenario.Steps); i++ {
		p.turn()
		err = errors.Join(p.step(ctx, w, p.scenario.Steps[i]), ctx.Err(), p.crashed())
	}
	if err == nil {
		p.turn()
		err = errors.Join(w.finish(ctx), ctx.Err(), p.crashed())
	}
	p.turn()
	if p.Network == nil {
		err = cmp.Or(fullDisk(), err)
	}
	p.end(ctx, err)

	for _, worker := range p.workers {
		worker.Stop()
	}
	p.injector.Close()
	if w != nil {
		w.close()
	}
}

// turn lets what a step has woken come to rest, in virtual time. Core banking's calls rank from 1.
func (p *play) turn() { p.injector.Turn(0) }

func (p *play) applies(k kind) error {
	if p.inputs.Kind != p.Target.Info.Kind {
		return fmt.Errorf("the scenario is for `kind: %s`, and the target is `kind: %s`", p.inputs.Kind, p.Target.Info.Kind)
	}
	for _, feature := range p.scenario.Features() {
		if !p.inputs.Claims(feature) {
			return skipped(fmt.Sprintf("the target does not claim %q", feature))
		}
	}
	if reason := k.inputs(p); reason != "" {
		return skipped(reason)
	}
	return nil
}

func (p *play) end(ctx context.Context, err error) {
	skip, isSkip := errors.AsType[skipped](err)
	switch {
	case err == nil:
		p.recorder.Record(history.Ended{})
	case ctx.Err() != nil:
		p.recorder.Record(history.Aborted{Reason: interrupted})
	case isSkip:
		p.recorder.Record(history.Skipped{Reason: string(skip)})
	default:
		p.recorder.Record(history.Aborted{Reason: err.Error()})
	}
}

const interrupted = "the run was interrupted"

// start starts one more process of the target.
func (p *play) start(ctx context.Context, vars target.Vars) (*target.Instance, error) {
	defer p.started()
	instance, err := p.Target.Start(ctx, target.Surroundings{Vars: vars, Network: p.Network, Recorder: p.recorder, Worker: len(p.workers)})
	if err != nil {
		return nil, err
	}
	p.workers = append(p.workers, instance)
	if p.measure != nil {
		p.measure(instance.Cost())
	}
	return instance, nil
}

func (p *play) crashed() error {
	for _, worker := range p.workers {
		if err := worker.Crashed(); err != nil {
			return err
		}
	}
	return nil
}
