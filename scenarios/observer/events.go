package observer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/indoubt/indoubt/fixtures/services"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// topicSought is how often the broker is asked for a topic that the pipeline has yet to create.
const topicSought = 200 * time.Millisecond

// Follow starts reading the target's events, if its file names a topic.
func (o *Observer) Follow(broker *services.Broker) (err error) {
	if o.spec.Events == nil {
		return nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.topic, err = broker.Client(kgo.ConsumeTopics(o.spec.Events.Topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.MetadataMinAge(topicSought/2), kgo.MetadataMaxAge(topicSought), kgo.DisableClientMetrics())
	return err
}

// Topics names the broker's topics. They only explain a silent one, so a failure gives none.
func (o *Observer) Topics(ctx context.Context) (names []string) {
	if o.topic == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	all, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, o.topic)
	if err != nil {
		return nil
	}
	for _, topic := range all.Topics {
		if topic.Topic != nil && !topic.IsInternal {
			names = append(names, *topic.Topic)
		}
	}
	slices.Sort(names)
	return names
}

// readEvents records the messages that have arrived. The client retries its own errors, and what it
// never reads shows as a lost event.
func (o *Observer) readEvents() {
	if o.topic == nil {
		return
	}
	var arrivedOnly context.Context // kgo does not wait when given no context
	o.topic.PollFetches(arrivedOnly).EachRecord(func(record *kgo.Record) {
		o.recorder.Record(readEvent(*o.spec.Events, record.Value))
		o.unlooked = true
	})
}

func readEvent(paths target.Events, message []byte) history.Published {
	malformed := func(cause string) history.Published {
		return history.Published{Malformed: fmt.Sprintf("%s: %s", cause, plain.Clip(string(message), 200))}
	}
	if !json.Valid(message) { // gjson's own check has no limit on nesting
		return malformed("it is not JSON")
	}
	text := func(path string) string { return gjson.GetBytes(message, path).String() }
	event := history.Published{Account: text(paths.Account), ID: text(paths.Transaction), Removed: text(paths.Change) == paths.Removed}
	switch {
	case event.ID == "":
		return malformed(fmt.Sprintf("it has no transaction at %q", paths.Transaction))
	case event.Account == "":
		return malformed(fmt.Sprintf("it has no account at %q", paths.Account))
	case event.Removed || paths.Amount == "":
		return event
	}
	amount, err := minorUnits(text(paths.Amount))
	if err != nil {
		return malformed(fmt.Sprintf("at %q, %v", paths.Amount, err))
	}
	event.Amount = &amount
	return event
}
