package explore

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

// Trials is how often a shrunk finding is run, with seeds that count up, to see if it comes again.
const Trials = 5

// Finding is the smallest scenario that was seen to break a check in one way.
type Finding struct {
	Check    checks.Name
	Scenario scenarios.Scenario
	// Reproduced counts the Trials that broke the check again, and Schedules the failing schedules
	// that this finding explains.
	Reproduced, Schedules int

	cause     cause
	histories []history.History
	file      reports.Finding
}

// explain turns suspects into findings, the simplest first. Each wave shrinks several side by side,
// and its findings explain away the larger suspects that have the same steps in them.
func (s *search) explain(ctx context.Context) {
	const mostFindings, mostWaves, waveSize = 12, 4, 6
	for wave := 0; wave < mostWaves && len(s.suspects) > 0 && len(s.findings) < mostFindings && ctx.Err() == nil; wave++ {
		chosen := s.choose(waveSize)
		shrunk := make([]*scenarios.Scenario, len(chosen))
		var shrinking sync.WaitGroup
		for i, suspect := range chosen {
			shrinking.Go(func() { shrunk[i] = s.shrink(ctx, suspect) })
		}
		shrinking.Wait()
		s.establish(ctx, chosen, shrunk)
		for key, suspect := range s.suspects {
			if finding := s.findingFor(suspect.cause); finding != nil {
				finding.Schedules += suspect.count
				delete(s.suspects, key)
			}
		}
		if s.options.First && len(s.findings) > 0 {
			break
		}
	}
	for i := range s.findings {
		s.findings[i].write()
	}
}

// choose takes the simplest suspects, none of which another of them explains.
func (s *search) choose(most int) (chosen []*suspect) {
	if s.options.First {
		most = 1
	}
	for _, candidate := range slices.SortedFunc(maps.Values(s.suspects), simpler) {
		if len(chosen) < most && !slices.ContainsFunc(chosen, func(c *suspect) bool { return c.cause.explains(candidate.cause) }) {
			chosen = append(chosen, candidate)
			delete(s.suspects, candidate.cause.String())
		}
	}
	return chosen
}

func (s *search) findingFor(c cause) *Finding {
	if i := slices.IndexFunc(s.findings, func(f Finding) bool { return f.cause.explains(c) }); i >= 0 {
		return &s.findings[i]
	}
	return nil
}

// establish names the shrunk scenarios, tries each several times, and keeps those that stand.
func (s *search) establish(ctx context.Context, suspects []*suspect, shrunk []*scenarios.Scenario) {
	first := len(s.findings)
	var sources []*suspect
	for i, suspect := range suspects {
		if shrunk[i] == nil {
			s.noise++
			continue
		}
		c := causeOf(suspect.cause.check, *shrunk[i])
		if known := s.findingFor(c); known != nil {
			known.Schedules += suspect.count
			continue
		}
		s.findings = append(s.findings, Finding{Check: c.check, Scenario: s.dress(*shrunk[i], c), Schedules: suspect.count, cause: c})
		sources = append(sources, suspect)
	}
	var trying sync.WaitGroup
	for i, source := range sources {
		trying.Go(func() { s.reproduce(ctx, &s.findings[first+i], source) })
	}
	trying.Wait()
	for i := first; i < len(s.findings); i++ {
		s.confirm(ctx, &s.findings[i])
	}
	s.findings = slices.DeleteFunc(s.findings, func(f Finding) bool { return len(f.histories) == 0 })
}

