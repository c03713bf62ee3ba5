package relay

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/indoubt/indoubt/relay/wire"
)

// Caller makes one call to a target, and never repeats it.
type Caller interface {
	// Call returns by ctx's deadline. After any error but ErrNotSent, ErrBusy and
	// wire.ErrInexpressible, the target may have the request.
	Call(ctx context.Context, req wire.Request) (wire.Reply, error)
}

// CallerFunc is a function that is a Caller.
type CallerFunc func(ctx context.Context, req wire.Request) (wire.Reply, error)

// Call implements Caller.
func (f CallerFunc) Call(ctx context.Context, req wire.Request) (wire.Reply, error) {
	return f(ctx, req)
}

// The errors of a call that never had a connection.
var (
	ErrNotSent = errors.New("no connection to the target")
	ErrBusy    = errors.New("the target's concurrency limit is full")
)

// DialFunc opens a connection, as net.Dialer.DialContext does.
type DialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// keepIdle is how long a connection to a target may wait for its next call.
const keepIdle = 30 * time.Second

// pool is the Caller for one target. HTTP libraries resend by themselves and cannot always say
// whether anything left, so the hub keeps its own connections.
type pool struct {
	name     string
	target   Target
	timeouts Timeouts
	dial     DialFunc
	log      *slog.Logger
	// slots is the bulkhead: it holds a token for each call in progress.
	slots   chan struct{}
	readers sync.WaitGroup

	mu sync.Mutex
	// idle has the connection used last at its end.
	idle []*poolConn
}

// poolConn has a goroutine that reads it for all its life, so an end that comes between calls is
// seen at once, and not by the next transfer.
type poolConn struct {
	// socket is what stream runs over. Closing it never waits, as closing TLS can.
	socket, stream net.Conn
	results        chan callResult
	idleSince      time.Time

	// The pool's mutex guards these.
	awaited  wire.Request
	awaiting bool
	ended    bool
}

type callResult struct {
	reply wire.Reply
	err   error
}

// Call implements Caller.
func (p *pool) Call(ctx context.Context, req wire.Request) (wire.Reply, error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	default:
		return wire.Reply{}, ErrBusy
	}
	message, err := p.target.Format.AppendRequest(make([]byte, 0, 512), req)
	if err != nil {
		return wire.Reply{}, fmt.Errorf("%w: %w", wire.ErrInexpressible, err)
	}
	c, err := p.obtain(ctx, req)
	if err != nil {
		return wire.Reply{}, fmt.Errorf("%w: %w", ErrNotSent, err)
	}
	p.log.LogAttrs(ctx, slog.LevelInfo, LogCalled,
		slog.String("key", req.Key), slog.String("op", string(req.Op)), slog.String("target", p.name))
	deadline := time.Now().Add(p.timeouts.Read)
	if budget, ok := ctx.Deadline(); ok && budget.Before(deadline) {
		deadline = budget
	}
	result := c.exchange(message, deadline)
	if result.err == nil && result.reply.Key != "" && result.reply.Key != req.Key {
		result = callResult{err: errors.New("the reply names another key")}
	}
	// A reply that the table does not list may not even have been the whole reply.
	if result.err != nil || result.reply.Close || result.reply.Code == "" {
		c.socket.Close()
	} else {
		p.putIdle(c)
	}
	return result.reply, result.err
}

func (c *poolConn) exchange(message []byte, deadline time.Time) callResult {
	err := c.stream.SetDeadline(deadline)
	if err == nil {
		_, err = c.stream.Write(message)
	}
	if err != nil {
		c.socket.Close()
		<-c.results
		return callResult{err: err}
	}
	return <-c.results
}

// obtain returns a connection whose reader awaits the reply to req.
func (p *pool) obtain(ctx context.Context, req wire.Request) (*poolConn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if c := p.takeIdle(req); c != nil {
		return c, nil
	}
	ctx, cancel := context.WithTimeout(ctx, p.timeouts.Connect)
	defer cancel()
	socket, err := p.dial(ctx, "tcp", p.target.Address)
	if err != nil {
		return nil, err
	}
	c := &poolConn{socket: socket, stream: socket, results: make(chan callResult, 1), awaited: req, awaiting: true}
	if p.target.TLS != nil {
		secured := tls.Client(socket, p.target.TLS)
		if err := secured.HandshakeContext(ctx); err != nil {
			socket.Close()
			return nil, err
		}
		c.stream = secured
	}
	p.readers.Go(func() { p.read(c) })
	return c, nil
}

func (p *pool) takeIdle(req wire.Request) *poolConn {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 || time.Since(p.idle[last].idleSince) >= keepIdle {
		return nil
	}
	c := p.idle[last]
	p.idle = slices.Delete(p.idle, last, last+1)
	c.awaited, c.awaiting = req, true
	return c
}

func (p *pool) putIdle(c *poolConn) {
	c.idleSince = time.Now()
	// The reader ends it a little after takeIdle has stopped handing it out.
	if c.stream.SetReadDeadline(c.idleSince.Add(keepIdle+time.Second)) != nil {
		c.socket.Close()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !c.ended {
		p.idle = append(p.idle, c)
	}
}

// read gives each call its one result. Anything that comes unasked ends the connection.
func (p *pool) read(c *poolConn) {
	defer c.socket.Close()
	in := wire.NewReader(p.target.Format, c.stream)
	for {
		_, err := in.Peek(1)
		req, asked := p.takeAwaited(c)
		if !asked {
			return
		}
		var reply wire.Reply
		if err == nil {
			reply, err = p.target.Format.ReadReply(in, req)
		}
		reply.Close = reply.Close || in.Buffered() > 0
		c.results <- callResult{reply, err}
		if err != nil || reply.Close {
			return
		}
	}
}

// takeAwaited returns the request that waits for a reply. If none does, it retires the connection.
func (p *pool) takeAwaited(c *poolConn) (wire.Request, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.awaiting {
		c.awaiting = false
		return c.awaited, true
	}
	c.ended = true
	p.idle = slices.DeleteFunc(p.idle, func(other *poolConn) bool { return other == c })
	return wire.Request{}, false
}

// close ends every connection, once no call is in progress.
func (p *pool) close() {
	p.mu.Lock()
	idle := p.idle
	p.idle = nil
	p.mu.Unlock()
	for _, c := range idle {
		c.socket.Close()
	}
	p.readers.Wait()
}
