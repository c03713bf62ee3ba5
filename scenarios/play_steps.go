package scenarios

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
)

// step performs the steps that both kinds share, and hands the world the rest.
func (p *play) step(ctx context.Context, w world, step Step) error {
	switch {
	case step.Fault != nil:
		return p.arm(w, *step.Fault)
	case step.Heal != "":
		p.heal(step.Heal)
	case step.Wait != "":
		pause(ctx, step.Wait.Of(p.inputs.Timeouts))
	case step.Await != nil && step.Await.Fired:
		p.awaitFired(ctx)
	case step.Kill != nil:
		worker, err := p.worker(step.Kill.Worker)
		if err != nil {
			return err
		}
		worker.Kill()
	case step.Restart != nil:
		worker, err := p.worker(step.Restart.Worker)
		if err != nil {
			return err
		}
		return worker.Restart(ctx)
	default:
		return w.step(ctx, step)
	}
	return nil
}

func (p *play) arm(w world, f Fault) error {
	timeouts := p.inputs.Timeouts
	fault := chaos.Fault{Link: f.Link, At: f.At, Of: f.Of, On: f.On, Nth: f.Nth, Times: int(f.Times), Optional: f.Optional,
		Action: f.Do, For: f.For.Of(timeouts), Bytes: f.Bytes, Rate: f.Rate, Detail: f.detail(timeouts)}
	if f.Do == history.ActionKill {
		workers := p.workers
		fault.Act = func(chaos.Fixture) string {
			// The point does not tell which process passed it.
			for _, worker := range workers {
				worker.Kill()
			}
			return "killed the target"
		}
	}
	if err := w.aim(f, &fault); err != nil {
		return err
	}
	p.unfired[p.injector.Arm(fault)] = &firings{f.Link, max(int(f.Times), 1)}
	return nil
}

// firings is how often a fault on a link has yet to fire.
type firings struct {
	link history.Link
	left int
}

func (p *play) heal(link history.Link) {
	if link == AllLinks {
		p.injector.Heal()
	} else {
		p.injector.Heal(link)
	}
	maps.DeleteFunc(p.unfired, func(_ int, f *firings) bool { return link == AllLinks || f.link == link })
}

// awaitFired gives up in silence: a fault that never fires is for the checks to report.
func (p *play) awaitFired(ctx context.Context) {
	if len(p.unfired) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, p.patience())
	defer cancel()
	p.firedUpTo, _ = p.recorder.Await(ctx, p.firedUpTo, func(e history.Event) bool {
		if fired, ok := e.Fact.(history.Fired); ok && p.unfired[fired.Fault] != nil {
			if p.unfired[fired.Fault].left--; p.unfired[fired.Fault].left == 0 {
				delete(p.unfired, fired.Fault)
			}
		}
		return len(p.unfired) == 0
	})
}

// patience is how long an event that the scenario has set in motion can take to happen.
func (p *play) patience() time.Duration {
	t := p.inputs.Timeouts
	return max(t.Answer, t.Settle) + p.scenario.waits(t)
}

// waits is the time that the scenario's own delays and pauses add up to.
func (s Scenario) waits(t history.Timeouts) (sum time.Duration) {
	for _, step := range s.Steps {
		sum += step.Wait.Of(t)
		if step.Fault != nil {
			sum += step.Fault.For.Of(t)
		}
	}
	return sum
}

func (p *play) worker(number int) (*target.Instance, error) {
	if number < 0 || number >= len(p.workers) {
		return nil, fmt.Errorf("there is no worker %d: they count from 0, and %d run", number, len(p.workers))
	}
	return p.workers[number], nil
}

// recover heals every link, and restarts each process that a kill has left down.
func (p *play) recover(ctx context.Context) error {
	p.heal(AllLinks)
	down := make([]bool, len(p.workers))
	for _, event := range p.recorder.Events() {
		switch fact := event.Fact.(type) {
		case history.Killed:
			down[fact.Worker] = true
		case history.Started:
			down[fact.Worker] = false
		}
	}
	for number, worker := range p.workers {
		if down[number] {
			if err := worker.Restart(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
