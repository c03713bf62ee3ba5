package history

import "time"

// This file has the facts that both kinds of system share: links, faults, the target, the ending.

// Link names a network path that faults can break, such as "core" or "postgres".
type Link string

// The links of a relay.
const (
	LinkChannel Link = "channel"
	LinkCore    Link = "core"
)

// Action is what a fault does.
type Action string

// The actions. Slow, Status and Junk are the fixture's doing; Kill is the runner's.
const (
	ActionLatency   Action = "latency"
	ActionReset     Action = "reset" // RST
	ActionClose     Action = "close" // FIN
	ActionRefuse    Action = "refuse"
	ActionBlackhole Action = "blackhole" // connects time out
	ActionStall     Action = "stall"
	ActionCut       Action = "cut"
	ActionSlice     Action = "slice"
	ActionBandwidth Action = "bandwidth"
	ActionSlow      Action = "slow"
	ActionStatus    Action = "status"
	ActionJunk      Action = "junk"
	ActionKill      Action = "kill"
)

// ShutsPort reports whether the action keeps new connections from being made.
func (a Action) ShutsPort() bool { return a == ActionRefuse || a == ActionBlackhole }

// Opened is a connection that a link accepted.
type Opened struct {
	Link Link `json:"link"`
	Conn int  `json:"conn"`
}

// Armed is a fault that waits for its protocol point. Faults are numbered from 1.
type Armed struct {
	Fault  int    `json:"fault"`
	Link   Link   `json:"link"`
	At     string `json:"at"`
	Action Action `json:"action"`
	// Detail gives the fault's settings in words, such as "for 4s".
	Detail string `json:"detail,omitempty"`
	// Optional marks a fault that need not fire, such as one of a storm's.
	Optional bool `json:"optional,omitempty"`
}

// Fired is a fault that took effect.
type Fired struct {
	Fault  int    `json:"fault"`
	Link   Link   `json:"link"`
	At     string `json:"at"`
	Action Action `json:"action"`
	Conn   int    `json:"conn,omitempty"`
	// Evidence says what was seen to happen, such as "dropped 196 bytes and sent RST".
	Evidence string `json:"evidence"`
}

// Unsuited is a fault that reached its point where it does not apply, such as on a fresh
// connection when it wants a reused one. If it never fires, the scenario is skipped.
type Unsuited struct {
	Fault  int    `json:"fault"`
	Reason string `json:"reason"`
}

// Healed ends every fault on a link: its port accepts again, and held bytes are delivered.
type Healed struct {
	Link Link `json:"link"`
}

// Started is a target that became ready. Workers are numbered from 0.
type Started struct {
	Worker  int  `json:"worker,omitempty"`
	Restart bool `json:"restart,omitempty"`
}

// Killed is a target that the harness is killing. It is down until it has Started again.
type Killed struct {
	Worker int `json:"worker,omitempty"`
}

// Output is the end of what a target printed, with its secrets masked.
type Output struct {
	Worker int    `json:"worker,omitempty"`
	Text   string `json:"text"`
}

// Watched is the quiet time that ended a scenario.
type Watched struct {
	Quiet time.Duration `json:"quiet_ns"`
}

// Skipped says why a scenario does not apply to the target.
type Skipped struct {
	Reason string `json:"reason"`
}

// Aborted says why a scenario could not run to its end. It cannot pass.
type Aborted struct {
	Reason string `json:"reason"`
}

// Ended closes a scenario that ran every step. Without it, a history cannot pass.
type Ended struct{}

func (Opened) Event() string   { return "link.opened" }
func (Armed) Event() string    { return "fault.armed" }
func (Fired) Event() string    { return "fault.fired" }
func (Unsuited) Event() string { return "fault.unsuited" }
func (Healed) Event() string   { return "link.healed" }
func (Started) Event() string  { return "target.started" }
func (Killed) Event() string   { return "target.killed" }
func (Output) Event() string   { return "target.output" }
func (Watched) Event() string  { return "scenario.watched" }
func (Skipped) Event() string  { return "scenario.skipped" }
func (Aborted) Event() string  { return "scenario.aborted" }
func (Ended) Event() string    { return "scenario.ended" }

func worldFacts() []decoder {
	return []decoder{
		decoderOf[Opened](), decoderOf[Armed](), decoderOf[Fired](), decoderOf[Unsuited](),
		decoderOf[Healed](), decoderOf[Started](), decoderOf[Killed](), decoderOf[Output](),
		decoderOf[Watched](), decoderOf[Skipped](), decoderOf[Aborted](), decoderOf[Ended](),
	}
}
