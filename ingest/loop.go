package ingest

import (
	"context"
	"math/rand/v2"
	"time"
)

// bell tells a role in this process that there is work, so that it need not wait for its tick.
type bell chan struct{}

func newBell() bell { return make(bell, 1) }

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// wait returns when the bell rings, after limit, or when ctx ends. A nil bell never rings.
func (b bell) wait(ctx context.Context, limit time.Duration) {
	select {
	case <-b:
	case <-time.After(limit):
	case <-ctx.Done():
	}
}

// backoff gives the wait after a failure that had this many before it.
func (c *Config) backoff(failures int) time.Duration {
	wait := c.Backoff
	for ; failures > 0 && wait < c.MaxBackoff; failures-- {
		wait *= 2
	}
	return jitter(min(wait, c.MaxBackoff))
}

// jitter shortens a wait by up to a quarter, so that items which failed or started together drift apart.
func jitter(wait time.Duration) time.Duration { return wait - rand.N(wait/4+1) }

// pause reports the failure of a step and waits before its next try. The wait stays within Read,
// since the step serves every item.
func (p *Pipeline) pause(ctx context.Context, step string, failures int, err error) {
	if ctx.Err() != nil {
		return
	}
	p.metrics.failures.WithLabelValues(step).Inc()
	p.config.Log.Warn("will try again", "step", step, "error", err)
	bell(nil).wait(ctx, min(p.config.backoff(failures), p.config.Read))
}

// repeat runs a step until ctx ends.
func (p *Pipeline) repeat(ctx context.Context, step string, run func() error) {
	for failures := 0; ctx.Err() == nil; {
		if err := run(); err != nil {
			p.pause(ctx, step, failures, err)
			failures++
		} else {
			failures = 0
		}
	}
}
