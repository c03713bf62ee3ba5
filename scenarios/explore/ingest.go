package explore

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"slices"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

type ingestSpace struct{ target *target.Target }

// The survey plays the update that the faults will be aimed at. A pipeline's history records every
// point that an update passes, so it needs no faults of its own.
func (ingestSpace) survey() scenarios.Scenario {
	s := pipelineSchedule(opening(), holdPosts(""))
	s.Name, s.About = "healthy", "Nothing goes wrong. The run shows which protocol points the target passes."
	return s
}

// aimedUpdate is the number of the survey's update that the faults are aimed at.
const aimedUpdate = 2

func pipelineSchedule(all ...scenarios.Step) scenarios.Scenario {
	return scenarios.Scenario{Kind: history.KindIngest, Steps: all}
}

// ingestMap is what can be tried on one pipeline.
type ingestMap struct {
	target *target.Target
	faults []scenarios.Fault
}

func (p ingestSpace) stages(survey history.History, seed uint64) []stage {
	m := ingestMap{target: p.target, faults: faultsAt(survey)}
	if !p.target.Claims(history.FeatureRestart) {
		m.faults = slices.DeleteFunc(m.faults, func(f scenarios.Fault) bool { return f.Do == history.ActionKill })
	}
	n := len(m.faults)
	pair := func(position int) scenarios.Scenario {
		// By diagonals, so that a short search has every fault in some pair.
		first, second := m.faults[position%n], m.faults[(position%n+position/n)%n]
		return pipelineSchedule(opening(), scenarios.Step{Fault: &first}, holdPosts(""), scenarios.Step{Fault: &second}, purchase("-2"))
	}
	singles := slices.DeleteFunc(m.singles(), func(s scenarios.Scenario) bool { return !m.applies(s) })
	return []stage{
		{name: "single faults", total: len(singles), schedule: func(position int) scenarios.Scenario { return singles[position] }},
		{name: "pairs of faults", total: n * n, schedule: pair},
		{name: "random schedules", schedule: func(position int) scenarios.Scenario { return m.random(seed, position) }},
	}
}

func (m ingestMap) applies(s scenarios.Scenario) bool {
	s.Name = "candidate"
	return s.Validate() == nil && claimsAll(m.target, s)
}

// faultsAt returns every fault at every passing of a point that the survey shows.
func faultsAt(survey history.History) (faults []scenarios.Fault) {
	const mostPassings = 4
	used := map[history.Link]bool{}
	for _, opened := range history.All[history.Opened](survey) {
		used[opened.Link] = true
	}
	for _, at := range history.All[history.Reached](survey) {
		if at.Update != aimedUpdate || at.Nth > mostPassings {
			continue
		}
		here := []scenarios.Fault{
			{Do: history.ActionReset}, {Do: history.ActionKill}, {Do: history.ActionRefuse},
			{Do: history.ActionLatency, For: "0.8*read"}, {Do: history.ActionStall},
		}
		if at.Link == history.LinkProvider {
			here = append(here, scenarios.Fault{Do: history.ActionCut, Bytes: -5}, scenarios.Fault{Do: history.ActionStatus, Status: http.StatusTooManyRequests},
				scenarios.Fault{Do: history.ActionStatus, Status: http.StatusInternalServerError},
				scenarios.Fault{Do: history.ActionStatus, Status: http.StatusBadRequest, Result: "TRANSACTIONS_SYNC_MUTATION_DURING_PAGINATION"})
		}
		if at.At == scenarios.AtPage && at.Nth == 1 { // the other links go down just before they are needed
			for _, link := range []history.Link{history.LinkPostgres, history.LinkKafka, history.LinkRedis} {
				if used[link] {
					here = append(here, scenarios.Fault{Link: link, Do: history.ActionRefuse}, scenarios.Fault{Link: link, Do: history.ActionReset})
				}
			}
		}
		for _, f := range here {
			if f.Link == "" {
				f.Link = at.Link
			}
			if f.At, f.Optional = at.At, true; at.Nth > 1 {
				f.Nth = at.Nth
			}
			faults = append(faults, f)
		}
	}
	// The survey's events race each other, and shards must agree on the order.
	slices.SortStableFunc(faults, func(a, b scenarios.Fault) int {
		return cmp.Or(cmp.Compare(a.Nth, b.Nth), cmp.Compare(a.At, b.At), cmp.Compare(a.Link, b.Link))
	})
	return faults
}

// singles has every change of data alone, every fault with each thing that can follow it, and then
// every two changes in a row.
func (m ingestMap) singles() (all []scenarios.Scenario) {
	for _, change := range changes() {
		all = append(all, pipelineSchedule(opening(), change("")))
	}
	for _, f := range m.faults {
		aimed := holdPosts("")
		// The provider still takes other calls, so a pipeline has to give this one up by itself.
		aimed.Update.Unhealed = f.Link == history.LinkProvider && f.Do == history.ActionStall
		all = append(all, pipelineSchedule(opening(), scenarios.Step{Fault: &f}, aimed))
	}
	slowPages := scenarios.Fault{Link: history.LinkProvider, At: scenarios.AtPage, Do: history.ActionLatency, For: "read/4", Times: chaos.Always, Optional: true}
	all = append(all, pipelineSchedule(opening(), scenarios.Step{IngestStep: scenarios.IngestStep{Workers: 2}}, scenarios.Step{Fault: &slowPages},
		update(scenarios.Update{Purchases: 20, Webhooks: new(4)}), scenarios.Step{Wait: "read/4"}))
	for _, f := range m.faults {
		for _, then := range during(f.Do) {
			all = append(all, pipelineSchedule(append(steps(opening(), scenarios.Step{Fault: &f}, holdPosts("")), then...)...))
		}
	}
	for _, first := range changes() {
		for _, second := range changes() {
			all = append(all, pipelineSchedule(opening(), first("-1"), second("-2")))
		}
	}
	return all
}

// random draws changes to two items, some of them at once, with faults and restarts among them.
func (m ingestMap) random(seed uint64, position int) scenarios.Scenario {
	r := rand.New(rand.NewPCG(seed, uint64(position)))
	s := pipelineSchedule(opening())
	for round := range 2 + r.IntN(4) {
		longer := s
		longer.Steps = slices.Clone(s.Steps)
		if len(m.faults) > 0 && r.IntN(3) > 0 {
			longer.Steps = append(longer.Steps, scenarios.Step{Fault: new(pick(r, m.faults))})
		}
		change := pick(r, changes())("-" + string(rune('a'+round)))
		change.Update.Background = r.IntN(3) == 0
		longer.Steps = append(longer.Steps, change)
		if r.IntN(3) == 0 {
			longer.Steps = append(longer.Steps, pick(r, meanwhile())...)
		}
		if m.applies(longer) {
			s = longer
		}
	}
	return s
}
