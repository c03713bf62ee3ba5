package history

import (
	"slices"
	"time"
)

// Inputs is everything that a check needs besides the events.
type Inputs struct {
	Scenario string `json:"scenario"`
	About    string `json:"about,omitempty"`
	// File is the scenario's file as the user named it. It is empty for the catalogue.
	File   string   `json:"file,omitempty"`
	Labels []string `json:"labels,omitempty"`
	Kind   Kind     `json:"kind"`
	// Repeat counts the runs of this scenario under --repeat, from 0.
	Repeat int `json:"repeat,omitempty"`
	// Confirming marks the second run, alone, of a scenario whose findings rest on the clock.
	Confirming bool `json:"confirming,omitempty"`
	// Seed is the --seed that repeats this run of the scenario.
	Seed      uint64    `json:"seed"`
	StartedAt time.Time `json:"started_at"`
	Timeouts  Timeouts  `json:"timeouts"`
	Features  []Feature `json:"features,omitempty"`
	Waivers   []Waiver  `json:"waivers,omitempty"`

	Relay  RelayInputs  `json:"relay,omitzero"`
	Ingest IngestInputs `json:"ingest,omitzero"`
}

// Claims reports whether the target claims a feature.
func (in Inputs) Claims(f Feature) bool { return slices.Contains(in.Features, f) }

// Kind is the kind of a system under test.
type Kind string

// The kinds of system.
const (
	KindRelay  Kind = "relay"
	KindIngest Kind = "ingest"
)

// Feature is a promise that a target makes beyond the basic ones.
type Feature string

// The features. Restart serves both kinds.
const (
	FeatureResend  Feature = "resend"
	FeatureLookup  Feature = "lookup"
	FeatureRestart Feature = "restart"
	FeaturePolling Feature = "polling"
	FeatureWorkers Feature = "workers"
	FeatureReplay  Feature = "replay"
)

// Timeouts are the target's own times, with defaults filled in.
type Timeouts struct {
	Connect time.Duration `json:"connect_ns,omitempty"`
	Read    time.Duration `json:"read_ns,omitempty"`
	Answer  time.Duration `json:"answer_ns,omitempty"`
	Watch   time.Duration `json:"watch_ns,omitempty"`
	Start   time.Duration `json:"start_ns,omitempty"`
	Settle  time.Duration `json:"settle_ns,omitempty"`
}

// Waiver accepts one check's violations in one scenario, through the end of the UTC day Expires.
type Waiver struct {
	Check    string    `json:"check"`
	Scenario string    `json:"scenario"`
	Reason   string    `json:"reason"`
	Owner    string    `json:"owner"`
	Expires  time.Time `json:"expires"`
}
