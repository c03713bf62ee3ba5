// Package scenarios has the scenario type and its runner. The catalogue, a user's file, an explored
// schedule and an imported incident are all a Scenario, and each runs in a world of its own.
package scenarios

import (
	"cmp"
	"slices"

	"github.com/indoubt/indoubt/reports/history"
)

// Scenario is steps, faults and expectations, as a scenario file has them.
type Scenario struct {
	Name  string `yaml:"name"`
	About string `yaml:"about,omitempty"`
	// Kind is the kind of system that it is for. Empty means a relay.
	Kind   history.Kind `yaml:"kind,omitempty"`
	Labels []string     `yaml:"labels,omitempty,flow"`
	// Needs are features that the target must claim, beyond those that the steps imply.
	Needs  []history.Feature `yaml:"needs,omitempty,flow"`
	Steps  []Step            `yaml:"steps"`
	Expect map[string]Expect `yaml:"expect,omitempty"`

	// File is where it was read, as the user named it. It is empty for the catalogue.
	File string `yaml:"-"`
}

// Step is one thing to do. Exactly one field is set.
type Step struct {
	Fault *Fault `yaml:"fault,omitempty,flow"`
	// Heal names a link, or AllLinks.
	Heal    history.Link `yaml:"heal,omitempty"`
	Wait    Span         `yaml:"wait,omitempty"`
	Await   *Await       `yaml:"await,omitempty,flow"`
	Kill    *Worker      `yaml:"kill,omitempty,flow"`
	Restart *Worker      `yaml:"restart,omitempty,flow"`

	RelayStep  `yaml:",inline"`
	IngestStep `yaml:",inline"`
}

// AllLinks, as Step.Heal, heals every link.
const AllLinks history.Link = "all"

// SystemKind returns the kind of system that the scenario is for.
func (s Scenario) SystemKind() history.Kind { return cmp.Or(s.Kind, history.KindRelay) }

// Features returns every feature that the scenario needs of a target.
func (s Scenario) Features() []history.Feature {
	features := slices.Clone(s.Needs)
	for _, step := range s.Steps {
		if step.Kill != nil || step.Restart != nil || step.Fault != nil && step.Fault.Do == history.ActionKill {
			features = append(features, history.FeatureRestart)
		}
		features = append(features, kindOf(s.SystemKind()).features(step)...)
	}
	slices.Sort(features)
	return slices.Compact(features)
}
