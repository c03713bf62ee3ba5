// Package checks judges a history. Every check is a pure function, linear in the history's length.
package checks

import "github.com/indoubt/indoubt/reports/history"

// Verdict is the judgement of a scenario or a run. The zero value is no verdict, and never a pass.
type Verdict string

// The verdicts. Fail outranks Inconclusive, which outranks Pass.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
	Skipped      Verdict = "skipped"
)

// Name is a check's name.
type Name string

// Unexpected serves both kinds of system: a scenario's own expectation is not met.
const Unexpected Name = "unexpected"

// Check describes a check to a reader.
type Check struct {
	Name Name
	// Guarantee is the promise that the check holds a system to, as one sentence.
	Guarantee string
}

// Violation is one broken promise.
type Violation struct {
	Check Name `json:"check"`
	// Message is a sentence that an auditor understands.
	Message string `json:"message"`
	// Subject is the intent or the transaction concerned, if there is one.
	Subject string `json:"subject,omitempty"`
	// Clock marks a finding that a busy machine could cause. It needs a confirming run.
	Clock bool `json:"clock,omitempty"`
}

// Waived is a violation that a waiver in force accepts.
type Waived struct {
	Violation
	Waiver history.Waiver `json:"waiver"`
}

// Judgement is all that the checks say of one history.
type Judgement struct {
	Verdict Verdict
	// Reason says why the verdict is Inconclusive or Skipped.
	Reason     string
	Violations []Violation
	Waived     []Waived
	// Notes are findings that fail no target, such as channel-resend.
	Notes []Violation
	// NotMade names the checks that the target gives no means to make.
	NotMade []Name
	// Comparisons set each expectation beside what was observed.
	Comparisons []Comparison

	// cutShort reports that the scenario did not play out as written.
	cutShort bool
}

// Comparison is an expectation beside an observation, both in words.
type Comparison struct {
	Subject  string `json:"subject"`
	Expected string `json:"expected"`
	Observed string `json:"observed"`
	Met      bool   `json:"met"`
}

// findings is what one kind's checks add to a judgement.
type findings struct {
	violations  []Violation
	notes       []Violation
	notMade     []Name
	comparisons []Comparison
	// doubt says why the history cannot pass even without a violation.
	doubt string
}

// Of returns the checks that apply to a kind of system.
func Of(kind history.Kind) []Check {
	own := relayChecks()
	if kind == history.KindIngest {
		own = ingestChecks()
	}
	return append(own, Check{Unexpected, "Each scenario's own expectations are met."})
}
