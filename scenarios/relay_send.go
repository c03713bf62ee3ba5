package scenarios

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/indoubt/indoubt/fixtures/channel"
	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/reports/history"
)

// intent is a press of the button, as the channel remembers it.
type intent struct {
	name     string
	transfer wire.Transfer
	compared history.Transfer // what both formats carry of it
	makeKey  func(n int) string

	mu   sync.Mutex
	key  string
	keys int
}

func (in *intent) newKey() string {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.keys++
	in.key = in.makeKey(in.keys)
	return in.key
}

func (in *intent) lastKey() string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.key
}

func (in *intent) message(name string) channel.Message {
	return channel.Message{Name: name, Intent: in.name, Request: wire.Request{Op: wire.OpTransfer, Key: in.lastKey(), Transfer: in.transfer}}
}

// newIntent makes a step's intent. try counts the intents that the step has made before.
func (w *relayWorld) newIntent(s Send, try int) (*intent, error) {
	w.made++
	in, err := w.values.intent(w.made, s, w.intents[s.Like])
	if err != nil {
		return nil, err
	}
	if try > 0 {
		in.name = fmt.Sprintf("%s #%d", s.As, try+1)
	}
	if other := w.intents[s.KeyOf]; other != nil {
		in.key = changeKey(other.lastKey(), s.KeyChange)
		// The same key with the same details is a resend: no relay could tell two such intents apart.
		for _, twin := range w.intents {
			if in.key == twin.lastKey() && in.compared == twin.compared {
				return nil, skipped(fmt.Sprintf("%q differs from an earlier intent in no field that the target's formats carry", s.As))
			}
		}
	}
	if s.Account != "" {
		w.bank.SetStanding(in.transfer.From, s.Account)
	}
	w.intents[s.As] = in
	return in, nil
}

// named returns a step's name, or makes one up.
func (w *relayWorld) named(name, what string) string {
	if name != "" {
		return name
	}
	w.unnamed++
	return fmt.Sprintf("%s #%d", what, w.unnamed)
}

func (w *relayWorld) send(ctx context.Context, s Send) error {
	s.As = w.named(s.As, "transfer")
	pooled := w.coreLink.Opened()
	for try := 0; ; try++ {
		in, err := w.newIntent(s, try)
		if err != nil {
			return err
		}
		m := in.message(s.As)
		m.Flaw, m.Slice = s.Flaw, s.Slice
		if s.SameConnection {
			m.Line = &w.line
		}
		answer, err := w.dispatch(ctx, in, m, s.Retry.policy(), s.Background)
		if w.line.HungUp {
			return skipped("the relay ends the channel's connection after a reply")
		}
		if err != nil || !s.PastPool || answer.Outcome != history.OutcomeUnknown || try >= pooled {
			return err
		}
	}
}

func (w *relayWorld) resend(ctx context.Context, r Resend) error {
	in := w.intents[r.Of]
	if r.NewKey {
		in.newKey()
	}
	_, err := w.dispatch(ctx, in, in.message(w.named(r.As, "resend")), channel.Policy{}, r.Background)
	return err
}

func (w *relayWorld) lookup(ctx context.Context, l Lookup) (err error) {
	l.As = w.named(l.As, "lookup")
	in := w.intents[l.Of]
	if in == nil {
		if in, err = w.newIntent(Send{As: l.As}, 0); err != nil {
			return err
		}
	}
	m := channel.Message{Name: l.As, Intent: in.name, Request: wire.Request{Op: wire.OpLookup, Key: in.lastKey()}}
	_, err = w.dispatch(ctx, in, m, channel.Policy{}, l.Background)
	return err
}

// dispatch sends a message and waits for its end or, in the background, only until it is on record.
func (w *relayWorld) dispatch(ctx context.Context, in *intent, m channel.Message, policy channel.Policy, background bool) (channel.Answer, error) {
	if _, err := w.channel.Format.AppendRequest(nil, m.Request); err != nil {
		return channel.Answer{}, inexpressible(err)
	}
	if !background {
		answer, err := w.channel.Pursue(ctx, m, policy, in.newKey)
		return answer, inexpressible(err)
	}
	done, from := make(chan struct{}), len(w.recorder.Events())
	w.answered[m.Name] = done
	w.background.Go(func() {
		defer close(done)
		if _, err := w.channel.Pursue(ctx, m, policy, in.newKey); err != nil {
			w.end(ctx, inexpressible(err))
		}
	})
	_, err := w.recorder.Await(ctx, from, func(e history.Event) bool {
		sent, ok := e.Fact.(history.Sent)
		_, aborted := e.Fact.(history.Aborted)
		_, skip := e.Fact.(history.Skipped)
		return ok && sent.Name == m.Name || aborted || skip
	})
	return channel.Answer{}, err
}

// inexpressible turns a format's refusal into the reason for skipping the scenario.
func inexpressible(err error) error {
	if errors.Is(err, wire.ErrInexpressible) {
		return skipped(err.Error())
	}
	return err
}
