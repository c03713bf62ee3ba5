// Package stream carries events through a Kafka topic.
package stream

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/indoubt/indoubt/ingest/link"
	"github.com/indoubt/indoubt/ingest/txn"
)

// Config says where the topic is.
type Config struct {
	Brokers []string
	Topic   string
	// TLS is nil for plain text.
	TLS *tls.Config
	// SASL is empty, or MECHANISM:USER:PASSWORD.
	SASL string
}

// Topic publishes and reads events.
type Topic struct {
	name    string
	timeout time.Duration
	pause   time.Duration
	options []kgo.Opt
	client  *kgo.Client
	exists  atomic.Bool
}

var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// Open checks the configuration. It opens no connection.
func Open(config Config, dialer link.Dialer) (*Topic, error) {
	if !topicName.MatchString(config.Topic) {
		return nil, fmt.Errorf("the topic %q must be 1 to 249 letters, digits, dots, hyphens or underscores", config.Topic)
	}
	pause := min(dialer.Timeout/10, 250*time.Millisecond)
	t := &Topic{name: config.Topic, timeout: dialer.Timeout, pause: pause, options: []kgo.Opt{
		kgo.SeedBrokers(config.Brokers...),
		kgo.Dialer(dialer.WithTLS(config.TLS)),
		kgo.RequestTimeoutOverhead(dialer.Timeout),
		kgo.RetryBackoffFn(func(int) time.Duration { return pause }),
		kgo.MetadataMinAge(pause),
		kgo.DisableClientMetrics(),
	}}
	if config.SASL != "" {
		mechanism, err := parseSASL(config.SASL)
		if err != nil {
			return nil, err
		}
		t.options = append(t.options, kgo.SASL(mechanism))
	}
	var err error
	t.client, err = t.connect(
		// The outbox may publish twice in any case, and an idempotent producer cannot give up on a record.
		kgo.DisableIdempotentWrite(),
		kgo.ProduceRequestTimeout(dialer.Timeout),
	)
	return t, err
}

func parseSASL(setting string) (sasl.Mechanism, error) {
	if parts := strings.SplitN(setting, ":", 3); len(parts) == 3 {
		switch user, password := parts[1], parts[2]; strings.ToUpper(parts[0]) {
		case "PLAIN":
			return plain.Auth{User: user, Pass: password}.AsMechanism(), nil
		case "SCRAM-SHA-256":
			return scram.Auth{User: user, Pass: password}.AsSha256Mechanism(), nil
		case "SCRAM-SHA-512":
			return scram.Auth{User: user, Pass: password}.AsSha512Mechanism(), nil
		}
	}
	return nil, errors.New("the Kafka login must be MECHANISM:USER:PASSWORD, with PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512")
}

func (t *Topic) connect(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(slices.Concat(t.options, options)...)
}

// Close closes the connections.
func (t *Topic) Close() { t.client.Close() }

// Publish returns nil once every in-sync replica has the events. After an error they may have them too.
// Events are keyed by account, so those of one account keep their order.
func (t *Topic) Publish(ctx context.Context, events []txn.Event) error {
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	if !t.exists.Load() {
		if _, err := t.describe(ctx); err != nil {
			return err
		}
	}
	records := make([]*kgo.Record, len(events))
	for i := range events {
		value, err := json.Marshal(&events[i])
		if err != nil {
			return err
		}
		records[i] = &kgo.Record{Topic: t.name, Key: []byte(events[i].Account), Value: value}
	}
	err := t.client.ProduceSync(ctx, records...).FirstErr()
	t.exists.Store(err == nil)
	if errors.Is(err, kerr.UnknownTopicID) {
		// The topic was made anew, and the client holds on to the old one's id.
		t.client.PurgeTopicsFromClient(t.name)
	}
	if err != nil {
		return fmt.Errorf("publishing to %s: %w", t.name, err)
	}
	return nil
}

// describe creates the topic, with the broker's defaults, if it is missing.
func (t *Topic) describe(ctx context.Context) (kadm.TopicDetail, error) {
	admin := kadm.NewClient(t.client)
	for {
		topics, err := admin.ListTopics(ctx, t.name)
		if err == nil {
			if err = topics[t.name].Err; err == nil {
				return topics[t.name], nil
			}
		}
		if errors.Is(err, kerr.UnknownTopicOrPartition) {
			_, err = admin.CreateTopic(ctx, -1, -1, nil, t.name)
		}
		if err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
			return kadm.TopicDetail{}, fmt.Errorf("topic %s: %w", t.name, err)
		}
		// The client caches the answer for this long, and brokers take a moment to learn of a new topic.
		time.Sleep(t.pause)
	}
}
