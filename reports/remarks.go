package reports

import (
	"fmt"
	"strings"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// remark is one thing that the checks said of a scenario.
type remark struct {
	// Kind is empty for a violation that counts.
	Kind    string
	Check   checks.Name
	Message string
}

func (r remark) String() string {
	if r.Kind == "" {
		return fmt.Sprintf("%s: %s", r.Check, r.Message)
	}
	return fmt.Sprintf("%s (%s): %s", r.Check, r.Kind, r.Message)
}

// remarks returns at most limit findings of each check and kind, so that a flood of one cannot hide
// another, and the number left out.
func remarks(s Scenario, limit int) (shown []remark, more int) {
	const unconfirmed = "rests on the clock, unconfirmed"
	seen := map[remark]int{}
	add := func(kind string, v checks.Violation) {
		key := remark{Kind: kind, Check: v.Check}
		if seen[key]++; seen[key] > limit {
			more++
		} else {
			shown = append(shown, remark{kind, v.Check, plain.Clip(v.Message, maxMessage)})
		}
	}
	for _, v := range s.Violations {
		if !s.Unconfirmed(v) {
			add("", v)
		}
	}
	for _, v := range s.Violations {
		if s.Unconfirmed(v) {
			add(unconfirmed, v)
		}
	}
	for _, w := range s.Waived {
		add("waived", w.Violation)
	}
	repeated := map[checks.Violation]bool{}
	for _, v := range s.Violations {
		repeated[checks.Violation{Check: v.Check, Subject: v.Subject}] = true
	}
	for _, v := range s.Suspected {
		if s.Unconfirmed(v) {
			add(unconfirmed, v)
		} else if !repeated[checks.Violation{Check: v.Check, Subject: v.Subject}] {
			add("in the first run only", v)
		}
	}
	for _, v := range s.Notes {
		add("note", v)
	}
	return shown, more
}

// targetOutput returns the last limit bytes of what the target printed in a history.
func targetOutput(h history.History, limit int) string {
	var all strings.Builder
	outputs := history.All[history.Output](h)
	for _, out := range outputs {
		if len(outputs) > 1 {
			fmt.Fprintf(&all, "[worker %d]\n", out.Worker)
		}
		all.WriteString(strings.TrimRight(out.Text, "\n") + "\n")
	}
	text := strings.TrimSpace(plain.Block(all.String()))
	if len(text) > limit {
		return "…" + strings.ToValidUTF8(text[len(text)-limit:], "")
	}
	return text
}
