// Package history is the record of a scenario: its inputs, then every fact that the fixtures and
// links saw, in order. It is the only thing that is judged.
package history

import "time"

// History is one run of one scenario.
type History struct {
	Inputs Inputs
	Events []Event
}

// Event is a fact and its time since the scenario started. The order of events is the order in
// which they happened, also where times are equal.
type Event struct {
	At   time.Duration
	Fact Fact
}

// Fact is something that happened. Facts are plain values, never pointers.
type Fact interface {
	// Event returns the fact's name in history.jsonl, such as "core.posted".
	Event() string
}

// Duration returns the time of the last event.
func (h History) Duration() time.Duration {
	if len(h.Events) == 0 {
		return 0
	}
	return h.Events[len(h.Events)-1].At
}

// All returns the facts of one type, in order.
func All[F Fact](h History) []F {
	var facts []F
	for _, event := range h.Events {
		if fact, ok := event.Fact.(F); ok {
			facts = append(facts, fact)
		}
	}
	return facts
}
