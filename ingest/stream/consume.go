package stream

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/indoubt/indoubt/ingest/txn"
)

const (
	batchRecords = 2000
	fetchBytes   = 1 << 20
	// sessionLength is how long a new partition can go unnoticed.
	sessionLength = time.Minute
)

// Sink takes batches of events, and remembers how far it has got.
type Sink interface {
	Offsets(ctx context.Context, topic string) (txn.Offsets, error)
	Apply(ctx context.Context, batch txn.Batch) error
}

// Consume feeds sink from its own offsets, for a minute or until an error. It joins no consumer group:
// a group would wait out a killed member's session before anybody could go on.
func (t *Topic) Consume(ctx context.Context, sink Sink) error {
	topic, client, err := t.resume(ctx, sink)
	if err != nil {
		return err
	}
	defer client.Close()
	session, cancel := context.WithTimeout(ctx, sessionLength)
	defer cancel()
	for {
		fetches := client.PollRecords(session, batchRecords)
		if session.Err() != nil {
			return ctx.Err()
		}
		if fetches.NumRecords() > 0 {
			if err := sink.Apply(ctx, batchOf(topic, fetches)); err != nil {
				return err
			}
		}
		if err := fetches.Err(); err != nil {
			// After data loss the client has already stepped back, which a new session would not know to do.
			if _, rewound := errors.AsType[*kgo.ErrDataLoss](err); !rewound {
				return fmt.Errorf("reading %s: %w", t.name, err)
			}
		}
	}
}

func (t *Topic) resume(ctx context.Context, sink Sink) (topic string, _ *kgo.Client, _ error) {
	asking, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	detail, err := t.describe(asking)
	if err != nil {
		return "", nil, err
	}
	topic = t.name + "/" + detail.ID.String()
	offsets, err := sink.Offsets(ctx, topic)
	if err != nil {
		return "", nil, err
	}
	starts := map[int32]kgo.Offset{}
	for partition := range detail.Partitions {
		starts[partition] = kgo.NewOffset().AtStart()
		if next, ok := offsets[partition]; ok {
			starts[partition] = kgo.NewOffset().At(next)
		}
	}
	client, err := t.connect(
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{t.name: starts}),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.FetchMaxWait(t.timeout/2),
		kgo.FetchMaxBytes(fetchBytes),
	)
	return topic, client, err
}

func batchOf(topic string, fetches kgo.Fetches) txn.Batch {
	batch := txn.Batch{Topic: topic, Next: txn.Offsets{}, Events: make([]txn.Event, 0, fetches.NumRecords())}
	for record := range fetches.RecordsAll() {
		if event, err := txn.ParseEvent(record.Value); err != nil {
			batch.Rejected = append(batch.Rejected, txn.Rejected{Reason: err.Error(), Record: record.Value})
		} else {
			batch.Events = append(batch.Events, event)
		}
		batch.Next[record.Partition] = record.Offset + 1
	}
	return batch
}
