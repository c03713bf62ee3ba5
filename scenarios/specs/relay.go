package specs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
)

// HaveCode matches a result whose named step was answered with one of the codes.
func HaveCode(name string, codes ...string) types.GomegaMatcher {
	return &stepMatcher[string]{name: name, what: "the code", allowed: codes, read: func(s step) string { return s.request.Code }}
}

// HaveOutcome matches a result whose named step was answered with one of the outcomes.
func HaveOutcome(name string, outcomes ...history.Outcome) types.GomegaMatcher {
	return &stepMatcher[history.Outcome]{name: name, what: "the outcome", allowed: outcomes, read: func(s step) history.Outcome { return s.request.Outcome }}
}

// HaveCalls matches a result in which core banking received the named step's intent so many times.
func HaveCalls(name string, counts ...int) types.GomegaMatcher {
	return &stepMatcher[int]{name: name, what: "the call count", allowed: counts, read: func(s step) int { return len(s.intent.Calls) }}
}

// HavePostings matches a result in which core banking posted the named step's intent so many times.
func HavePostings(name string, counts ...int) types.GomegaMatcher {
	return &stepMatcher[int]{name: name, what: "the posting count", allowed: counts, read: func(s step) int { return len(s.intent.Postings) }}
}

// step is the last request of a named step, and its intent.
type step struct {
	request checks.Request
	intent  checks.Intent
}

// steps returns the named step, or each transfer of a storm of that name.
func (r Result) steps(name string) []step {
	var steps []step
	place := map[string]int{}
	for _, intent := range checks.Reconcile(r.History).Intents {
		for _, request := range intent.Requests {
			if request.Name != name && !strings.HasPrefix(request.Name, name+"/") {
				continue
			}
			if _, seen := place[request.Name]; !seen {
				place[request.Name] = len(steps)
				steps = append(steps, step{})
			}
			steps[place[request.Name]] = step{request, intent}
		}
	}
	return steps
}

// expected turns the scenario's expect into matchers. Where the checks accept more than it says (for
// other banks' codes, a core that deduplicates, or a waiver), the verdict alone decides.
func (r Result) expected() (matchers []types.GomegaMatcher) {
	relay := r.History.Inputs.Relay
	if len(r.Waived) > 0 {
		return nil
	}
	for _, e := range relay.Expect {
		if len(e.Code) > 0 {
			matchers = append(matchers, HaveCode(e.Name, e.Code...))
		}
		if len(e.Outcome) > 0 && relay.StandardChannel {
			matchers = append(matchers, HaveOutcome(e.Name, e.Outcome...))
		}
		if len(e.Calls) > 0 && !relay.Dedupes && !retriesAllowed(r.History) {
			matchers = append(matchers, HaveCalls(e.Name, e.Calls...))
		}
		if len(e.Postings) > 0 {
			matchers = append(matchers, HavePostings(e.Name, e.Postings...))
		}
	}
	return matchers
}

func retriesAllowed(h history.History) bool {
	return slices.ContainsFunc(history.All[history.Replied](h), func(r history.Replied) bool { return r.Unprocessed })
}

type stepMatcher[T comparable] struct {
	name, what string
	allowed    []T
	read       func(step) T
	seen       T
}

func (m *stepMatcher[T]) Match(actual any) (bool, error) {
	result, ok := actual.(Result)
	if !ok {
		return false, fmt.Errorf("this matcher takes a specs.Result, not %T", actual)
	}
	steps := result.steps(m.name)
	if len(steps) == 0 {
		return false, fmt.Errorf("%s has no step named %q", result.Name, m.name)
	}
	for _, s := range steps {
		if m.seen = m.read(s); !slices.Contains(m.allowed, m.seen) {
			return false, nil
		}
	}
	return true, nil
}

func (m *stepMatcher[T]) FailureMessage(actual any) string { return m.message(actual, "one") }

func (m *stepMatcher[T]) NegatedFailureMessage(actual any) string { return m.message(actual, "none") }

func (m *stepMatcher[T]) message(actual any, which string) string {
	return fmt.Sprintf("Expected %s of %q to be %s of %v, and it is %v\n%s", m.what, m.name, which, m.allowed, m.seen, actual.(Result).GomegaString())
}
