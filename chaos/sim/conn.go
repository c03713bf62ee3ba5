package sim

import (
	"io"
	"net"
	"net/netip"
	"os"
	"sync"
	"syscall"
	"time"
)

// conn is one end of a connection. Its buffers have no limit, so a write never waits.
type conn struct {
	network *Network
	number  int
	addr    netip.AddrPort
	peer    *conn
	changed sync.Cond

	readDeadline, writeDeadline time.Time
	readers                     int
	expiry                      event
	touched                     bool

	unread []segment
	// drained marks a link's end. Toxiproxy reads without pause, so nothing there counts as unread.
	drained        bool
	gotFIN, gotRST bool
	// resetPending is an RST that no call has reported yet. Only one does.
	resetPending bool

	unsent []byte
	// abrupt makes a close an RST.
	abrupt, writeClosed, closed bool
	sentFIN, sentRST            bool
	// lastArrival keeps the packets to the peer in order.
	lastArrival time.Time
}

// segment is all that was written at one instant.
type segment struct {
	data    []byte
	arrived time.Time
}

func (n *Network) newConn(addr netip.AddrPort) *conn {
	n.conns++
	c := &conn{network: n, number: n.conns, addr: addr}
	c.changed.L, c.expiry.fire = &n.mu, c.changed.Broadcast
	return c
}

func (c *conn) LocalAddr() net.Addr  { return net.TCPAddrFromAddrPort(c.addr) }
func (c *conn) RemoteAddr() net.Addr { return c.peer.LocalAddr() }

func (c *conn) failed(op string, err error) error {
	if errno, ok := err.(syscall.Errno); ok { //nolint:errorlint // it is never wrapped
		err = os.NewSyscallError(op, errno)
	}
	return &net.OpError{Op: op, Net: "tcp", Source: c.LocalAddr(), Addr: c.RemoteAddr(), Err: err}
}

func (c *conn) Read(p []byte) (n int, err error) {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	if len(p) == 0 && !c.closed {
		return 0, nil
	}
	if err := c.awaitData(); err != nil {
		return 0, err
	}
	for n < len(p) && len(c.unread) > 0 {
		first := &c.unread[0]
		copied := copy(p[n:], first.data)
		if n, first.data = n+copied, first.data[copied:]; len(first.data) == 0 {
			c.unread = c.unread[1:]
		}
	}
	return n, nil
}

// ReadChunk implements chaos.ChunkReader.
func (c *conn) ReadChunk() (data []byte, arrived time.Time, err error) {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	c.drained = true
	if !c.closed && (len(c.unread) > 0 || c.gotFIN || c.gotRST) {
		// A heal frees many readers at once, and each may have more waiting for it.
		c.network.mu.Unlock()
		c.network.Turn(-c.number)
		c.network.mu.Lock()
	}
	if err := c.awaitData(); err != nil {
		return nil, time.Time{}, err
	}
	first := c.unread[0]
	c.unread = c.unread[1:]
	return first.data, first.arrived, nil
}

func (c *conn) awaitData() error {
	for {
		switch {
		case c.closed:
			return c.failed("read", net.ErrClosed)
		case passed(c.readDeadline):
			return c.failed("read", os.ErrDeadlineExceeded)
		case len(c.unread) > 0:
			return nil
		case c.resetPending:
			c.resetPending = false
			return c.failed("read", syscall.ECONNRESET)
		case c.gotFIN || c.gotRST:
			return io.EOF
		}
		c.readers++
		c.watchDeadline()
		c.changed.Wait()
		c.readers--
		c.watchDeadline()
	}
}

func passed(deadline time.Time) bool { return !deadline.IsZero() && !time.Now().Before(deadline) }

func (c *conn) watchDeadline() {
	if !c.readDeadline.IsZero() || c.expiry.place > 0 {
		c.touch()
	}
}

func (c *conn) Write(p []byte) (int, error) {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	switch {
	case c.closed:
		return 0, c.failed("write", net.ErrClosed)
	case passed(c.writeDeadline):
		return 0, c.failed("write", os.ErrDeadlineExceeded)
	case c.resetPending:
		c.resetPending = false
		return 0, c.failed("write", syscall.ECONNRESET)
	case c.gotRST || c.writeClosed:
		return 0, c.failed("write", syscall.EPIPE)
	}
	c.unsent = append(c.unsent, p...)
	c.touch()
	return len(p), nil
}

// change makes a change to a connection that is open.
func (c *conn) change(op string, change func()) error {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	if c.closed {
		return c.failed(op, net.ErrClosed)
	}
	change()
	return nil
}

func (c *conn) Close() error { return c.change("close", c.close) }

func (c *conn) close() {
	c.abrupt = c.abrupt || len(c.unread) > 0 && !c.drained
	c.closed, c.writeClosed, c.unread = true, true, nil
	c.changed.Broadcast()
	c.touch()
}

// CloseWrite sends FIN, and leaves the connection open for reading.
func (c *conn) CloseWrite() error {
	return c.change("close", func() { c.writeClosed = true; c.touch() })
}

// SetLinger with 0 makes Close send RST.
func (c *conn) SetLinger(seconds int) error {
	return c.change("set", func() { c.abrupt = seconds == 0 })
}

func (c *conn) SetDeadline(t time.Time) error {
	return c.change("set", func() { c.writeDeadline = t; c.setReadDeadline(t) })
}

func (c *conn) SetWriteDeadline(t time.Time) error {
	return c.change("set", func() { c.writeDeadline = t })
}

func (c *conn) SetReadDeadline(t time.Time) error {
	return c.change("set", func() { c.setReadDeadline(t) })
}

func (c *conn) setReadDeadline(t time.Time) {
	if c.readDeadline = t; passed(t) {
		c.changed.Broadcast()
	} else if c.readers > 0 {
		c.watchDeadline()
	}
}
