package scenarios

import (
	"maps"
	"net/http"
	"slices"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/fixtures/channel"
	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/reports/history"
)

type relayKind struct{}

func (relayKind) links() []history.Link { return []history.Link{history.LinkChannel, history.LinkCore} }

func (relayKind) features(step Step) []history.Feature {
	var retry *Retry
	if step.Send != nil {
		retry = step.Send.Retry
	} else if step.Storm != nil {
		retry = step.Storm.Retry
	}
	if step.Lookup != nil || retry.policy().Way == channel.LookupFirst {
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
		p.inputs.Relay.Expect = append(p.inputs.Relay.Expect, history.Expectation{
			Name: name, Outcome: e.Outcome, Code: e.Code, Calls: e.Calls, Postings: e.Postings, Before: e.Before})
	}
	for _, step := range p.scenario.Steps {
		f := step.Fault
		switch {
		case step.Send != nil && step.Send.Flaw != "" && !channelTraits.Standard:
			return "spoiled messages exist only for the standard channel format"
		case f != nil && f.Status == http.StatusInternalServerError && f.At == chaos.AtCommitted && !relay.CommitsBefore500:
			return "the target's core never sends 500 after posting"
		}
	}
	return ""
}