// dress makes a schedule fit to be kept as a regression test.
func (s *search) dress(scenario scenarios.Scenario, c cause) scenarios.Scenario {
	base := strings.NewReplacer(", ", "-", " ", "-", "_", "-").Replace(c.String())
	base = strings.TrimRight(base[:min(len(base), 100)], "-")
	scenario.Name = base
	for n := 2; slices.ContainsFunc(s.findings, func(f Finding) bool { return f.Scenario.Name == scenario.Name }); n++ {
		scenario.Name = fmt.Sprintf("%s-%d", base, n)
	}
	scenario.About = fmt.Sprintf("A search found %s with no fault at all.", c.check)
	if len(c.kinds) > 0 {
		scenario.About = fmt.Sprintf("A search found %s after: %s.", c.check, strings.Join(c.kinds, "; "))
	}
	scenario.File = scenario.Name + ".yaml"
	if s.options.Place != nil {
		scenario.File = s.options.Place(scenario.File)
	}
	return scenario
}

func (s *search) reproduce(ctx context.Context, f *Finding, source *suspect) {
	failures := s.failures(ctx, f.Scenario, source, Trials)
	f.Reproduced, f.histories = len(failures), failures[:min(len(failures), 1)]
	if f.Reproduced == 0 && !source.clock {
		// A second posting or a false answer needs no second run: the schedule stands as it was seen.
		f.Scenario.Steps, f.Scenario.Expect = source.scenario.Steps, source.scenario.Expect
		seen := source.history
		seen.Inputs.Scenario, seen.Inputs.About, seen.Inputs.File = f.Scenario.Name, f.Scenario.About, f.Scenario.File
		f.histories = []history.History{seen}
	}
	if len(f.histories) > 0 {
		f.Scenario = requireFirstFired(f.Scenario, f.histories[0])
	}
}

// requireFirstFired makes a pass of the scenario mean that its fault was met. Later faults stay
// optional, since they may be aimed at a call that only the broken target makes.
func requireFirstFired(s scenarios.Scenario, h history.History) scenarios.Scenario {
	steps := stepsByFault(s, h)
	for _, fired := range history.All[history.Fired](h) {
		i, ok := steps[fired.Fault]
		if !ok {
			continue
		}
		if required := *s.Steps[i].Fault; required.Nth <= 1 {
			required.Optional = false
			return withStep(s, i, scenarios.Step{Fault: &required})
		}
		break
	}
	return s
}

// stepsByFault gives the step of each fault's number in a history. A world may arm faults of its own.
func stepsByFault(s scenarios.Scenario, h history.History) map[int]int {
	steps, armed := map[int]int{}, history.All[history.Armed](h)
	for i, step := range s.Steps {
		at := slices.IndexFunc(armed, func(a history.Armed) bool {
			return step.Fault != nil && a.Link == step.Fault.Link && a.At == step.Fault.At && a.Action == step.Fault.Do
		})
		if at >= 0 {
			steps[armed[at].Fault], armed = i, armed[at+1:]
		}
	}
	return steps
}

// confirm runs a finding that rests on the clock once more, alone, and drops it if it is not there.
func (s *search) confirm(ctx context.Context, f *Finding) {
	if len(f.histories) > 0 && checks.Judge(f.histories[0]).NeedsConfirming() {
		again := s.runner.Player.Play(ctx, scenarios.Take{Scenario: f.Scenario, Seed: f.histories[0].Inputs.Seed, Confirming: true})
		if f.histories = append(f.histories, again); len(again.Events) == 0 || checks.Judge(again).Verdict == checks.Pass {
			f.histories = nil
		}
	}
	if len(f.histories) == 0 {
		s.noise++
	}
}

func (f *Finding) write() {
	body, err := f.Scenario.Marshal()
	if err != nil {
		body = fmt.Appendf(nil, "# It could not be written: %q\n", err)
	}
	head := fmt.Sprintf("# %s: reproduced in %d of %d runs (with --seed %d among them). Failing schedules that it explains: %d.\n",
		f.Check, f.Reproduced, Trials, f.histories[0].Inputs.Seed, f.Schedules)
	if f.Reproduced == 0 {
		head = fmt.Sprintf("# %s: seen during the search, and reproduced in 0 of %d runs. It is a race: use --repeat.\n", f.Check, Trials)
	}
	f.file = reports.Finding{Name: filepath.Base(f.Scenario.File), YAML: append([]byte(head), body...)}
}
