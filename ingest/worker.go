package ingest

import (
	"context"
	"sync"
	"time"

	"github.com/indoubt/indoubt/ingest/plaid"
	"github.com/indoubt/indoubt/ingest/store"
)

// work is the worker role. One loop claims for all of the process's syncs, so an idle worker costs
// one query a tick.
func (p *Pipeline) work(ctx context.Context) {
	var syncs sync.WaitGroup
	defer syncs.Wait()
	slots := make(chan struct{}, p.config.Syncs)
	p.repeat(ctx, "claim", func() error {
		slots <- struct{}{}
		job, err := p.Jobs.Claim(ctx, p.config.lease())
		if job != nil {
			syncs.Go(func() {
				p.run(ctx, job)
				<-slots
			})
			return nil
		}
		<-slots
		if err == nil {
			p.jobsDue.wait(ctx, p.config.Tick)
		}
		return err
	})
}

func (p *Pipeline) run(ctx context.Context, job *store.Job) {
	started := time.Now()
	stopRenewing := p.renew(ctx, job)
	err := p.sync(ctx, job.Item)
	stopRenewing()
	p.metrics.syncSeconds.Observe(time.Since(started).Seconds())

	result := store.Result{Err: err, NeedsLogin: plaid.NeedsLogin(err), Again: jitter(p.config.Poll)}
	if err != nil {
		result.Again = p.config.backoff(job.Failures)
		time.AfterFunc(result.Again, p.jobsDue.ring)
		if ctx.Err() == nil {
			p.metrics.failures.WithLabelValues("sync").Inc()
			p.config.Log.Warn("sync failed", "item", job.Item, "error", err, "again", result.Again)
		}
	}
	// On the way down too, so that the next worker need not wait for the lease.
	if err := p.Jobs.Finish(context.WithoutCancel(ctx), job, result); err != nil && ctx.Err() == nil {
		p.metrics.failures.WithLabelValues("finish").Inc()
		p.config.Log.Warn("the job will run again when its lease ends", "item", job.Item, "error", err)
	}
	p.jobsDue.ring()
}

// renew keeps the job's lease until stop is called.
func (p *Pipeline) renew(ctx context.Context, job *store.Job) (stop func()) {
	done := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(p.config.lease() / 3):
			}
			if err := p.Jobs.Renew(ctx, job, p.config.lease()); err != nil && ctx.Err() == nil {
				p.config.Log.Warn("the lease was not renewed", "item", job.Item, "error", err)
			}
		}
	})
	return func() {
		close(done)
		renewing.Wait()
	}
}
