package gorelay_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	gorelay "github.com/indoubt/indoubt/examples/go-relay"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/catalog"
	"github.com/indoubt/indoubt/scenarios/simulate"
	"github.com/indoubt/indoubt/scenarios/specs"
)

const timeout = 30 * time.Second

// relay describes the relay to indoubt. wrap may put something between it and its transport.
func relay(t *testing.T, wrap func(http.RoundTripper) http.RoundTripper) *target.Target {
	relay := simulate.Relay("go-relay", history.Timeouts{Connect: timeout, Read: timeout}, func(setup target.Setup) target.Serve {
		// What is made here outlasts a kill, as a disk would. This relay keeps nothing.
		return func(ctx context.Context, w target.Wiring) error {
			transport := &http.Transport{DialContext: w.Dial}
			defer transport.CloseIdleConnections()
			server := &http.Server{Handler: gorelay.Relay{CoreURL: setup.Vars[target.CoreURL], Transport: wrap(transport), Timeout: timeout}}
			context.AfterFunc(ctx, func() { _ = server.Close() })
			return server.Serve(w.Listener)
		}
	})
	var err error
	relay.Relay.Channel, err = wire.Spec{Protocol: wire.HTTP, Transfer: wire.Call{Path: "/v1/transfers", Outcomes: []wire.Row{
		{Status: []int{200}, Is: wire.Posted},
		{Status: []int{422, 500}, Is: wire.Failed},
		{Status: []int{503}, Is: wire.NotSent},
		{Status: []int{504}, Is: wire.Unknown},
	}}}.Channel()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return relay
}

func asItIs(transport http.RoundTripper) http.RoundTripper { return transport }

func catalogue(t *testing.T) []scenarios.Scenario {
	all, err := catalog.Of(history.KindRelay)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return all
}

func TestCatalogue(t *testing.T) {
	const seeds = 3
	simulate.Test(t, relay(t, asItIs), seeds, catalogue(t)...)
}

// keyed adds an Idempotency-Key, which net/http takes as leave to send a POST again.
type keyed struct{ http.RoundTripper }

func (k keyed) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Idempotency-Key", req.Header.Get("X-GUID"))
	return k.RoundTripper.RoundTrip(req)
}

func TestSpecs(t *testing.T) {
	lostReply, err := scenarios.Parse("lost-reply.yaml", []byte(`
name: reply-lost-on-a-pooled-connection
steps:
  - send: warmup
  - fault: {link: core, at: committed, do: reset}
  - send: rent
`))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())

	plain := &specs.Suite{Target: relay(t, asItIs), Simulated: true}
	Describe("the relay", func() { plain.Hold(lostReply) })

	withKey := &specs.Suite{Target: relay(t, func(r http.RoundTripper) http.RoundTripper { return keyed{r} }), Simulated: true}
	withKey.Target.Info.Name = "go-relay-with-key"
	Describe("the relay with an Idempotency-Key header", func() {
		withKey.It(lostReply, func(r specs.Result) {
			Expect(r.Violations).To(ContainElement(HaveField("Check", checks.DuplicateTransfer)))
		})
	})
	specs.Run(t, "go-relay in virtual time", plain, withKey)
}

func TestASeedRepeats(t *testing.T) {
	g := NewWithT(t)
	player, err := simulate.New(scenarios.Stage{Target: relay(t, asItIs)})
	g.Expect(err).NotTo(HaveOccurred())
	for _, scenario := range catalogue(t) {
		take := scenarios.Take{Scenario: scenario, Seed: 7}
		g.Expect(player.Play(t.Context(), take).Events).To(Equal(player.Play(t.Context(), take).Events), scenario.Name)
	}
}
