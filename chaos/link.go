package chaos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"
	"syscall"

	"github.com/indoubt/indoubt/reports/history"
)

// Link is a Toxiproxy between a client and a server.
type Link struct {
	name     history.Link
	injector *Injector
	port     Port
	carrier  carrier
	upstream func() string
	newTap   func() Tap
	cancel   context.CancelFunc
	running  sync.WaitGroup

	// gate is held while the port shuts or opens, and while a connection joins.
	gate   sync.Mutex
	isShut bool

	mu     sync.Mutex
	conns  map[string]*conn // by the address that the server sees
	opened int
	healed chan struct{}
	closed bool
}

// Open starts a link. upstream gives the server's address for each new connection, since some
// servers start after their link. newTap makes the reader of one connection's traffic.
func (in *Injector) Open(name history.Link, upstream func() string, newTap func() Tap) (*Link, error) {
	carrier, err := in.newCarrier(name)
	if err != nil {
		return nil, err
	}
	port, err := in.network.Port()
	if err != nil {
		return nil, fmt.Errorf("open the %s link: %w", name, err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	l := &Link{name: name, injector: in, port: port, carrier: carrier, upstream: upstream, newTap: newTap,
		cancel: cancel, conns: map[string]*conn{}, healed: make(chan struct{})}
	in.mu.Lock()
	in.links = append(in.links, l)
	in.mu.Unlock()
	l.running.Go(func() { l.accept(ctx) })
	return l, nil
}

// Addr is the address that the client dials.
func (l *Link) Addr() string { return l.port.Addr().String() }

// Opened is the number of connections that the client has made.
func (l *Link) Opened() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.opened
}

// Healed returns a channel that closes when the link is next healed.
func (l *Link) Healed() <-chan struct{} { return l.nextHeal() }

func (l *Link) nextHeal() chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.healed
}

func (l *Link) accept(ctx context.Context) {
	for {
		client, err := l.port.Accept()
		if err != nil {
			if ctx.Err() == nil {
				l.injector.abort(err)
			}
			return
		}
		l.mu.Lock()
		l.opened++
		number := l.opened
		l.mu.Unlock()
		l.injector.recorder.Record(history.Opened{Link: l.name, Conn: number})
		l.running.Go(func() { l.connect(ctx, client, number) })
	}
}

func (l *Link) connect(ctx context.Context, client net.Conn, number int) {
	server, err := l.injector.network.Dial(ctx, l.upstream())
	if err != nil {
		if errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.EADDRNOTAVAIL) {
			l.injector.abort(err)
		}
		client.Close()
		return
	}
	c := newConn(l, number, client, server)
	if !l.join(c) {
		c.end(false)
		return
	}
	l.injector.reach(Point{Link: l.name, At: AtConnecting}, c.up)
	l.running.Add(2) // each flow reports its end
	l.carrier.carry(c)
}

// join adds a connection, unless the link has closed or its port has shut since it was accepted.
func (l *Link) join(c *conn) bool {
	l.gate.Lock()
	defer l.gate.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || l.isShut {
		return false
	}
	l.conns[c.peer] = c
	return true
}

func (l *Link) connOf(peer string) *conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.conns[peer]
}

func (l *Link) forget(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conns[c.peer] == c {
		delete(l.conns, c.peer)
	}
}

func (l *Link) openConns() []*conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.SortedFunc(maps.Values(l.conns), func(a, b *conn) int { return cmp.Compare(a.number, b.number) })
}

// shut stops new connections as a server that goes away does: it also ends the idle ones, and the
// others after their reply. Otherwise a client with a pool would never meet the fault. After
// healed has closed, it does nothing and has no evidence.
func (l *Link) shut(action history.Action, healed <-chan struct{}) (evidence string, err error) {
	l.gate.Lock()
	defer l.gate.Unlock()
	if isClosed(healed) {
		return "", nil
	}
	l.isShut = true
	if action == history.ActionRefuse {
		evidence, err = "a test connect was refused", l.port.Refuse()
	} else {
		evidence, err = "a test connect hung until its timeout", l.port.Blackhole()
	}
	if l.injector.virtual != nil {
		evidence = "shut the simulated port"
	}
	for _, c := range l.openConns() {
		c.drain()
	}
	return evidence, err
}

func (l *Link) heal() error {
	l.gate.Lock()
	defer l.gate.Unlock()
	l.isShut = false
	err := l.port.Open()
	for _, c := range l.openConns() {
		c.resume()
	}
	l.release()
	return err
}

// release ends every delay and stall that is under way.
func (l *Link) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !isClosed(l.healed) {
		close(l.healed)
	}
	if !l.closed { // a closed link stays healed, so that a fault that is firing now holds nothing
		l.healed = make(chan struct{})
	}
}

func (l *Link) close() {
	l.cancel()
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	l.port.Close()
	for _, c := range l.openConns() {
		c.end(false)
	}
	l.release()
	l.running.Wait()
}
