package scenarios

import (
	"github.com/indoubt/indoubt/fixtures/channel"
	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/reports/history"
)

// RelayStep has the steps of a relay's scenario.
type RelayStep struct {
	Send   *Send   `yaml:"send,omitempty,flow"`
	Resend *Resend `yaml:"resend,omitempty,flow"`
	Lookup *Lookup `yaml:"lookup,omitempty,flow"`
	Storm  *Storm  `yaml:"storm,omitempty,flow"`
}

// Send is a new intent. Details that it leaves out are made up, and differ from all others'.
type Send struct {
	As       string `yaml:"as,omitempty"`
	Amount   int64  `yaml:"amount,omitempty"`
	From     string `yaml:"from,omitempty"`
	To       string `yaml:"to,omitempty"`
	Currency string `yaml:"currency,omitempty"`
	Memo     string `yaml:"memo,omitempty"`
	// Fill repeats the memo until its field is full.
	Fill bool `yaml:"fill,omitempty"`
	// Like takes the details that are left out from an earlier intent.
	Like string `yaml:"like,omitempty"`
	// KeyOf takes an earlier intent's key, and KeyChange alters its "first" or "last" character.
	KeyOf     string `yaml:"key_of,omitempty"`
	KeyChange string `yaml:"key_change,omitempty"`
	// Account is the standing of the payer's account.
	Account corebank.Standing `yaml:"account,omitempty"`

	Flaw  channel.Flaw `yaml:"flaw,omitempty"`
	Slice int          `yaml:"slice,omitempty"`
	// SameConnection sends it on the connection that every such step of the scenario shares.
	SameConnection bool `yaml:"same_connection,omitempty"`
	// PastPool sends further intents while the answer is "unknown", up to one more than the relay
	// has opened connections. The name then stands for the last.
	PastPool   bool   `yaml:"past_pool,omitempty"`
	Retry      *Retry `yaml:"retry,omitempty"`
	Background bool   `yaml:"background,omitempty"`
}

// Retry is the channel's policy for an intent. The step's name stands for its last request.
type Retry struct {
	On   []history.Outcome `yaml:"on"`
	With channel.Way       `yaml:"with"`
	// Times is the most requests after the first. It defaults to 1, and to 20 with lookups.
	Times int `yaml:"times,omitempty"`
}

// Resend is another attempt at an intent, under the key that it last used unless NewKey is set.
type Resend struct {
	Of         string `yaml:"of"`
	As         string `yaml:"as,omitempty"`
	NewKey     bool   `yaml:"new_key,omitempty"`
	Background bool   `yaml:"background,omitempty"`
}

// Lookup asks what became of an intent's last key. Without Of, it asks about a key never sent.
type Lookup struct {
	Of         string `yaml:"of,omitempty"`
	As         string `yaml:"as,omitempty"`
	Background bool   `yaml:"background,omitempty"`
}

// Storm is many intents from many channels at once, under faults drawn from the seed. An
// expectation on its name holds for each of them.
type Storm struct {
	As        string `yaml:"as,omitempty"`
	Transfers int    `yaml:"transfers"`
	Channels  int    `yaml:"channels,omitempty"`
	Faults    int    `yaml:"faults,omitempty"`
	Retry     *Retry `yaml:"retry,omitempty"`
}

// Expect is what a scenario allows for a named step. Each list holds alternatives.
type Expect struct {
	Outcome  []history.Outcome `yaml:"outcome,omitempty"`
	Code     []string          `yaml:"code,omitempty"`
	Calls    []int             `yaml:"calls,omitempty"`
	Postings []int             `yaml:"postings,omitempty"`
	Before   string            `yaml:"before,omitempty"`
	// Rows and Events are for a pipeline, whose names are transactions.
	Rows   []int `yaml:"rows,omitempty"`
	Events []int `yaml:"events,omitempty"`
}

// UnmarshalText reads `send: NAME`.
func (s *Send) UnmarshalText(name []byte) error { s.As = string(name); return nil }

// UnmarshalText reads `resend: NAME`.
func (r *Resend) UnmarshalText(name []byte) error { r.Of = string(name); return nil }

// UnmarshalText reads `lookup: NAME`.
func (l *Lookup) UnmarshalText(name []byte) error { l.Of = string(name); return nil }

func (s RelayStep) retry() *Retry {
	switch {
	case s.Send != nil:
		return s.Send.Retry
	case s.Storm != nil:
		return s.Storm.Retry
	}
	return nil
}

func (r *Retry) policy() channel.Policy {
	const lookups = 20
	if r == nil {
		return channel.Policy{}
	}
	policy := channel.Policy{On: r.On, Way: r.With, Times: r.Times}
	if r.Times == 0 {
		policy.Times = 1
		if r.With == channel.LookupFirst {
			policy.Times = lookups
		}
	}
	return policy
}
