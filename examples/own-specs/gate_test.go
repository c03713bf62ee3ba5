// A suite of a user's own: part of the catalogue and one more scenario, on a relay from a target file.
package gate_test

import (
	"flag"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/fixtures/needs"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/catalog"
	"github.com/indoubt/indoubt/scenarios/specs"
)

var targetFile = flag.String("target", "../python-relay/target.yaml", "the relay's target file")

const payday = `
name: payday
steps:
  - fault: {link: core, at: committed, do: reset, nth: 2}
  - send: {as: first-salary, amount: 3200000}
  - send: {as: second-salary, amount: 4100000}
`

func TestGate(t *testing.T) {
	needs.Tool(t, "python3") // for the example's relay
	g := NewWithT(t)
	relay, err := target.Load(*targetFile)
	g.Expect(err).NotTo(HaveOccurred())
	all, err := catalog.Of(history.KindRelay)
	g.Expect(err).NotTo(HaveOccurred())
	scenario, err := scenarios.Parse("payday.yaml", []byte(payday))
	g.Expect(err).NotTo(HaveOccurred())

	suite := &specs.Suite{Target: relay}
	Describe("our relay", func() {
		suite.Hold(slices.DeleteFunc(all, func(s scenarios.Scenario) bool { return s.Name != "refused" })...)

		suite.It(scenario, func(r specs.Result) {
			Expect(r).To(specs.HaveCode("first-salary", "0000"))
			Expect(r).To(specs.HaveOutcome("second-salary", history.OutcomeUnknown))
			Expect(r).To(And(specs.HaveCalls("second-salary", 1), specs.HavePostings("second-salary", 1)))
			Expect(r).To(specs.Pass())
		})
	})
	specs.Run(t, "payments gate", suite)
}
