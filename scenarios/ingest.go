package scenarios

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/indoubt/indoubt/fixtures/services"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
)

// IngestOptions has the run's settings for a pipeline.
type IngestOptions struct {
	// Config says which servers Stage.Open starts.
	Config services.Config
	// Services, if set, are used instead, and are left running.
	Services *services.Services
}

// Open starts what all scenarios of a run share. Its notes say what that leaves untested.
func (s *Stage) Open(ctx context.Context) (notes []string, release func(), err error) {
	release = func() {}
	if s.Target.Info.Kind != history.KindIngest {
		return nil, release, nil
	}
	if s.Ingest.Services == nil {
		if s.Ingest.Services, err = services.Start(ctx, s.Ingest.Config); err != nil {
			return nil, release, err
		}
		release = func() {
			s.Ingest.Services.Close()
			s.Ingest.Services = nil
		}
	}
	return s.Ingest.Services.Notes(), release, nil
}

type ingestKind struct{}

func (ingestKind) links() []history.Link {
	return []history.Link{history.LinkProvider, history.LinkWebhook, history.LinkPostgres, history.LinkKafka, history.LinkRedis}
}

func (ingestKind) features(step Step) []history.Feature {
	switch {
	case step.Workers > 1:
		return []history.Feature{history.FeatureWorkers}
	case step.Update != nil && step.Update.webhooks() == 0:
		return []history.Feature{history.FeaturePolling}
	case step.Sweep != nil && step.Sweep.Do == history.ActionKill:
		return []history.Feature{history.FeatureRestart}
	}
	return nil
}

func (ingestKind) healthy() Scenario {
	purchase := &Update{Add: []Purchase{{As: "healthy", Amount: "12.50", Merchant: "indoubt"}}}
	return Scenario{Name: "healthy", Kind: history.KindIngest, Steps: []Step{{IngestStep: IngestStep{Update: purchase}}}}
}

func (ingestKind) inputs(p *play) (skip string) {
	seen := p.Target.Ingest
	p.inputs.Ingest = history.IngestInputs{Budget: seen.Budget != "", Events: seen.Events != nil, Alerts: seen.Alerts != ""}
	for _, name := range slices.Sorted(maps.Keys(p.scenario.Expect)) {
		e := p.scenario.Expect[name]
		if len(e.Events) > 0 && seen.Events == nil {
			return "the scenario counts events, and the target file has no `events`"
		}
		p.inputs.Ingest.Expect = append(p.inputs.Ingest.Expect, history.RowExpectation{ID: TransactionID(name), Rows: e.Rows, Events: e.Events})
	}
	script := newScript()
	for _, step := range p.scenario.Steps {
		if step.Update != nil {
			_, _ = script.compile(*step.Update) // Validate has found any problem
		}
		for _, link := range step.linksNeeded() {
			if v, optional := optionalLinks()[link]; optional && !p.Target.Uses(v) {
				return fmt.Sprintf("the target is not told ${%s}, so it has no %s link", v, link)
			}
		}
	}
	if script.replays && !p.inputs.Claims(history.FeatureReplay) {
		return fmt.Sprintf("the target does not claim %q", history.FeatureReplay)
	}
	return ""
}

// optionalLinks are those that a correct pipeline can do without, and the variable that leads to each.
func optionalLinks() map[history.Link]target.Var {
	return map[history.Link]target.Var{history.LinkKafka: target.KafkaBrokers, history.LinkRedis: target.RedisURL}
}

// linksNeeded returns the link that a step's fault breaks, and the one that its point lies on.
func (s Step) linksNeeded() []history.Link {
	for _, f := range []*Fault{s.Fault, s.Sweep} {
		if f != nil {
			return []history.Link{f.Link, f.pointLink()}
		}
	}
	return nil
}
