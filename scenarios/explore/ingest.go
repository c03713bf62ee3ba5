package explore

import (
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

type ingestSpace struct{ target *target.Target }

func (ingestSpace) survey() scenarios.Scenario             { return scenarios.Scenario{} }
func (ingestSpace) stages(history.History, uint64) []stage { return nil }
func ingestKinds(scenarios.Step) []string                  { return nil }
func plainerIngestStep(scenarios.Step) []scenarios.Step    { return nil }
