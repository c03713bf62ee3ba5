package scenarios

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/reports/history"
)

// Fault arms a fault. It fires when its point is passed.
type Fault struct {
	Link history.Link   `yaml:"link"`
	At   string         `yaml:"at"`
	Do   history.Action `yaml:"do"`
	// Of is the kind of message that the point must belong to. For a relay it defaults to a transfer.
	Of    string    `yaml:"of,omitempty"`
	On    chaos.Age `yaml:"on,omitempty"`
	Nth   int       `yaml:"nth,omitempty"`
	Times Times     `yaml:"times,omitempty"`
	// Optional lets the scenario pass although the fault never fires.
	Optional bool `yaml:"optional,omitempty"`

	For   Span `yaml:"for,omitempty"`
	Bytes int  `yaml:"bytes,omitempty"`
	Rate  int  `yaml:"rate,omitempty"`

	// Status, Result, Body and RetryAfter shape the fixture's reply for `do: status`.
	Status     int    `yaml:"status,omitempty"`
	Result     string `yaml:"result,omitempty"`
	Body       string `yaml:"body,omitempty"`
	RetryAfter string `yaml:"retry_after,omitempty"`
}

// detail gives the fault's settings in words.
func (f Fault) detail(timeouts history.Timeouts) string {
	var words []string
	add := func(set bool, text string) {
		if set {
			words = append(words, text)
		}
	}
	add(f.Status != 0, fmt.Sprintf("status %d", f.Status))
	add(f.Result != "", fmt.Sprintf("result %q", f.Result))
	add(f.RetryAfter != "", "Retry-After: "+f.RetryAfter)
	add(f.For != "", fmt.Sprintf("for %v", f.For.Of(timeouts)))
	add(f.Bytes > 0, fmt.Sprintf("%d bytes", f.Bytes))
	add(f.Bytes < 0, fmt.Sprintf("all but %d bytes", -f.Bytes))
	add(f.Rate != 0, fmt.Sprintf("%d KB/s", f.Rate))
	add(f.Of != "", "of a "+f.Of)
	add(f.On != "", fmt.Sprintf("on a %s connection", f.On))
	add(f.Nth > 1, fmt.Sprintf("at passing %d", f.Nth))
	add(f.Times > 1, fmt.Sprintf("%d times", f.Times))
	add(f.Times == chaos.Always, "every time")
	return strings.Join(words, ", ")
}

// Times is how often a fault fires in a row: a number, or "always".
type Times int

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Times) UnmarshalText(text []byte) error {
	if string(text) == "always" {
		*t = chaos.Always
		return nil
	}
	n, err := strconv.Atoi(string(text))
	if err != nil || n < 1 {
		return fmt.Errorf("%q is neither a number from 1 nor \"always\"", text)
	}
	*t = Times(n)
	return nil
}

// MarshalYAML writes what UnmarshalText reads.
func (t Times) MarshalYAML() ([]byte, error) {
	if t == chaos.Always {
		return []byte("always"), nil
	}
	return []byte(strconv.Itoa(int(t))), nil
}

// Await waits for an event. `await: fired` is short for `await: {fired: true}`.
type Await struct {
	// Fired waits until every fault that is armed has fired.
	Fired bool `yaml:"fired,omitempty"`
	// Answer waits for the end of a step that runs in the background.
	Answer string `yaml:"answer,omitempty"`
	// Core waits until core banking has finished a call for an intent.
	Core string `yaml:"core,omitempty"`
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Await) UnmarshalText(text []byte) error {
	if a.Fired = string(text) == "fired"; !a.Fired {
		return errors.New("await takes \"fired\", {answer: NAME} or {core: NAME}")
	}
	return nil
}

// Worker names a process of the target. `kill: target` is short for `kill: {worker: 0}`.
type Worker struct {
	Worker int `yaml:"worker"`
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *Worker) UnmarshalText(text []byte) error {
	if string(text) != "target" {
		return errors.New("it takes \"target\" or {worker: NUMBER}")
	}
	return nil
}

// MarshalYAML writes the short form where it serves.
func (w Worker) MarshalYAML() ([]byte, error) {
	if w.Worker == 0 {
		return []byte("target"), nil
	}
	return fmt.Appendf(nil, "{worker: %d}", w.Worker), nil
}
