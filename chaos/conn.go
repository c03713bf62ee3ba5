package chaos

import (
	"bytes"
	"net"
	"sync"

	"github.com/Shopify/toxiproxy/v2/stream"
)

// conn is one connection through a link. It knows whose turn it is to speak.
type conn struct {
	link           *Link
	number         int
	peer           string
	client, server net.Conn
	up, down       *flow
	ending         sync.Once

	mu       sync.Mutex
	tap      Tap
	asked    bool // the client spoke last
	requests int
	unsent   int // bytes from the server that the client has not been given
	draining bool
}

func newConn(link *Link, number int, client, server net.Conn) *conn {
	c := &conn{link: link, number: number, peer: server.LocalAddr().String(), client: client, server: server, tap: link.newTap()}
	c.up = &flow{conn: c, direction: stream.Upstream, source: client, dest: server}
	c.down = &flow{conn: c, direction: stream.Downstream, source: server, dest: client}
	return c
}

// see notes a chunk and returns the points that it passes. It reports false for a new request on
// a connection whose port has shut.
func (c *conn) see(f *flow, chunk []byte) (points []Sighting, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	fromClient := f == c.up
	if fromClient && !c.asked {
		if c.draining {
			return nil, false
		}
		c.requests++
		c.down.retire()
	} else if !fromClient && c.asked {
		c.up.retire()
	}
	turn := c.asked != fromClient
	c.asked = fromClient
	if !fromClient {
		c.unsent += len(chunk)
	}
	return c.tap.See(Chunk{Data: chunk, FromClient: fromClient, First: turn}), true
}

// seeInterim notes a chunk that is HTTP's "100 Continue", and reports whether it is. That is no
// reply: it asks for the request's body, so the turn stays the client's.
func (c *conn) seeInterim(f *flow, chunk []byte) bool {
	if f != c.down || !bytes.HasPrefix(chunk, []byte("HTTP/1.1 100 ")) || bytes.Index(chunk, []byte("\r\n\r\n")) != len(chunk)-4 {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.asked {
		c.unsent += len(chunk)
	}
	return c.asked
}

func (c *conn) age() Age {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.requests > 1 {
		return Reused
	}
	return Fresh
}

func (c *conn) waiting() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.asked
}

// drain ends the connection as soon as the client has the reply that it waits for.
func (c *conn) drain() { c.update(func() { c.draining = true }) }

func (c *conn) resume() { c.update(func() { c.draining = false }) }

func (c *conn) delivered(size int) { c.update(func() { c.unsent -= size }) }

func (c *conn) update(change func()) {
	c.mu.Lock()
	change()
	drained := c.draining && !c.asked && c.unsent == 0
	c.mu.Unlock()
	if drained {
		c.end(false)
	}
}

// end closes both sides, the client's by RST if asked to. Toxiproxy's reset_peer would decide
// that for every connection of a link, healthy ones included, at the time that they open.
func (c *conn) end(reset bool) {
	c.ending.Do(func() {
		if tcp, ok := c.client.(interface{ SetLinger(seconds int) error }); ok && reset {
			_ = tcp.SetLinger(0)
		}
		c.link.forget(c)
		c.client.Close()
		c.server.Close()
	})
}
