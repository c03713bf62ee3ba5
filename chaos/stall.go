package chaos

import (
	"github.com/Shopify/toxiproxy/v2/stream"
	"github.com/Shopify/toxiproxy/v2/toxics"
)

// stallToxic passes some bytes and holds the rest until it is interrupted. Toxiproxy's timeout
// toxic drops what it stops, and a held request that arrives late is the point of a stall.
type stallToxic struct {
	bytes int // still to pass
}

// Pipe implements toxics.Toxic.
func (t *stallToxic) Pipe(stub *toxics.ToxicStub) {
	for chunk := range stub.Input {
		n := min(t.bytes, len(chunk.Data))
		t.bytes -= n
		if n > 0 {
			stub.Output <- &stream.StreamChunk{Data: chunk.Data[:n], Timestamp: chunk.Timestamp}
		}
		if n < len(chunk.Data) {
			<-stub.Interrupt
			stub.Output <- &stream.StreamChunk{Data: chunk.Data[n:], Timestamp: chunk.Timestamp}
			return
		}
	}
	stub.Close()
}
