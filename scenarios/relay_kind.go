package scenarios

import (
	"maps"
	"slices"

	"github.com/indoubt/indoubt/fixtures/channel"
	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/reports/history"
)

type relayKind struct{}

func (relayKind) links() []history.Link { return []history.Link{history.LinkChannel, history.LinkCore} }

func (relayKind) features(step Step) []history.Feature {
	if step.Lookup != nil || step.retry().policy().Way == channel.LookupFirst {
		return []history.Feature{history.FeatureLookup}
	}
	return nil
}

func (relayKind) healthy() Scenario {
	return Scenario{Name: "healthy", Steps: []Step{{RelayStep: RelayStep{Send: &Send{As: "healthy"}}}}}
}

func (relayKind) inputs(p *play) (skip string) {
	relay := p.Target.Relay
	channelTraits, coreTraits := relay.Channel.Traits(), relay.Core.Traits()
	p.inputs.Relay = history.RelayInputs{StandardChannel: channelTraits.Standard, StandardCore: coreTraits.Standard,
		NoNotSent: !channelTraits.NotSent, Dedupes: relay.Dedupes, Internal: corebank.InternalMarks()}
	standard := channelTraits.Standard && coreTraits.Standard && !relay.CommitsBefore500
	for _, name := range slices.Sorted(maps.Keys(p.scenario.Expect)) {
		e := p.scenario.Expect[name]
		if p.scenario.File == "" && !standard {
			e.Code = nil // the catalogue's codes are the standard table's, which this relay does not follow
		}
		if p.scenario.unsettled(name, coreTraits) && !slices.Contains(e.Outcome, history.OutcomeUnknown) {
			e.Outcome = append(slices.Clone(e.Outcome), history.OutcomeUnknown)
		}
		p.inputs.Relay.Expect = append(p.inputs.Relay.Expect, history.Expectation{
			Name: name, Outcome: e.Outcome, Code: e.Code, Calls: e.Calls, Postings: e.Postings, Before: e.Before})
	}
	for _, step := range p.scenario.Steps {
		if reason := unfit(step, channelTraits, coreTraits); reason != "" {
			return reason
		}
	}
	return ""
}

// unfit says why a step cannot be played over a target's formats, if it cannot.
func unfit(step Step, front, core wire.Traits) string {
	of := wire.OpTransfer
	if step.Fault != nil && step.Fault.Link == history.LinkCore {
		of = wire.Op(step.Fault.Of)
	}
	switch {
	case step.Send != nil && step.Send.Flaw != "" && !front.Standard:
		return "spoiled messages exist only for the standard channel format"
	case !core.Void && (of == wire.OpVoid || step.retry().policy().Way == channel.LookupFirst):
		return "the target's core has no void, so a request that never arrived stays unknown"
	case !core.Void && !core.Lookup && of == wire.OpLookup:
		return "the target's core has no lookup"
	}
	return ""
}

// unsettled reports whether "unknown" may be all that a relay can learn for a named lookup.
func (s Scenario) unsettled(name string, core wire.Traits) bool {
	if core.Void || !slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Lookup != nil && step.Lookup.As == name }) {
		return false
	}
	outcomes := s.Expect[name].Outcome
	return len(outcomes) > 0 && (!core.Lookup || slices.Contains(outcomes, history.OutcomeFailed))
}
