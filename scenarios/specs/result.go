package specs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/gomega/gcustom"
	"github.com/onsi/gomega/types"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
)

// Result is a scenario that was played: its judgement, and the history that it rests on.
type Result struct {
	reports.Scenario
	History history.History
}

// GomegaString tells the result in a failure message, in place of a dump of the whole history.
func (r Result) GomegaString() string {
	lines := []string{fmt.Sprintf("%s: %s %s", r.Name, r.Verdict, r.Reason)}
	for _, v := range slices.Concat(r.Violations, r.Notes) {
		lines = append(lines, fmt.Sprintf("  %s: %s", v.Check, v.Message))
	}
	return strings.Join(append(lines, "  again: "+r.Again), "\n")
}

// Pass matches a result in which every fault fired and no check was broken.
func Pass() types.GomegaMatcher {
	return gcustom.MakeMatcher(func(r Result) (bool, error) { return r.Verdict == checks.Pass, nil }).WithMessage("pass")
}

// Violate matches a result in which a check was broken.
func Violate(check checks.Name) types.GomegaMatcher {
	return finding("violate", check, func(r Result) []checks.Violation { return r.Violations })
}

// Note matches a result with a finding that fails no target, such as checks.ChannelResend.
func Note(check checks.Name) types.GomegaMatcher {
	return finding("note", check, func(r Result) []checks.Violation { return r.Notes })
}

func finding(verb string, check checks.Name, of func(Result) []checks.Violation) types.GomegaMatcher {
	return gcustom.MakeMatcher(func(r Result) (bool, error) {
		return slices.ContainsFunc(of(r), func(v checks.Violation) bool { return v.Check == check }), nil
	}).WithMessage(verb + " " + string(check))
}
