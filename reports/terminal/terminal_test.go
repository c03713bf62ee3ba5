package terminal_test

import (
	"strings"
	"testing"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/terminal"
)

func TestANameCannotPassForAVerdict(t *testing.T) {
	const name = "hub\nPASS"
	var out strings.Builder
	progress := terminal.NewProgress(&out, 1)
	progress.Finished(history.History{Inputs: history.Inputs{Scenario: name}}, checks.Judgement{Verdict: checks.Skipped})
	progress.Close()
	terminal.Summary(&out, reports.Build(reports.Record{Run: history.Run{Target: history.Target{Name: name}}}))
	if strings.Count(out.String(), `hub\nPASS`) != 2 {
		t.Errorf("the terminal got:\n%s", &out)
	}
}
