package chaos

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/stream"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"
	"github.com/rs/zerolog/log"

	"github.com/indoubt/indoubt/reports/history"
)

const aimedType = "indoubt_aimed"

func init() {
	toxics.Register(aimedType, new(aimed))
	// The bandwidth toxic logs through this global, which would write to standard error.
	log.Logger = zerolog.Nop()
}

// proxy is a Toxiproxy with one toxic in each direction, which stays for life. Removing a toxic
// from a live proxy can deadlock and updating one races with traffic; and either would take every
// connection, where a fault is aimed at one message.
type proxy struct {
	server  *toxiproxy.ApiServer
	toxiprx *toxiproxy.Proxy

	mu    sync.Mutex
	aimed [stream.NumDirections]*aimed
}

func newProxy(name history.Link) (*proxy, error) {
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	p := &proxy{server: server, toxiprx: toxiproxy.NewProxy(server, string(name), "", "")}
	for _, direction := range []stream.Direction{stream.Upstream, stream.Downstream} {
		added, err := p.toxiprx.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type":%q,"stream":%q}`, aimedType, direction)))
		if err != nil {
			return nil, fmt.Errorf("add a toxic to the %s link: %w", name, err)
		}
		p.aimed[direction] = added.Toxic.(*aimed)
	}
	return p, nil
}

// carry starts both directions of a connection.
func (p *proxy) carry(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range []*flow{c.up, c.down} {
		p.aimed[f.direction].starting = f
		p.toxiprx.Toxics.StartLink(p.server, strconv.Itoa(c.number)+f.direction.String(), f.source, f, f.direction)
	}
}

// aimed is the toxic that shows each chunk to its flow, which applies the faults aimed at it.
type aimed struct {
	// starting is the flow whose link is being started. StartLink asks for it before it returns.
	starting *flow
}

// NewState implements toxics.StatefulToxic.
func (t *aimed) NewState() any { return t.starting }

// GetBufferSize lets chunks queue behind a delayed one with their own times, so that a message
// in several pieces is delayed once.
func (t *aimed) GetBufferSize() int { return 16 }

// Pipe implements toxics.Toxic. It is never interrupted, since no toxic is added or removed.
func (t *aimed) Pipe(stub *toxics.ToxicStub) {
	f := stub.State.(*flow)
	defer f.conn.link.running.Done()
	for chunk := range stub.Input {
		// After a cut the input is still drained, or Toxiproxy's reader would never end.
		if !stub.Closed() && !f.pass(chunk, func(c *stream.StreamChunk) { stub.Output <- c }) {
			stub.Close()
		}
	}
	stub.Close()
}
