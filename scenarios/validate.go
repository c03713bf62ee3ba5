package scenarios

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/relay/yamlfile"
	"github.com/indoubt/indoubt/reports/history"
)

// MaxSteps is the most steps in one scenario.
const MaxSteps = 200_000

// problem is something wrong with a scenario, and its place as a YAML path below the root.
type problem struct{ path, cause string }

func (p *problem) Error() string { return p.cause }

// YAMLPath lets the file's reader add the line and column.
func (p *problem) YAMLPath() string { return p.path }

func problemf(path, format string, args ...any) *problem {
	return &problem{path, fmt.Sprintf(format, args...)}
}

// under places a problem, if there is one, below a path.
func (p *problem) under(path string) *problem {
	if p != nil {
		p.path = path + p.path
	}
	return p
}

func oneOf[S ~string](path, what string, word S, known ...S) *problem {
	switch {
	case slices.Contains(known, word):
		return nil
	case word == "":
		return problemf(path, "the %s is missing: it is one of %q", what, known)
	}
	return problemf(path, "unknown %s %q; %s", what, word, yamlfile.Suggest(word, known))
}

// A name is used in --only patterns, file names, JUnit and Ginkgo, so it is kept plain.
var scenarioName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._ -]*$`)

// Validate reports the first thing that is wrong with a scenario.
func (s Scenario) Validate() error {
	if p := s.problem(); p != nil {
		return p
	}
	return nil
}

func (s Scenario) problem() *problem {
	switch {
	case len(s.Name) > 120 || !scenarioName.MatchString(s.Name):
		return problemf(".name", "a scenario needs a name of up to 120 letters, digits, spaces, dots, dashes and underscores")
	case len(s.Steps) == 0 || len(s.Steps) > MaxSteps:
		return problemf(".steps", "a scenario needs from 1 to %d steps", MaxSteps)
	}
	if p := oneOf(".kind", "kind", s.SystemKind(), history.KindRelay, history.KindIngest); p != nil {
		return p
	}
	for i, feature := range s.Needs {
		if p := oneOf(fmt.Sprintf(".needs[%d]", i), "feature", feature, target.FeaturesOf(s.SystemKind())...); p != nil {
			return p
		}
	}
	for i, step := range s.Steps {
		if p := step.problem(s.SystemKind()); p != nil {
			return p.under(fmt.Sprintf(".steps[%d]", i))
		}
	}
	return kindOf(s.SystemKind()).validate(s)
}

func (s Step) problem(k history.Kind) *problem {
	links := kindOf(k).links()
	foreign := reflect.ValueOf(s.IngestStep)
	if k == history.KindIngest {
		foreign = reflect.ValueOf(s.RelayStep)
	}
	switch {
	case fieldsSet(reflect.ValueOf(s)) != 1:
		return problemf("", "a step does exactly one thing, such as `send: {as: rent}`; start each with a dash")
	case !foreign.IsZero():
		return problemf("", "this step is not one for `kind: %s`", k)
	case s.Fault != nil:
		return s.Fault.problem(links).under(".fault")
	case s.Heal != "":
		return oneOf(".heal", "link", s.Heal, append(links, AllLinks)...)
	case s.Await != nil && fieldsSet(reflect.ValueOf(*s.Await)) != 1:
		return problemf(".await", "await takes exactly one of fired, answer and core")
	}
	return s.Wait.problem(".wait")
}

func (s Span) problem(path string) *problem {
	if _, err := s.evaluate(history.Timeouts{}); err != nil {
		return &problem{path, err.Error()}
	}
	return nil
}

// fieldsSet counts a struct's fields that are not zero, those of embedded structs included.
func fieldsSet(v reflect.Value) (n int) {
	for field, value := range v.Fields() {
		if field.Anonymous {
			n += fieldsSet(value)
		} else if !value.IsZero() {
			n++
		}
	}
	return n
}

func (f Fault) problem(links []history.Link) *problem {
	if p := oneOf(".link", "link", f.Link, links...); p != nil {
		return p
	}
	if p := oneOf(".on", "kind of connection", f.On, chaos.Fresh, chaos.Reused); p != nil && f.On != "" {
		return p
	}
	for _, setting := range []struct {
		key      string
		set      bool
		takenBy  []history.Action
		neededBy []history.Action
	}{
		{"for", f.For != "", []history.Action{history.ActionSlice}, []history.Action{history.ActionLatency, history.ActionSlow}},
		{"bytes", f.Bytes != 0, []history.Action{history.ActionCut, history.ActionStall, history.ActionSlice}, nil},
		{"rate", f.Rate != 0, []history.Action{history.ActionBandwidth}, nil},
		{"status", f.Status != 0, nil, []history.Action{history.ActionStatus}},
		{"result", f.Result != "", []history.Action{history.ActionStatus}, nil},
		{"retry_after", f.RetryAfter != "", []history.Action{history.ActionStatus}, nil},
		{"body", f.Body != "", []history.Action{history.ActionStatus, history.ActionJunk}, nil},
	} {
		needed := slices.Contains(setting.neededBy, f.Do)
		if needed && !setting.set {
			return problemf(".do", "`do: %s` needs `%s`", f.Do, setting.key)
		} else if setting.set && !needed && !slices.Contains(setting.takenBy, f.Do) {
			return problemf("."+setting.key, "`%s` does not go with `do: %s`", setting.key, f.Do)
		}
	}
	switch {
	case f.Nth < 0:
		return problemf(".nth", "nth counts from 1")
	case f.Rate < 0 || f.Rate > 1_000_000:
		return problemf(".rate", "the rate is from 1 to 1000000 KB/s")
	case f.Do == history.ActionSlice && f.Bytes < 0:
		return problemf(".bytes", "a slice has at least 1 byte")
	case f.Status != 0 && (f.Status < 200 || f.Status > 599):
		return problemf(".status", "the status is from 200 to 599")
	}
	return f.For.problem(".for")
}

// linkActions are the actions that any link performs.
func linkActions() []history.Action {
	return []history.Action{history.ActionLatency, history.ActionReset, history.ActionClose, history.ActionRefuse,
		history.ActionBlackhole, history.ActionStall, history.ActionCut, history.ActionSlice, history.ActionBandwidth, history.ActionKill}
}
