package chaos

import (
	"time"

	"github.com/Shopify/toxiproxy/v2/stream"

	"github.com/indoubt/indoubt/reports/history"
)

// Virtual is a Network in virtual time, whose connections are ChunkReaders. A link on it is a pipe
// through the same flows and toxics, without the proxy's goroutines and copies.
type Virtual interface {
	Network
	// Turn returns at an instant at which no other goroutine runs. Goroutines that can ask at the
	// same instant give different ranks, from 0, so that their order follows from the seed alone.
	Turn(rank int)
}

// ChunkReader is a connection that hands over bytes as they came, with the time at which they did.
type ChunkReader interface {
	ReadChunk() (data []byte, arrived time.Time, err error)
}

// Turn is for a goroutine that was woken along with others. In virtual time it waits until it runs
// alone, as Virtual describes. On a real network it returns at once.
func (in *Injector) Turn(rank int) {
	if in.virtual != nil {
		in.virtual.Turn(rank)
	}
}

// carrier moves the bytes of a link's connections through their flows.
type carrier interface {
	// carry starts both directions of a connection. Each reports its end to the link.
	carry(c *conn)
}

func (in *Injector) newCarrier(name history.Link) (carrier, error) {
	if in.virtual != nil {
		return pipes{}, nil
	}
	return newProxy(name)
}

// pipes is the carrier of virtual time.
type pipes struct{}

func (pipes) carry(c *conn) {
	go pipe(c.up)
	go pipe(c.down)
}

func pipe(f *flow) {
	defer f.conn.link.running.Done()
	emit := func(c *stream.StreamChunk) { _, _ = f.Write(c.Data) } // a flow's Write never fails
	for {
		data, arrived, err := f.source.(ChunkReader).ReadChunk()
		if err != nil || !f.pass(&stream.StreamChunk{Data: data, Timestamp: arrived}, emit) {
			_ = f.Close() // a connection that is gone needs no FIN
			return
		}
	}
}
