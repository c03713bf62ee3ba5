package scenarios

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/fixtures/channel"
	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/reports/history"
)

// relayWorld is channel ~ link ~ relay ~ link ~ core banking.
type relayWorld struct {
	*play
	values   values
	bank     *corebank.Bank
	coreLink *chaos.Link
	channel  *channel.Channel
	line     channel.Line

	intents map[string]*intent
	made    int // intents so far, which numbers their keys and accounts
	unnamed int
	// answered closes when a named step has ended.
	answered   map[string]chan struct{}
	background sync.WaitGroup
	stopBank   func()
}

func (relayKind) open(ctx context.Context, p *play) (world, error) {
	relay := p.Target.Relay
	w := &relayWorld{play: p, values: valuesFor(relay, p.seed), intents: map[string]*intent{}, answered: map[string]chan struct{}{}, stopBank: func() {}}
	if err := w.openCore(); err != nil {
		return w, err
	}
	host, port, _ := net.SplitHostPort(w.coreLink.Addr())
	instance, err := p.start(ctx, target.Vars{target.CoreHost: host, target.CorePort: port, target.CoreURL: "http://" + w.coreLink.Addr()})
	if err != nil {
		return w, err
	}
	link, err := p.injector.Open(history.LinkChannel, instance.Addr, p.wiretap.on(history.LinkChannel, chaos.Exchanges(kindOfRequest(relay.Channel))))
	if err != nil {
		return w, err
	}
	w.channel = &channel.Channel{Format: relay.Channel, Recorder: p.recorder, Uncarried: w.values.uncarried, Patience: p.inputs.Timeouts.Answer,
		Dial: func(ctx context.Context) (net.Conn, error) { return p.network.Dial(ctx, link.Addr()) }}
	return w, nil
}

func (w *relayWorld) openCore() error {
	relay := w.Target.Relay
	listener, err := w.network.Listen("")
	if err != nil {
		return err
	}
	tap := w.wiretap.on(history.LinkCore, chaos.Exchanges(kindOfRequest(relay.Core)))
	if w.coreLink, err = w.injector.Open(history.LinkCore, listener.Addr().String, tap); err != nil {
		listener.Close()
		return err
	}
	w.bank = corebank.New(corebank.Config{
		Format: relay.Core, Recorder: w.recorder, Dedupes: relay.Dedupes, CommitsBefore500: relay.CommitsBefore500,
		Uncarried: w.values.uncarried, Opening: w.values.opening, IDLength: w.values.idLength, Hurry: w.coreLink.Healed, Resume: w.injector.Turn,
		Announce: func(at string, call *corebank.Call) {
			w.injector.Reach(chaos.Point{Link: history.LinkCore, At: at, Of: messageKind(call.Request.Op), Peer: call.Peer, Fixture: call})
		},
	})
	serving, cancel := context.WithCancel(context.Background())
	var served sync.WaitGroup
	served.Go(func() {
		if err := w.bank.Serve(serving, listener); err != nil {
			w.recorder.Record(history.Aborted{Reason: "the core banking fixture failed: " + err.Error()})
		}
	})
	w.stopBank = func() { cancel(); served.Wait() }
	return nil
}

// messageKind is what a fault's `of` is matched with. Relays differ in whether they ask the core by
// GET or by void, so a void is a kind of lookup.
func messageKind(op wire.Op) string {
	switch op {
	case wire.OpTransfer, wire.OpLookup:
		return string(op)
	case wire.OpVoid:
		return string(wire.OpLookup + "/" + wire.OpVoid)
	}
	return ""
}

// kindOfRequest names a request from its first bytes. Too few to tell count as a transfer.
func kindOfRequest(format wire.Format) func(head []byte) string {
	return func(head []byte) string {
		// A full buffer would mean headers that are too long, where they are only cut short.
		req, err := format.ReadRequest(bufio.NewReaderSize(bytes.NewReader(head), len(head)+1))
		if req.Op == "" && errors.Is(err, io.ErrUnexpectedEOF) {
			req.Op = wire.OpTransfer
		}
		return messageKind(req.Op)
	}
}

func (w *relayWorld) step(ctx context.Context, step Step) error {
	switch {
	case step.Send != nil:
		return w.send(ctx, *step.Send)
	case step.Resend != nil:
		return w.resend(ctx, *step.Resend)
	case step.Lookup != nil:
		return w.lookup(ctx, *step.Lookup)
	case step.Storm != nil:
		return w.storm(ctx, *step.Storm)
	case step.Await.Answer != "":
		if done := w.answered[step.Await.Answer]; done != nil {
			<-done
		}
	default:
		w.awaitCore(ctx, w.intents[step.Await.Core])
	}
	return nil
}

// awaitCore gives up in silence: a call that never came is for the expectations to report.
func (w *relayWorld) awaitCore(ctx context.Context, in *intent) {
	ctx, cancel := context.WithTimeout(ctx, w.patience())
	defer cancel()
	calls := map[int]bool{}
	_, _ = w.recorder.Await(ctx, 0, func(e history.Event) bool {
		if received, ok := e.Fact.(history.Received); ok && received.Transfer == in.compared {
			calls[received.Call] = true
		}
		replied, ok := e.Fact.(history.Replied)
		return ok && calls[replied.Call]
	})
}

func (w *relayWorld) finish(ctx context.Context) error {
	w.background.Wait()
	if w.glance {
		return nil
	}
	if err := w.recover(ctx); err != nil {
		return err
	}
	if err := w.probe(ctx); err != nil {
		return err
	}
	return w.watch(ctx)
}

// probe sends new transfers until one posts. A correct relay may first have to find out that its
// pooled connections are dead, or wait for a circuit breaker to close. Each try is judged.
func (w *relayWorld) probe(ctx context.Context) error {
	timeouts := w.inputs.Timeouts
	deadline, pooled := time.Now().Add(max(timeouts.Answer, timeouts.Watch)), w.coreLink.Opened()
	for try, rest := 0, time.Millisecond; ctx.Err() == nil; try++ {
		in, err := w.newIntent(Send{As: probeName}, try)
		if err != nil {
			return err
		}
		m := in.message(probeName)
		m.Probe = true
		answer, err := w.channel.Send(ctx, m)
		if err != nil || answer.Outcome != history.OutcomeUnknown && answer.Outcome != history.OutcomeNotSent || time.Now().After(deadline) {
			return err
		}
		if try >= pooled {
			pause(ctx, rest)
			rest = min(2*rest, timeouts.Answer/8)
		}
	}
	return nil
}

// watch waits until no transfer has reached the core for the target's watch time.
func (w *relayWorld) watch(ctx context.Context) error {
	const longest = 10 // watch times
	quiet := w.inputs.Timeouts.Watch
	deadline, from := time.Now().Add(longest*quiet), len(w.recorder.Events())
	for time.Now().Before(deadline) {
		watching, cancel := context.WithTimeout(ctx, quiet)
		var silent error
		from, silent = w.recorder.Await(watching, from, func(e history.Event) bool {
			received, ok := e.Fact.(history.Received)
			return ok && received.Op == history.OpTransfer
		})
		cancel()
		if silent != nil {
			if ctx.Err() == nil {
				w.recorder.Record(history.Watched{Quiet: quiet})
			}
			return nil
		}
	}
	return fmt.Errorf("the relay was still calling core banking %v after the last step", longest*quiet)
}

func (w *relayWorld) close() {
	w.line.Close()
	w.background.Wait()
	w.stopBank()
}
