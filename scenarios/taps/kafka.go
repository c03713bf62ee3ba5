package taps

import (
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/fixtures/services/kafkawire"
)

// The points of the Kafka link.
const (
	// AtPublish is a produce request, and AtPublished its acknowledgement.
	AtPublish   = "publish"
	AtPublished = "published"
	// AtFetched is a reply that brings a consumer records.
	AtFetched = "fetched"
	// AtOffsetCommit is a request that moves a group's offset past records.
	AtOffsetCommit = "offset-commit"
)

// Kafka is what one link's taps share: a consumer commits on another connection than it fetches on.
type Kafka struct {
	Marks *Marks

	mu      sync.Mutex
	fetched map[place][]mark
	grouped bool
}

// place leaves out the topic, which fetches give by id and commits by name.
type place struct {
	partition int32
	offset    int64
}

// Grouped reports whether a client has used a consumer group, and so may commit offsets later.
func (k *Kafka) Grouped() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.grouped
}

// Tap makes the tap of one connection.
func (k *Kafka) Tap() chaos.Tap { return &kafkaConn{Kafka: k, decompressor: kgo.DefaultDecompressor()} }

type kafkaConn struct {
	*Kafka
	decompressor kgo.Decompressor
	up, down     frames
	// asked are the requests whose replies are due, in order.
	asked []question
}

type question struct {
	request kmsg.Request
	marks   []mark
}

func (c *kafkaConn) See(chunk chaos.Chunk) (sightings []chaos.Sighting) {
	stream, read := &c.down, c.response
	if chunk.FromClient {
		stream, read = &c.up, c.request
	}
	stream.add(chunk.Data)
	for message := stream.next(0, 4); message != nil; message = stream.next(0, 4) {
		at, marks := read(message[4:])
		sightings = sight(sightings, at, marks)
	}
	return sightings
}

func (c *kafkaConn) request(frame []byte) (at string, marks []mark) {
	request, _, err := kafkawire.ParseRequest(frame)
	if err != nil {
		request = nil // the broker may still answer it, so it keeps its turn
	}
	switch r := request.(type) {
	case *kmsg.ProduceRequest:
		at = AtPublish
		for _, topic := range r.Topics {
			for _, partition := range topic.Partitions {
				c.eachBatch(partition.Records, func(_ int64, records []byte) { marks = c.Marks.find(marks, records) })
			}
		}
	case *kmsg.OffsetCommitRequest:
		at = AtOffsetCommit
		for _, topic := range r.Topics {
			for _, partition := range topic.Partitions {
				marks = c.before(marks, place{partition.Partition, partition.Offset})
			}
		}
	case *kmsg.TxnOffsetCommitRequest:
		at = AtOffsetCommit
		for _, topic := range r.Topics {
			for _, partition := range topic.Partitions {
				marks = c.before(marks, place{partition.Partition, partition.Offset})
			}
		}
	case *kmsg.OffsetFetchRequest:
		c.mu.Lock()
		c.grouped = true
		c.mu.Unlock()
	}
	if kafkawire.Answered(request) {
		c.asked = append(c.asked, question{request, marks})
	}
	return at, marks
}

func (c *kafkaConn) response(frame []byte) (at string, marks []mark) {
	if len(c.asked) == 0 {
		return "", nil
	}
	q := c.asked[0]
	c.asked = slices.Delete(c.asked, 0, 1)
	switch q.request.(type) {
	case *kmsg.ProduceRequest:
		if response, err := kafkawire.ParseResponse(frame, q.request); err == nil && accepted(response.(*kmsg.ProduceResponse)) {
			return AtPublished, q.marks
		}
	case *kmsg.FetchRequest:
		if response, err := kafkawire.ParseResponse(frame, q.request); err == nil {
			return AtFetched, c.delivered(response.(*kmsg.FetchResponse))
		}
	}
	return "", nil
}

func accepted(response *kmsg.ProduceResponse) bool {
	return slices.ContainsFunc(response.Topics, func(topic kmsg.ProduceResponseTopic) bool {
		return slices.ContainsFunc(topic.Partitions, func(p kmsg.ProduceResponseTopicPartition) bool { return p.ErrorCode == 0 })
	})
}

func (c *kafkaConn) delivered(response *kmsg.FetchResponse) (marks []mark) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.fetched == nil {
		c.fetched = map[place][]mark{}
	}
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			c.eachBatch(partition.RecordBatches, func(offset int64, records []byte) {
				// A batch that is read again keeps its first update, though its ids may have come up since.
				batch := place{partition.Partition, offset}
				if c.fetched[batch] == nil {
					c.fetched[batch] = c.Marks.find(nil, records)
				}
				marks = append(marks, c.fetched[batch]...)
			})
		}
	}
	return marks
}

// before adds the marks of the fetched batches that a committed offset has entered or passed.
func (k *Kafka) before(marks []mark, committed place) []mark {
	k.mu.Lock()
	defer k.mu.Unlock()
	for batch, found := range k.fetched {
		if batch.partition == committed.partition && batch.offset < committed.offset {
			marks = append(marks, found...)
		}
	}
	return marks
}

// eachBatch shows each record batch's first offset and its records, decompressed.
func (c *kafkaConn) eachBatch(data []byte, show func(offset int64, records []byte)) {
	const lengthAt, codecBits = 8, 0b111
	batches := frames{pending: data}
	for raw := batches.next(lengthAt, lengthAt+4); raw != nil; raw = batches.next(lengthAt, lengthAt+4) {
		var batch kmsg.RecordBatch
		if batch.ReadFrom(raw) != nil {
			return
		}
		if records, err := c.decompressor.Decompress(batch.Records, kgo.CompressionCodecType(batch.Attributes&codecBits)); err == nil {
			show(batch.FirstOffset, records)
		}
	}
}
