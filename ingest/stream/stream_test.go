package stream_test

import (
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/indoubt/indoubt/ingest/link"
	"github.com/indoubt/indoubt/ingest/stream"
	"github.com/indoubt/indoubt/ingest/txn"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open starts kfake, which is not Apache Kafka.
func open(t *testing.T, config stream.Config, options ...kfake.Opt) (*stream.Topic, []string) {
	t.Helper()
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(1), kfake.DefaultNumPartitions(1))...)
	must(t, err)
	t.Cleanup(cluster.Close)
	config.Brokers, config.Topic = cluster.ListenAddrs(), "events"
	topic, err := stream.Open(config, link.Dialer{Dial: new(net.Dialer).DialContext, Timeout: 10 * time.Second})
	must(t, err)
	t.Cleanup(topic.Close)
	return topic, config.Brokers
}

func event(id string) []txn.Event {
	return []txn.Event{{Format: 1, Type: txn.Added, Version: 1, Transaction: txn.Transaction{
		Key: txn.Key{Account: "a", ID: id}, Amount: 1, Currency: "USD", Date: "2026-03-02", Category: "TRAVEL",
	}}}
}

var errEnough = errors.New("one batch is enough")

// sink ends the session after each batch, as a crash would.
type sink struct{ last txn.Batch }

func (s *sink) Offsets(_ context.Context, topic string) (txn.Offsets, error) {
	if topic != s.last.Topic {
		return txn.Offsets{}, nil
	}
	return maps.Clone(s.last.Next), nil
}

func (s *sink) Apply(_ context.Context, batch txn.Batch) error {
	s.last = batch
	return errEnough
}

func (s *sink) expect(t *testing.T, topic *stream.Topic, want []txn.Event) {
	t.Helper()
	if err := topic.Consume(t.Context(), s); !errors.Is(err, errEnough) || !reflect.DeepEqual(s.last.Events, want) {
		t.Fatalf("read %+v, %v; want %+v", s.last.Events, err, want)
	}
}

func TestReadingResumesAndSetsBadRecordsAside(t *testing.T) {
	t.Parallel()
	topic, brokers := open(t, stream.Config{})
	var s sink
	must(t, topic.Publish(t.Context(), event("first")))
	s.expect(t, topic, event("first"))

	client, err := kgo.NewClient(kgo.SeedBrokers(brokers...))
	must(t, err)
	defer client.Close()
	must(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: "events", Value: []byte("hello")}).FirstErr())
	must(t, topic.Publish(t.Context(), event("second")))
	s.expect(t, topic, event("second"))
	if len(s.last.Rejected) != 1 || string(s.last.Rejected[0].Record) != "hello" {
		t.Errorf("set aside %q", s.last.Rejected)
	}
}

func TestATopicMadeAnewIsReadFromItsStart(t *testing.T) {
	t.Parallel()
	topic, brokers := open(t, stream.Config{})
	var s sink
	must(t, topic.Publish(t.Context(), event("old")))
	s.expect(t, topic, event("old"))

	client, err := kgo.NewClient(kgo.SeedBrokers(brokers...))
	must(t, err)
	defer client.Close()
	_, err = kadm.NewClient(client).DeleteTopic(t.Context(), "events")
	must(t, err)
	for tries := 1; topic.Publish(t.Context(), event("new")) != nil; tries++ {
		if tries == 4 {
			t.Fatal("the publisher does not recover")
		}
	}
	s.expect(t, topic, event("new"))
}

func TestTLSAndLogin(t *testing.T) {
	t.Parallel()
	certified := httptest.NewTLSServer(http.NotFoundHandler())
	defer certified.Close()
	trusting := certified.Client().Transport.(*http.Transport).TLSClientConfig
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		topic, _ := open(t, stream.Config{TLS: trusting, SASL: mechanism + ":ingest:pass:word"},
			kfake.TLS(&tls.Config{Certificates: certified.TLS.Certificates}), kfake.EnableSASL(), kfake.Superuser(mechanism, "ingest", "pass:word"))
		must(t, topic.Publish(t.Context(), event("q")))
		new(sink).expect(t, topic, event("q"))
	}
}
