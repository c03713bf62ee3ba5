package scenarios

import (
	"context"
	"errors"

	"github.com/indoubt/indoubt/reports/history"
)

// IngestStep has the steps of a pipeline's scenario.
type IngestStep struct{}

// IngestOptions has the run's settings for a pipeline.
type IngestOptions struct{}

type ingestKind struct{}

func (ingestKind) links() []history.Link           { return nil }
func (ingestKind) features(Step) []history.Feature { return nil }
func (ingestKind) validate(Scenario) *problem      { return nil }
func (ingestKind) inputs(*play) string             { return "" }
func (ingestKind) healthy() Scenario               { return Scenario{Name: "healthy", Kind: history.KindIngest} }
func (ingestKind) open(context.Context, *play) (world, error) {
	return nil, errors.New("this build cannot run a pipeline")
}

// Open starts what all scenarios of a run share. Its notes say what that leaves untested.
func (s *Stage) Open(context.Context) (notes []string, release func(), err error) {
	return nil, func() {}, nil
}
