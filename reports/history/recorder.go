package history

import (
	"context"
	"sync"
	"time"
)

// Recorder collects one scenario's events from many goroutines. A nil Recorder records nothing,
// which suits a fixture that is served alone.
type Recorder struct {
	start time.Time

	mu      sync.Mutex
	events  []Event
	changed chan struct{} // made only while somebody waits
}

// NewRecorder starts a scenario's clock.
func NewRecorder() *Recorder { return &Recorder{start: time.Now()} }

// Record appends a fact at the present time.
func (r *Recorder) Record(fact Fact) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, Event{At: time.Since(r.start), Fact: fact})
	if r.changed != nil {
		close(r.changed)
		r.changed = nil
	}
}

// Events returns the events so far. The caller must not change them.
func (r *Recorder) Events() []Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.events[:len(r.events):len(r.events)]
}

// Await shows match every event from index from on, old and new, until it accepts one. It returns
// the index after that event, or the context's error.
func (r *Recorder) Await(ctx context.Context, from int, match func(Event) bool) (int, error) {
	for {
		events, changed := r.since(from)
		for _, event := range events {
			from++
			if match(event) {
				return from, nil
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return from, ctx.Err()
		}
	}
}

func (r *Recorder) since(from int) ([]Event, <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.changed == nil {
		r.changed = make(chan struct{})
	}
	return r.events[from:], r.changed
}
