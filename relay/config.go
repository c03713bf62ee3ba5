package relay

import (
	"crypto/tls"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/indoubt/indoubt/relay/wire"
)

// Config is all that a hub is told. Start from Standard.
type Config struct {
	Channel wire.Format
	// TLS is nil if channels connect in the clear.
	TLS            *tls.Config
	MaxConnections int
	Targets        map[string]Target
	// Routes gives the target for each transaction code. With a single target, it may be empty.
	Routes   map[string]string
	Timeouts Timeouts
	Settle   Settle
	// Retention is how long a finished transfer is remembered.
	Retention time.Duration
}

// Target is a system that the hub calls.
type Target struct {
	// Address is a host and a port.
	Address string
	Format  wire.Format
	// TLS is nil for a target that is called in the clear.
	TLS *tls.Config
	// MaxCalls is the most calls in progress at once. Beyond it, the answer is E903.
	MaxCalls int
}

// Timeouts are the hub's time budgets.
type Timeouts struct {
	// Connect covers the TLS handshake too.
	Connect time.Duration `yaml:"connect"`
	// Read runs from having a connection to the last byte of the reply.
	Read time.Duration `yaml:"read"`
	// Budget runs from a request's last byte to its answer.
	Budget time.Duration `yaml:"budget"`
	// Channel is how long channels wait. It is only checked against Budget, and may be zero.
	Channel time.Duration `yaml:"channel"`
	// Frame runs from a request's first byte to its last.
	Frame time.Duration `yaml:"frame"`
	// Idle is how long a channel's connection may stay silent.
	Idle time.Duration `yaml:"idle"`
}

// Settle paces the settling of transfers that nobody asks about.
type Settle struct {
	// After runs from the end of a transfer's budget.
	After time.Duration `yaml:"after"`
	Every time.Duration `yaml:"every"`
}

// The defaults that other packages build on.
const (
	// CoreTarget names the one target of Standard.
	CoreTarget = "core"
	// JournalAllowance is what a default budget has beyond connecting and reading.
	JournalAllowance = 500 * time.Millisecond
	DefaultMaxCalls  = 512
)

// Standard returns the defaults, for a hub that calls one core.
func Standard(channel, core wire.Format, coreAddress string) Config {
	const connect, read = time.Second, 2 * time.Second
	return Config{
		Channel:        channel,
		MaxConnections: 8192,
		Targets:        map[string]Target{CoreTarget: {Address: coreAddress, Format: core, MaxCalls: DefaultMaxCalls}},
		Timeouts: Timeouts{
			Connect: connect, Read: read, Budget: connect + read + JournalAllowance, Frame: time.Minute, Idle: 10 * time.Minute,
		},
		Settle:    Settle{After: 5 * time.Second, Every: 5 * time.Second},
		Retention: 90 * 24 * time.Hour,
	}
}

// SettingError is a setting that a hub refuses to start with.
type SettingError struct {
	// Setting is its path in the configuration file, such as "timeouts.read".
	Setting, Reason string
}

func (e *SettingError) Error() string { return e.Setting + " " + e.Reason }

// Check returns a *SettingError for the first setting that is wrong.
func (c Config) Check() error {
	var first error
	need := func(holds bool, setting, reason string, args ...any) {
		if !holds && first == nil {
			first = &SettingError{setting, fmt.Sprintf(reason, args...)}
		}
	}
	const positive = "must be above zero"
	t := c.Timeouts
	need(t.Connect > 0, "timeouts.connect", positive)
	need(t.Read > 0, "timeouts.read", positive)
	need(t.Frame > 0, "timeouts.frame", positive)
	need(t.Idle > 0, "timeouts.idle", positive)
	need(t.Budget-t.Connect > t.Read && t.Budget > 0, "timeouts.budget",
		"is %v, and must be longer than connect (%v) and read (%v) together", t.Budget, t.Connect, t.Read)
	need(t.Channel == 0 || t.Channel > t.Budget, "timeouts.channel",
		"is %v, and must be longer than the hub's budget (%v), or channels leave before the answer", t.Channel, t.Budget)
	need(c.Settle.After >= 0, "settle.after", "must not be negative")
	need(c.Settle.Every > 0, "settle.every", positive)
	need(c.Retention >= time.Hour && c.Retention > t.Budget, "retention", "must be at least 1h, and longer than the budget")
	need(c.MaxConnections > 0, "max_connections", positive)
	need(len(c.Targets) > 0, "targets", "must name at least one target")
	for _, name := range slices.Sorted(maps.Keys(c.Targets)) {
		need(c.Targets[name].MaxCalls > 0, "targets."+name+".max_calls", positive)
	}
	need(len(c.Routes) > 0 || len(c.Targets) < 2, "routes", "must say which transaction code goes to which target")
	for _, code := range slices.Sorted(maps.Keys(c.Routes)) {
		_, known := c.Targets[c.Routes[code]]
		need(known, "routes."+code, "names %q, which is not a target", c.Routes[code])
	}
	return first
}

func (c Config) route(code string) (target string, routed bool) {
	if len(c.Routes) == 0 {
		for only := range c.Targets {
			return only, true
		}
	}
	target, routed = c.Routes[code]
	return target, routed
}
