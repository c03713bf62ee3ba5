// Package reports derives everything that a run leaves behind from its record, and checks it again later.
package reports

import (
	"fmt"
	"slices"

	"github.com/indoubt/indoubt/reports/attest"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
)

// Record is all that is kept of a run: the content of history.jsonl.
type Record struct {
	Run history.Run
	// Histories are in plan order. A confirming run comes after its first run, and has its
	// Scenario and Repeat.
	Histories []history.History
}

// Report is the judgement of a record: the content of report.json. Its names, reasons and messages
// are safe to print.
type Report struct {
	Format    int            `json:"format"`
	Generator string         `json:"generator"`
	Verdict   checks.Verdict `json:"verdict"`
	// Reason says why the verdict is Inconclusive.
	Reason string `json:"reason,omitempty"`
	Counts Counts `json:"counts"`
	// Schedules is the number that explore ran and judged.
	Schedules *int        `json:"schedules,omitempty"`
	Run       history.Run `json:"run"`
	// NotTested says, a sentence each, what the run does not show.
	NotTested []string   `json:"not_tested"`
	Waivers   []Waiver   `json:"waivers,omitempty"`
	Scenarios []Scenario `json:"scenarios"`
	// Signer and Files are set by Write. Files has the digest of each other file but the signature.
	Signer *attest.Identity  `json:"signer,omitempty"`
	Files  map[string]string `json:"files,omitempty"`
	// Checksum is filled in only in the file. It tells a later run whether somebody edited that.
	Checksum string `json:"checksum"`
}

// Counts are numbers of scenarios. Those that are Waived also count under their verdict.
type Counts struct {
	Passed       int `json:"passed"`
	Failed       int `json:"failed"`
	Inconclusive int `json:"inconclusive"`
	Skipped      int `json:"skipped"`
	Waived       int `json:"waived"`
}

func (c Counts) String() string {
	return fmt.Sprintf("%d passed, %d failed, %d inconclusive, %d skipped, %d waived",
		c.Passed, c.Failed, c.Inconclusive, c.Skipped, c.Waived)
}

// Scenario is the judgement of one planned run of a scenario.
type Scenario struct {
	Name string `json:"name"`
	// Repeat tells runs of one scenario apart, from 0.
	Repeat  int            `json:"repeat,omitempty"`
	About   string         `json:"about,omitempty"`
	Verdict checks.Verdict `json:"verdict"`
	Seconds float64        `json:"seconds"`
	// Reason says why the verdict is Inconclusive or Skipped.
	Reason     string             `json:"reason,omitempty"`
	Violations []checks.Violation `json:"violations"`
	Waived     []checks.Waived    `json:"waived,omitempty"`
	Notes      []checks.Violation `json:"notes,omitempty"`
	// Suspected is what the first run found, where all of it rests on the clock. The verdict is
	// then the confirming run's, or Inconclusive if there was none.
	Suspected   []checks.Violation  `json:"suspected,omitempty"`
	NotMade     []checks.Name       `json:"not_made,omitempty"`
	Comparisons []checks.Comparison `json:"comparisons,omitempty"`
	// Again is the command that repeats the scenario. It is empty for one that never ran.
	Again string `json:"again,omitempty"`
	// Histories are the places in Record.Histories of its first run and of any confirming run.
	Histories []int `json:"histories,omitempty"`
}

// Title is the scenario's name, with the number of its run after the first.
func (s Scenario) Title() string {
	if s.Repeat == 0 {
		return s.Name
	}
	return fmt.Sprintf("%s #%d", s.Name, s.Repeat+1)
}

// Unconfirmed reports a violation that a busy machine could have caused, and that had no second
// run because another one had already failed the scenario.
func (s Scenario) Unconfirmed(v checks.Violation) bool { return v.Clock && len(s.Histories) < 2 }

// breaks reports whether the scenario is beyond doubt a violation of a check.
func (s Scenario) breaks(check checks.Name) bool {
	return slices.ContainsFunc(s.Violations, func(v checks.Violation) bool { return v.Check == check && !s.Unconfirmed(v) })
}

// waives reports whether the scenario has a violation of a check that a waiver accepted.
func (s Scenario) waives(check checks.Name) bool {
	return slices.ContainsFunc(s.Waived, func(w checks.Waived) bool { return w.Check == check })
}

// judged reports whether the scenario came to a verdict on the target.
func (s Scenario) judged() bool { return s.Verdict == checks.Pass || s.Verdict == checks.Fail }
