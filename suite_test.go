// Package indoubt_test is the release gate: the whole catalogue as Ginkgo specs.
package indoubt_test

import (
	"flag"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/fixtures/builtin"
	"github.com/indoubt/indoubt/fixtures/services"
	"github.com/indoubt/indoubt/fixtures/services/servicetest"
	"github.com/indoubt/indoubt/scenarios/catalog"
	"github.com/indoubt/indoubt/scenarios/specs"
)

var (
	targetFlag = flag.String("target", "", "a target file, builtin:NAME or defect:NAME (default: both built-in systems)")
	outFlag    = flag.String("out", "indoubt-report-specs", "the folder for the reports, which go in a folder for each kind of target")
	seedFlag   = flag.Uint64("seed", 1, "the seed for keys and for a storm's faults")
)

func TestGate(t *testing.T) {
	refs := []string{*targetFlag}
	if *targetFlag == "" {
		refs = []string{"builtin:relay"}
		if t.Run("PostgreSQL", func(t *testing.T) { servicetest.NeedPostgres(t) }); services.HasPostgres() {
			refs = append(refs, "builtin:ingest")
		}
	}
	var suites []*specs.Suite
	g := NewWithT(t)
	for _, ref := range refs {
		target, err := builtin.Resolve(ref)
		g.Expect(err).NotTo(HaveOccurred())
		all, err := catalog.Of(target.Info.Kind)
		g.Expect(err).NotTo(HaveOccurred())
		suite := &specs.Suite{Target: target, Seed: *seedFlag, Out: filepath.Join(*outFlag, string(target.Info.Kind))}
		Describe(target.Info.Name, func() { suite.Hold(all...) })
		suites = append(suites, suite)
	}
	specs.Run(t, "indoubt release gate", suites...)
}
