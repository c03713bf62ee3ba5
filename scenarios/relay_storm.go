package scenarios

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/fixtures/channel"
	"github.com/indoubt/indoubt/reports/history"
)

func (w *relayWorld) storm(ctx context.Context, s Storm) error {
	// Channels join one by one, or the first burst of connects would test only the listen backlog.
	const stagger = 3 * time.Millisecond
	s.As = w.named(s.As, "storm")
	if err := w.armStorm(s); err != nil {
		return err
	}
	base, channels := w.made, min(max(s.Channels, 1), s.Transfers)
	w.made += s.Transfers
	traits := w.channel.Format.Traits()
	group, storming := errgroup.WithContext(ctx)
	for first := 1; first <= channels; first++ {
		group.Go(func() error {
			var line *channel.Line
			if traits.Standard || traits.HTTP { // other formats do not promise that a connection carries many
				line = new(channel.Line)
				defer line.Close()
			}
			pause(storming, time.Duration(first-1)*stagger)
			for n := first; n <= s.Transfers && storming.Err() == nil; n += channels {
				in, err := w.values.intent(base+n, Send{As: fmt.Sprintf("%s/%d", s.As, n), Amount: int64(1000 + n%9000)}, nil)
				if err != nil {
					return err
				}
				m := in.message(in.name)
				m.Line = line
				if _, err := w.channel.Pursue(ctx, m, s.Retry.policy(), in.newKey); err != nil {
					return inexpressible(err)
				}
			}
			return nil
		})
	}
	err := group.Wait()
	if s.Faults > 0 {
		w.heal(AllLinks) // or a fault that the storm never reached would take a later step
	}
	return err
}

// armStorm draws a storm's faults from the seed. Each ends one message at once, so that the storm
// takes no longer than its transfers do. Only the first has to fire: earlier faults can leave a
// later one's point with fewer passings than it waits for.
func (w *relayWorld) armStorm(s Storm) error {
	const core, channel = history.LinkCore, history.LinkChannel
	menu := []Fault{
		{Link: core, At: chaos.AtCommitted, Do: history.ActionReset},
		{Link: core, At: chaos.AtCommitted, Do: history.ActionClose},
		{Link: core, At: chaos.AtReceived, Do: history.ActionReset},
		{Link: core, At: chaos.AtRequest, Do: history.ActionClose},
		{Link: core, At: chaos.AtReply, Do: history.ActionCut, Bytes: -5},
		{Link: core, At: chaos.AtRequest, Do: history.ActionLatency, For: "read/20"},
		{Link: channel, At: chaos.AtRequest, Do: history.ActionReset},
		{Link: channel, At: chaos.AtReply, Do: history.ActionReset},
	}
	if w.Target.Relay.Core.Traits().HTTP {
		menu = append(menu, Fault{Link: core, At: chaos.AtCommitted, Do: history.ActionStatus, Status: http.StatusBadGateway})
	}
	for i := range s.Faults {
		fault := menu[0]
		if i > 0 {
			fault = menu[w.random.IntN(len(menu))]
			fault.Nth, fault.Optional = 1+w.random.IntN(s.Transfers), true
		}
		if err := w.arm(w, fault); err != nil {
			return err
		}
	}
	return nil
}
