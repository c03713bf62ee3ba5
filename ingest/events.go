package ingest

import (
	"context"

	"github.com/indoubt/indoubt/ingest/stream"
	"github.com/indoubt/indoubt/ingest/txn"
)

// publish is the publisher role.
func (p *Pipeline) publish(ctx context.Context) {
	p.repeat(ctx, "publish", func() error {
		err := p.Outbox.Drain(ctx, func(ctx context.Context, events []txn.Event) error {
			err := p.Broker.Publish(ctx, events)
			if err == nil {
				p.metrics.published.Add(float64(len(events)))
			}
			return err
		})
		if err == nil {
			p.eventsDue.wait(ctx, p.config.Tick)
		}
		return err
	})
}

// consume is the consumer role.
func (p *Pipeline) consume(ctx context.Context) {
	p.repeat(ctx, "consume", func() error { return p.Broker.Consume(ctx, observedSink{p.Budgets, p}) })
}

type observedSink struct {
	stream.Sink
	pipeline *Pipeline
}

func (s observedSink) Apply(ctx context.Context, batch txn.Batch) error {
	if err := s.Sink.Apply(ctx, batch); err != nil {
		return err
	}
	s.pipeline.metrics.consumed.Add(float64(len(batch.Events)))
	s.pipeline.logRejected("topic", batch.Topic, batch.Rejected)
	return nil
}

func (p *Pipeline) logRejected(kind, source string, records []txn.Rejected) {
	if len(records) > 0 {
		p.config.Log.Warn("records set aside for the table rejected", kind, source, "count", len(records), "first", records[0].Reason)
	}
}
