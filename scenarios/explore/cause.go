package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

// cause is a check, and the kinds of step that led to its violation. A reset and a close are one
// kind: a relay that resends after both has one fault, not two.
type cause struct {
	check checks.Name
	kinds []string // sorted
}

func causeOf(check checks.Name, s scenarios.Scenario) cause {
	c := cause{check: check}
	for _, step := range s.Steps {
		if step.Fault != nil {
			c.kinds = append(c.kinds, kindOfFault(*step.Fault))
		} else if step.Restart != nil || step.Kill != nil {
			c.kinds = append(c.kinds, "kill")
		}
		c.kinds = slices.Concat(c.kinds, relayKinds(step), ingestKinds(step))
	}
	slices.Sort(c.kinds)
	c.kinds = slices.Compact(c.kinds)
	return c
}

func kindOfFault(f scenarios.Fault) string {
	what := strings.TrimSpace(fmt.Sprintf("%s %s", f.Link, f.Of))
	side := f.At
	switch f.At {
	case chaos.AtReceived, chaos.AtCommitted:
		side = chaos.AtReply
	case chaos.AtConnecting:
		side = chaos.AtRequest
	}
	switch f.Do {
	case history.ActionKill:
		return "kill"
	case history.ActionRefuse, history.ActionBlackhole:
		return fmt.Sprintf("%s down", f.Link)
	case history.ActionReset, history.ActionClose, history.ActionCut, history.ActionJunk:
		return fmt.Sprintf("%s %s lost", what, side)
	case history.ActionLatency, history.ActionStall, history.ActionSlow:
		return fmt.Sprintf("%s %s late", what, side)
	case history.ActionStatus:
		return fmt.Sprintf("%s %dxx", what, f.Status/100)
	}
	return fmt.Sprintf("%s %s in pieces", what, side)
}

func (c cause) String() string {
	return strings.Join(append([]string{string(c.check)}, c.kinds...), ", ")
}

// explains reports whether another failure has all that this cause needs.
func (c cause) explains(other cause) bool {
	return c.check == other.check && !slices.ContainsFunc(c.kinds, func(kind string) bool { return !slices.Contains(other.kinds, kind) })
}

// suspect is the smallest failing schedule of one cause.
type suspect struct {
	cause    cause
	scenario scenarios.Scenario
	history  history.History
	clock    bool
	ordinal  int
	count    int // failing schedules of this cause
}

func newSuspect(s scenarios.Scenario, h history.History, j checks.Judgement, ordinal int) *suspect {
	// The checks are listed gravest first, and a sure violation comes before one that rests on the clock.
	order := checks.Of(h.Inputs.Kind)
	rank := func(v checks.Violation) int {
		i := slices.IndexFunc(order, func(c checks.Check) bool { return c.Name == v.Check })
		if v.Clock {
			i += len(order)
		}
		return i
	}
	gravest := slices.MinFunc(j.Violations, func(a, b checks.Violation) int { return cmp.Compare(rank(a), rank(b)) })
	return &suspect{cause: causeOf(gravest.Check, s), scenario: s, history: h, clock: gravest.Clock, ordinal: ordinal, count: 1}
}

// simpler orders suspects by how good a start for shrinking they are.
func simpler(a, b *suspect) int {
	sure := func(s *suspect) int {
		if s.clock {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(sure(a), sure(b)), cmp.Compare(len(a.cause.kinds), len(b.cause.kinds)),
		cmp.Compare(len(a.scenario.Steps), len(b.scenario.Steps)), cmp.Compare(a.ordinal, b.ordinal))
}

// suspect files a failure under a known cause that explains it, or else under its own.
func (s *search) suspect(found *suspect) {
	key := found.cause.String()
	known := s.suspects[key]
	if known != nil && simpler(found, known) < 0 {
		found.count += known.count
		s.suspects[key] = found
		return
	}
	for _, other := range s.suspects {
		// A cause that may be noise cannot stand for another.
		if known == nil && !other.clock && other.cause.explains(found.cause) {
			known = other
		}
	}
	if known == nil {
		s.suspects[key] = found
	} else {
		known.count++
	}
}
