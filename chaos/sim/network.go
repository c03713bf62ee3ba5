package sim

import (
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/indoubt/indoubt/chaos"
)

// Network is a chaos.Virtual. It behaves as TCP does on Linux, and has its errors.
type Network struct {
	bell  chan struct{}
	fired *atomic.Int64

	// mu guards the network, its listeners and its connections.
	mu        sync.Mutex
	listeners map[netip.AddrPort]*listener
	lastHost  netip.Addr
	conns     int

	// These wait for the scheduler to admit them.
	touched []*conn
	dials   []*dial
	turns   []turn

	random    *rand.Rand
	agenda    agenda
	serial    uint64
	lastFired time.Time
}

// Every address is a loopback host of its own, with the discard port. HTTP clients use no proxy for
// those, and a relay that dials one on the real network by mistake reaches nobody.
const discardPort = 9

func newNetwork(seed uint64, fired *atomic.Int64) *Network {
	return &Network{
		bell: make(chan struct{}, 1), fired: fired, listeners: map[netip.AddrPort]*listener{},
		lastHost: netip.AddrFrom4([4]byte{127, 0, 1, 0}), random: rand.New(rand.NewPCG(seed, 0)), lastFired: time.Now(),
	}
}

func (n *Network) freeAddr() netip.AddrPort {
	n.lastHost = n.lastHost.Next()
	return netip.AddrPortFrom(n.lastHost, discardPort)
}

// Listen implements chaos.Network.
func (n *Network) Listen(addr string) (net.Listener, error) { return n.listen(addr) }

// Port implements chaos.Network.
func (n *Network) Port() (chaos.Port, error) { return n.listen("") }

func (n *Network) listen(addr string) (chaos.Port, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	l := &listener{network: n}
	l.changed.L = &n.mu
	var err error
	if addr == "" {
		l.addr = n.freeAddr()
	} else if l.addr, err = netip.ParseAddrPort(addr); err == nil && n.listeners[l.addr] != nil {
		err = os.NewSyscallError("bind", syscall.EADDRINUSE)
	}
	if err != nil {
		return nil, &net.OpError{Op: "listen", Net: "tcp", Addr: l.Addr(), Err: err}
	}
	n.listeners[l.addr] = l
	return l, nil
}

// stance is how a listener meets a connect.
type stance int

const (
	accepting stance = iota
	refusing
	dropping
)

// listener is a chaos.Port. Its backlog has no limit.
type listener struct {
	network *Network
	addr    netip.AddrPort
	changed sync.Cond
	stance  stance
	backlog []*conn
	closed  bool
}

func (l *listener) Addr() net.Addr { return net.TCPAddrFromAddrPort(l.addr) }

func (l *listener) Accept() (net.Conn, error) {
	l.network.mu.Lock()
	defer l.network.mu.Unlock()
	for len(l.backlog) == 0 && !l.closed {
		l.changed.Wait()
	}
	if l.closed {
		return nil, &net.OpError{Op: "accept", Net: "tcp", Addr: l.Addr(), Err: net.ErrClosed}
	}
	c := l.backlog[0]
	l.backlog = l.backlog[1:]
	return c, nil
}

func (l *listener) Open() error      { return l.take(accepting) }
func (l *listener) Refuse() error    { return l.take(refusing) }
func (l *listener) Blackhole() error { return l.take(dropping) }

func (l *listener) take(s stance) error {
	l.network.mu.Lock()
	defer l.network.mu.Unlock()
	if l.stance = s; s != accepting {
		l.resetBacklog()
	}
	return nil
}

func (l *listener) Close() error {
	l.network.mu.Lock()
	defer l.network.mu.Unlock()
	if l.closed {
		return &net.OpError{Op: "close", Net: "tcp", Addr: l.Addr(), Err: net.ErrClosed}
	}
	l.closed = true
	delete(l.network.listeners, l.addr)
	l.resetBacklog()
	l.changed.Broadcast()
	return nil
}

func (l *listener) resetBacklog() {
	for _, c := range l.backlog {
		c.abrupt = true
		c.close()
	}
	l.backlog = nil
}
