package scenarios

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
)

// Preflight plays the smallest healthy scenario, so that a target that is not wired up gives one
// set-up error rather than a violation in every scenario. It also measures what a start costs.
func (s Stage) Preflight(ctx context.Context) (h history.History, cost target.Cost, err error) {
	s.glance, s.measure = true, func(c target.Cost) { cost = c }
	h = s.Play(ctx, Take{Scenario: kindOf(s.Target.Info.Kind).healthy()})
	if aborted := history.All[history.Aborted](h); len(aborted) > 0 {
		return h, cost, errors.New(aborted[0].Reason)
	}
	if skips := history.All[history.Skipped](h); len(skips) > 0 {
		return h, cost, errors.New("the target file leaves no way to send a healthy transfer: " + skips[0].Reason)
	}
	if h.Inputs.Kind == history.KindRelay && len(history.All[history.Posted](h)) == 0 {
		return h, cost, withOutput(h, "the target started, but a healthy transfer was not posted by core banking")
	}
	return h, cost, nil
}

func withOutput(h history.History, cause string) error {
	for _, output := range history.All[history.Output](h) {
		cause += fmt.Sprintf("\nthe end of its output:\n%s", strings.TrimRight(output.Text, "\n"))
	}
	return errors.New(cause)
}
