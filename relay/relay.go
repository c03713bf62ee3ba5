// Package relay is the payment hub. It takes transfers from channels, calls core banking, and
// tells "it failed" from "I don't know".
//
// It touches the world only through the listener, dial function and journal that it is given, so
// it also runs in virtual time.
package relay

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/indoubt/indoubt/relay/journal"
)

// expireEvery is how often the journal is rid of what is past its retention.
const expireEvery = time.Hour

// Relay is a hub, ready to serve. Until then, the exported parts of Server and Hub can be wrapped.
type Relay struct {
	Server *Server
	Hub    *Hub
	pools  []*pool
}

// New checks a configuration and assembles its hub.
func New(config Config, j journal.Journal, dial DialFunc, log *slog.Logger) (*Relay, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	r := &Relay{Hub: &Hub{Journal: j, Callers: map[string]Caller{}, config: config, log: log}}
	r.Server = &Server{Format: config.Channel, Handler: r.Hub, timeouts: config.Timeouts, limit: config.MaxConnections, log: log}
	for name, target := range config.Targets {
		p := &pool{name: name, target: target, timeouts: config.Timeouts, dial: dial, log: log, slots: make(chan struct{}, target.MaxCalls)}
		r.pools = append(r.pools, p)
		r.Hub.Callers[name] = p
	}
	return r, nil
}

// Serve serves channels until ctx ends, which is no error. It then closes the listener, answers
// the requests that it has read, and returns with no goroutine left. Call it once.
func (r *Relay) Serve(ctx context.Context, ln net.Listener) error {
	h := r.Hub
	h.log.Info(LogStarted, "listen", ln.Addr().String())
	if h.config.TLS != nil {
		ln = tls.NewListener(ln, h.config.TLS)
	}
	background, stop := context.WithCancel(ctx)
	var chores sync.WaitGroup
	repeat := func(every time.Duration, chore func(context.Context)) {
		chores.Go(func() {
			for again := true; again; again = pause(background, every) {
				chore(background)
			}
		})
	}
	repeat(h.config.Settle.Every, h.settleOverdue)
	repeat(expireEvery, h.expire)
	err := r.Server.serve(ctx, ln)
	stop()
	chores.Wait()
	for _, p := range r.pools {
		p.close()
	}
	h.log.Info(logStopped)
	return err
}
