package simulate

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/fixtures/builtin"
	"github.com/indoubt/indoubt/scenarios"
)

func TestHoldTellsPassFromFailFromSkip(t *testing.T) {
	g := NewWithT(t)
	hold := func(ref, steps string) (string, error) {
		relay, err := builtin.Resolve(ref)
		g.Expect(err).NotTo(HaveOccurred())
		relay.Features = nil
		scenario, err := scenarios.Parse("s.yaml", []byte("name: s\nsteps: "+steps))
		g.Expect(err).NotTo(HaveOccurred())
		return (&Player{stage: scenarios.Stage{Target: relay}}).hold(t.Context(), scenario, 3)
	}
	const lostReply = "[{fault: {link: core, at: committed, do: reset}}, {send: rent}]"
	g.Expect(hold(builtin.DefaultRef, lostReply)).To(BeEmpty())
	g.Expect(hold(builtin.DefaultRef, "[{send: rent}, {lookup: rent}]")).To(ContainSubstring("does not claim"))
	g.Expect(hold("defect:library-resends", lostReply)).Error().To(MatchError(HavePrefix("fail with seed 1: \nduplicate-transfer:")))
	g.Expect(hold(builtin.DefaultRef, "[{send: rent}, {fault: {link: core, at: committed, do: reset}}]")).Error().
		To(MatchError(MatchRegexp("^inconclusive with seed 1: .* never fired")))
}
