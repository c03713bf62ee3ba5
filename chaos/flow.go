package chaos

import (
	"net"
	"slices"

	"github.com/Shopify/toxiproxy/v2/stream"

	"github.com/indoubt/indoubt/reports/history"
)

// flow is one direction of a connection. Toxiproxy reads source, and writes to the flow.
type flow struct {
	conn         *conn
	direction    stream.Direction
	source, dest net.Conn

	// These are guarded by conn.mu.
	effects []*effect
	endedBy history.Action
}

// apply sets a fault to act on the flow's present or next message. With now, an action that ends
// the connection does not wait for one.
func (f *flow) apply(fault firing, now bool, fired func(conn int, evidence string)) {
	if now && ends(fault.Action) {
		fired(f.conn.number, "ended the connection with "+ending(fault.Action))
		f.conn.end(fault.Action == history.ActionReset)
		return
	}
	e := &effect{fault: fault.Fault, healed: fault.healed, fired: func(evidence string) { fired(f.conn.number, evidence) }}
	f.conn.mu.Lock()
	defer f.conn.mu.Unlock()
	f.effects = append(f.effects, e)
}

// retire drops the effects of a message that is over. The caller holds conn.mu.
func (f *flow) retire() { f.effects = nil }

// pass announces a chunk's points and sends it on through the effects. It reports false once the
// connection is to end.
func (f *flow) pass(chunk *stream.StreamChunk, emit func(*stream.StreamChunk)) bool {
	link := f.conn.link
	if f.conn.seeInterim(f, chunk.Data) {
		emit(chunk)
		return true
	}
	points, ok := f.conn.see(f, chunk.Data)
	for _, p := range points {
		link.injector.reach(Point{Link: link.name, At: p.At, Of: p.Of}, f)
	}
	f.conn.mu.Lock()
	effects := slices.Clone(f.effects)
	f.conn.mu.Unlock()

	endedBy := history.ActionClose
	if ok {
		endedBy = through(effects, chunk, emit)
	}
	if endedBy == "" {
		return true
	}
	f.conn.mu.Lock()
	defer f.conn.mu.Unlock()
	f.endedBy = endedBy
	return false
}

// Write never fails: Toxiproxy would stop taking the toxic's output, and block it for good.
func (f *flow) Write(p []byte) (int, error) {
	_, err := f.dest.Write(p)
	if f == f.conn.down {
		f.conn.delivered(len(p))
		if err != nil {
			f.conn.end(false)
		}
	}
	return len(p), nil
}

// Close follows the flow's last byte. A client that only stops sending still gets its reply.
func (f *flow) Close() error {
	f.conn.mu.Lock()
	endedBy := f.endedBy
	f.conn.mu.Unlock()
	if half, ok := f.dest.(interface{ CloseWrite() error }); ok && f == f.conn.up && endedBy == "" {
		return half.CloseWrite()
	}
	f.conn.end(endedBy == history.ActionReset)
	return nil
}
