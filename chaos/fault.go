package chaos

import (
	"strings"
	"time"

	"github.com/indoubt/indoubt/reports/history"
)

// The protocol points that every link has. Taps and fixtures add their own.
const (
	// AtNow is the moment at which the fault is armed.
	AtNow = "now"
	// AtConnecting is a new connection. A fault that shuts the port does so ahead of it.
	AtConnecting = "connecting"
	// AtRequest and AtReply are the first bytes of a message on the fault's own link.
	AtRequest = "request"
	AtReply   = "reply"
	// AtReceived is a request that a fixture has read whole, and not yet acted on.
	AtReceived = "received"
	// AtCommitted is a change that has become final, before its reply leaves.
	AtCommitted = "committed"
)

// Always, as Fault.Times, fires at every passing until the link is healed.
const Always = -1

// Age tells a connection's first request from its later ones.
type Age string

// The ages of a connection.
const (
	Fresh  Age = "fresh"
	Reused Age = "reused"
)

// Fault is an action aimed at a protocol point.
type Fault struct {
	// Link is the link that the action breaks. The point may lie on another link: the action then
	// takes every connection that waits for a reply, or for a reset or close, every connection.
	Link history.Link
	At   string
	// Of narrows the point to one kind of message, such as "transfer". Empty takes any, and "lookup"
	// also takes "lookup/void".
	Of string
	// On narrows the point to fresh or reused connections. Empty takes both.
	On Age
	// Nth is the passing of the point, from 1, at which it first fires, and Times how often in a
	// row. Zero means 1.
	Nth, Times int
	// Optional marks a fault that need not fire.
	Optional bool

	Action history.Action
	// For is the latency, or the pause between slices.
	For time.Duration
	// Bytes is how many pass before a cut or stall (negative: all but so many), or a slice's size.
	Bytes int
	// Rate is the bandwidth in KB/s.
	Rate int
	// Detail is the settings in words, for the history.
	Detail string
	// Act performs an action that is not the link's, such as a kill, and says what it did. The
	// point waits for it. It gets Point.Fixture.
	Act func(fixture Fixture) (evidence string)
}

// Fixture is the work that a fixture has in hand at a point, for a fault's Act to direct.
type Fixture interface {
	// Delay holds the fixture's work for a time.
	Delay(time.Duration)
}

// Point is one passing of a protocol point, as a fixture announces it.
type Point struct {
	Link history.Link
	At   string
	Of   string
	// Peer is the remote address of the fixture's connection, if the point lies on one. A fault
	// there acts on the reply.
	Peer string
	// Fixture is handed to Fault.Act.
	Fixture Fixture
}

// armed is a fault and its progress.
type armed struct {
	Fault
	number   int
	passings int
	unsuited bool
}

// firing is a fault that has reached its point.
type firing struct {
	*armed
	// link is nil if the fault names none that exists.
	link *Link
	// healed is taken at the point, so that a heal ends even a fault that is not yet in place.
	healed chan struct{}
}

// passes counts a passing of the fault's point, and reports whether the fault fires at it.
func (a *armed) passes() bool {
	a.passings++
	return a.passings >= max(a.Nth, 1)
}

func (a *armed) spent() bool {
	return a.Times != Always && a.passings >= max(a.Nth, 1)+max(a.Times, 1)-1
}

func (a *armed) aimsAt(p Point) bool {
	ownLinkOnly := p.At == AtConnecting || p.At == AtRequest || p.At == AtReply
	kind, _, _ := strings.Cut(p.Of, "/")
	return a.At == p.At && (a.Of == "" || p.Of == "" || a.Of == p.Of || a.Of == kind) && (a.Link == p.Link || !ownLinkOnly)
}
