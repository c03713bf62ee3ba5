package scenarios

import (
	"context"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/reports/history"
)

// kind is what a kind of system adds to the one grammar and the one runner.
type kind interface {
	// links names its links.
	links() []history.Link
	// features returns the features that a step implies.
	features(Step) []history.Feature
	// validate checks its own steps, its faults' points and actions, and the expectations.
	validate(Scenario) *problem
	// inputs adds its part to p.inputs, and says why the scenario does not apply, if it does not.
	inputs(p *play) (skip string)
	// open builds the fixtures and links, and starts the target through p.start. The world is closed
	// even if open fails.
	open(ctx context.Context, p *play) (world, error)
	// healthy is the smallest scenario that shows the target to be wired up.
	healthy() Scenario
}

// world is the fixtures around one scenario's target.
type world interface {
	// step performs one of the kind's own steps, or an await that the runner does not know.
	step(ctx context.Context, step Step) error
	// aim completes a fault: its defaults, and the Act of an action that a fixture performs.
	aim(from Fault, fault *chaos.Fault) error
	// finish takes the scenario from its last step to quiet: it calls p.recover, then probes and watches.
	finish(ctx context.Context) error
	// close ends the fixtures, once the target and the links are gone.
	close()
}

func kindOf(k history.Kind) kind {
	if k == history.KindIngest {
		return ingestKind{}
	}
	return relayKind{}
}

// skipped, as a step's error, says that the scenario does not apply to the target.
type skipped string

func (s skipped) Error() string { return string(s) }
