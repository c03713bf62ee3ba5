package sim

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"runtime"
	"syscall"
	"time"
)

// Linux sends an unanswered SYN again after a second, doubles the wait each time, and gives up
// after the wait that follows the sixth.
const (
	firstRetransmit = time.Second
	retransmits     = 6
)

// dial is a connect under way.
type dial struct {
	network *Network
	to      netip.AddrPort
	// callers tells apart two dials of one instant, such as those of a relay's jobs at its start.
	callers [16]uintptr
	dropped int
	done    chan struct{}

	conn      *conn
	err       error
	abandoned bool
}

// Dial implements chaos.Network. An address that nothing listens on refuses.
func (n *Network) Dial(ctx context.Context, addr string) (net.Conn, error) {
	to, err := netip.ParseAddrPort(addr)
	if err != nil {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: &net.AddrError{Err: "not an address of the simulated network", Addr: addr}}
	}
	d := &dial{network: n, to: to, done: make(chan struct{})}
	runtime.Callers(2, d.callers[:])
	if ctx.Err() == nil {
		n.mu.Lock()
		n.dials = append(n.dials, d)
		n.mu.Unlock()
		n.ring()
	}
	select {
	case <-d.done:
		err = d.err
	case <-ctx.Done():
		err = d.abandon(ctx.Err())
	}
	if err != nil {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Addr: net.TCPAddrFromAddrPort(to), Err: err}
	}
	return d.conn, nil
}

func (d *dial) abandon(cause error) error {
	d.network.mu.Lock()
	defer d.network.mu.Unlock()
	if d.abandoned = true; d.conn != nil {
		d.conn.close()
	}
	if errors.Is(cause, context.DeadlineExceeded) {
		return dialTimeout{}
	}
	return cause
}

// arrive is a SYN that reaches its address.
func (d *dial) arrive() {
	n := d.network
	l := n.listeners[d.to]
	switch {
	case d.abandoned:
	case l == nil || l.stance == refusing:
		d.end(n.trip(), os.NewSyscallError("connect", syscall.ECONNREFUSED))
	case l.stance == dropping && d.dropped == retransmits:
		d.end(firstRetransmit<<d.dropped, os.NewSyscallError("connect", syscall.ETIMEDOUT))
	case l.stance == dropping:
		n.after(firstRetransmit<<d.dropped, d.arrive)
		d.dropped++
	default:
		client, server := n.newConn(n.freeAddr()), n.newConn(d.to)
		client.peer, server.peer, d.conn = server, client, client
		l.backlog = append(l.backlog, server)
		l.changed.Signal()
		d.end(n.trip(), nil)
	}
}

func (d *dial) end(after time.Duration, err error) {
	d.err = err
	d.network.after(after, func() { close(d.done) })
}

// dialTimeout stands for the net package's own error, which it does not export.
type dialTimeout struct{}

func (dialTimeout) Error() string     { return "i/o timeout" }
func (dialTimeout) Timeout() bool     { return true }
func (dialTimeout) Temporary() bool   { return true }
func (dialTimeout) Is(err error) bool { return err == context.DeadlineExceeded }
