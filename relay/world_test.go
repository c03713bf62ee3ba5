package relay_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/relay"
	"github.com/indoubt/indoubt/relay/journal"
	"github.com/indoubt/indoubt/relay/wire"
)

// pipes is a listener in memory.
type pipes struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func newPipes() *pipes { return &pipes{conns: make(chan net.Conn), closed: make(chan struct{})} }

func (p *pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Close() error {
	p.once.Do(func() { close(p.closed) })
	return nil
}

func (*pipes) Addr() net.Addr { return &net.UnixAddr{Name: "pipe"} }

func (p *pipes) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case p.conns <- far:
		return near, nil
	case <-p.closed:
		return nil, errors.New("connection refused")
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// world is a hub and core banking in virtual time. Change its settings, then start it.
type world struct {
	t       *testing.T
	config  relay.Config
	journal journal.Journal
	dial    relay.DialFunc
	// announce is told of the core's protocol points.
	announce func(at string, call *corebank.Call)

	bank    *corebank.Bank
	refuses atomic.Bool
	front   *pipes
	log     bytes.Buffer
	stop    func()
}

// simulate runs test in virtual time. The run fails if any goroutine is left over.
func simulate(t *testing.T, test func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, journal: &journal.Memory{}, config: relay.Standard(wire.StandardChannel(), wire.StandardCore(), "core:80")}
		var back *pipes
		w.bank, back = w.newBank()
		w.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			if w.refuses.Load() {
				return nil, errors.New("connection refused")
			}
			return back.dial(ctx, network, address)
		}
		test(w)
	})
}

func (w *world) newBank() (*corebank.Bank, *pipes) {
	ln := newPipes()
	bank := corebank.New(corebank.Config{Format: wire.StandardCore(), Announce: func(at string, call *corebank.Call) {
		if w.announce != nil {
			w.announce(at, call)
		}
	}})
	w.run(func(ctx context.Context) error { return bank.Serve(ctx, ln) })
	return bank, ln
}

// run starts a server, and returns the function that stops it and waits.
func (w *world) run(serve func(context.Context) error) func() {
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := serve(ctx); err != nil {
			w.t.Error(err)
		}
	})
	stop := func() {
		cancel()
		serving.Wait()
	}
	w.t.Cleanup(stop)
	return stop
}

func (w *world) start() {
	r, err := relay.New(w.config, w.journal, w.dial, slog.New(slog.NewJSONHandler(&w.log, nil)))
	if err != nil {
		w.t.Fatal(err)
	}
	front := newPipes()
	w.front = front
	w.stop = w.run(func(ctx context.Context) error { return r.Serve(ctx, front) })
}

// onTransfer acts on each transfer that reaches a point in the core.
func (w *world) onTransfer(point string, act func(*corebank.Call)) {
	w.announce = func(at string, call *corebank.Call) {
		if at == point && call.Request.Op == wire.OpTransfer {
			act(call)
		}
	}
}

// scriptCore puts a script in the core's place. It is run once a request has been read.
func (w *world) scriptCore(script func(conn net.Conn, req wire.Request)) {
	w.dial = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		go func() {
			defer far.Close()
			if req, err := w.config.Targets[relay.CoreTarget].Format.ReadRequest(bufio.NewReader(far)); err == nil {
				script(far, req)
			}
		}()
		return near, nil
	}
}

func key(n int) string { return fmt.Sprintf("K%031d", n) }

func transfer(n int) wire.Request {
	return wire.Request{Op: wire.OpTransfer, Key: key(n), Channel: "ATM", SentAt: time.Now(), Transfer: wire.Transfer{
		From: "11022233344455", To: "99088877766655", Amount: 1<<32 + int64(n), Currency: "KRW", Memo: "월세 for March",
	}}
}

func lookup(n int) wire.Request {
	return wire.Request{Op: wire.OpLookup, Key: key(n), Channel: "ATM", SentAt: time.Now()}
}

func frame(req wire.Request) []byte {
	message, err := wire.StandardChannel().AppendRequest(nil, req)
	if err != nil {
		panic(err)
	}
	return message
}

func (w *world) connect() net.Conn {
	conn, err := w.front.dial(context.Background(), "", "")
	if err != nil {
		panic(err)
	}
	w.t.Cleanup(func() { conn.Close() })
	return conn
}

func (w *world) exchange(conn net.Conn, message []byte, req wire.Request) wire.Reply {
	w.t.Helper()
	began := time.Now()
	_, writeErr := conn.Write(message)
	reply, err := w.config.Channel.ReadReply(bufio.NewReader(conn), req)
	if err = errors.Join(writeErr, err); err != nil || time.Since(began) > w.config.Timeouts.Budget {
		w.t.Errorf("after %v: %v", time.Since(began), err)
	}
	return reply
}

func (w *world) ask(req wire.Request) wire.Reply {
	w.t.Helper()
	conn := w.connect()
	defer conn.Close()
	message, err := w.config.Channel.AppendRequest(nil, req)
	if err != nil {
		panic(err)
	}
	return w.exchange(conn, message, req)
}

func (w *world) want(req wire.Request, code wire.Code) wire.Reply {
	w.t.Helper()
	reply := w.ask(req)
	if reply.Code != code {
		w.t.Errorf("%s of %s got %s, want %s", req.Op, req.Key, reply.Code, code)
	}
	return reply
}

// wantCounts lets everything finish first.
func (w *world) wantCounts(calls, postings int) {
	w.t.Helper()
	time.Sleep(time.Minute)
	if got := w.bank.Stats().Counts; got != (corebank.Counts{Calls: calls, Postings: postings}) {
		w.t.Errorf("the core has %+v, want %d calls and %d postings", got, calls, postings)
	}
}
