package scenarios

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// Trial is one healthy transfer or sync, followed from hop to hop.
type Trial struct {
	History history.History
	Cost    target.Cost
	Hops    []Hop
	// Err says why the target is not wired up. Until that is mended, nothing can be judged.
	Err error
}

// Hop is what was seen at one point on the way.
type Hop struct {
	Title string
	// Raw is the message as it crossed the link, with secrets masked.
	Raw    string
	Fields []HopField
	// Faults says what is wrong here, one sentence each.
	Faults []string
}

// HopField is one decoded value, and where in the message it stands.
type HopField struct{ Name, Place, Value string }

func (h *Hop) fault(format string, args ...any) {
	h.Faults = append(h.Faults, fmt.Sprintf(format, args...))
}

// Preflight plays the smallest healthy scenario on a stage that is open, so that a target that is not
// wired up gives one set-up error rather than a violation in every scenario. It also measures a start.
func (s Stage) Preflight(ctx context.Context) Trial {
	trial := s.try(ctx)
	if checks.Judge(trial.History).NeedsConfirming() { // a busy machine could be the cause
		trial = s.try(ctx)
	}
	return trial
}

func (s Stage) try(ctx context.Context) (trial Trial) {
	s.glance, s.wiretap, s.measure = true, &wiretap{}, func(c target.Cost) { trial.Cost = c }
	trial.History = s.Play(ctx, Take{Scenario: kindOf(s.Target.Info.Kind).healthy()})
	h := trial.History
	if aborted := history.All[history.Aborted](h); len(aborted) > 0 {
		trial.Err = errors.New(aborted[0].Reason)
		return trial
	}
	var wired bool
	if h.Inputs.Kind == history.KindIngest {
		trial.Hops, wired = followSync(h, s.Target, s.wiretap.topics)
	} else {
		trial.Hops, wired = followTransfer(h, s.Target, s.wiretap)
	}
	for _, hop := range trial.Hops {
		for i, fault := range hop.Faults {
			hop.Faults[i] = s.Target.Mask(fault)
		}
	}
	if skips := history.All[history.Skipped](h); len(skips) > 0 {
		trial.Err = errors.New("the target file's formats cannot carry a healthy transfer: " + skips[0].Reason)
	} else if !wired {
		trial.Err = notWired(s.Target, trial)
	}
	return trial
}

// notWired names the first hop at which something is wrong. The later ones follow from it.
func notWired(t *target.Target, trial Trial) error {
	var text strings.Builder
	fmt.Fprintf(&text, "target %q started, but does not work as its target file says, even without faults", t.Info.Name)
	for _, hop := range trial.Hops {
		for _, fault := range hop.Faults {
			fmt.Fprintf(&text, "\n  %s: %s", hop.Title, plain.Line(fault))
		}
		if len(hop.Faults) > 0 {
			break
		}
	}
	for _, output := range history.All[history.Output](trial.History) {
		fmt.Fprintf(&text, "\nthe end of its output:\n%s", target.Excerpt(output.Text))
	}
	return errors.New(text.String())
}
