package chaos

import (
	"fmt"
	"slices"
	"sync"

	"github.com/indoubt/indoubt/reports/history"
)

// Injector holds one world's links and the faults that are armed on them.
type Injector struct {
	network  Network
	virtual  Virtual // nil on a real network
	recorder *history.Recorder

	mu     sync.Mutex
	links  []*Link
	armed  []*armed
	number int
}

// NewInjector makes an injector with no links.
func NewInjector(network Network, recorder *history.Recorder) *Injector {
	virtual, _ := network.(Virtual)
	return &Injector{network: network, virtual: virtual, recorder: recorder}
}

// Arm sets a fault to wait for its point, and returns its number in the history.
func (in *Injector) Arm(fault Fault) int {
	in.mu.Lock()
	in.number++
	a := &armed{Fault: fault, number: in.number}
	in.recorder.Record(history.Armed{Fault: a.number, Link: a.Link, At: a.At, Action: a.Action, Detail: a.Detail, Optional: a.Optional})
	aheadOfConnect := a.At == AtConnecting && a.Action.ShutsPort()
	now := a.At == AtNow || aheadOfConnect && a.Nth <= 1
	if aheadOfConnect && !now {
		// Nobody sees a refused connect, so the port shuts as the call before it is answered.
		a.At, a.Nth, a.Times = AtReply, a.Nth-1, 1
	}
	if !now {
		in.armed = append(in.armed, a)
	}
	atOnce := in.firing(a)
	in.mu.Unlock()
	if now {
		in.fire(atOnce, Point{At: a.At}, nil)
	}
	return a.number
}

// Reach announces a protocol point. It returns once the faults that fire there are in place.
func (in *Injector) Reach(p Point) {
	var on *flow
	in.mu.Lock()
	link := in.link(p.Link)
	in.mu.Unlock()
	if link != nil && p.Peer != "" {
		if c := link.connOf(p.Peer); c != nil {
			on = c.down
		}
	}
	in.reach(p, on)
}

func (in *Injector) reach(p Point, on *flow) {
	for _, a := range in.due(p, on) {
		in.fire(a, p, on)
	}
}

func (in *Injector) due(p Point, on *flow) (due []firing) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, a := range in.armed {
		switch {
		case !a.aimsAt(p):
		case a.On != "" && on != nil && on.conn.age() != a.On:
			if !a.unsuited {
				a.unsuited = true
				in.recorder.Record(history.Unsuited{Fault: a.number, Reason: fmt.Sprintf(
					"the fault needs a %s connection on the %s link, and the target used a %s one", a.On, a.Link, on.conn.age())})
			}
		case a.passes():
			due = append(due, in.firing(a))
		}
	}
	in.armed = slices.DeleteFunc(in.armed, (*armed).spent)
	return due
}

// firing needs in.mu held.
func (in *Injector) firing(a *armed) firing {
	f := firing{armed: a, link: in.link(a.Link)}
	if f.link != nil {
		f.healed = f.link.nextHeal()
	}
	return f
}

func (in *Injector) fire(a firing, p Point, on *flow) {
	fired := func(conn int, evidence string) {
		in.recorder.Record(history.Fired{Fault: a.number, Link: a.Link, At: a.At, Action: a.Action, Conn: conn, Evidence: evidence})
	}
	switch link := a.link; {
	case a.Act != nil:
		fired(0, a.Act(p.Fixture))
	case link == nil:
		in.abort(fmt.Errorf("there is no %s link", a.Link))
	case a.Action.ShutsPort():
		if evidence, err := link.shut(a.Action, a.healed); err != nil {
			in.abort(err)
		} else if evidence != "" {
			fired(0, evidence)
		}
	case on != nil && on.conn.link == link:
		// These points have no message of their own for a toxic to wait for.
		on.apply(a, p.At == AtConnecting || p.At == AtReceived, fired)
	default:
		for _, c := range link.openConns() {
			if ends(a.Action) || c.waiting() {
				c.down.apply(a, true, fired)
			}
		}
	}
}

// Heal disarms a link's faults, opens its port and delivers what it holds. With no name, it heals
// every link.
func (in *Injector) Heal(names ...history.Link) {
	chosen := func(name history.Link) bool { return len(names) == 0 || slices.Contains(names, name) }
	in.mu.Lock()
	in.armed = slices.DeleteFunc(in.armed, func(a *armed) bool { return chosen(a.Link) })
	links := slices.Clone(in.links)
	in.mu.Unlock()
	for _, link := range links {
		if chosen(link.name) {
			in.recorder.Record(history.Healed{Link: link.name})
			if err := link.heal(); err != nil {
				in.abort(err)
			}
		}
	}
}

// Close ends every link, and waits for their connections to end.
func (in *Injector) Close() {
	in.mu.Lock()
	in.armed = nil
	links := slices.Clone(in.links)
	in.mu.Unlock()
	for _, link := range links {
		link.close()
	}
}

// link needs in.mu held.
func (in *Injector) link(name history.Link) *Link {
	for _, link := range in.links {
		if link.name == name {
			return link
		}
	}
	return nil
}

// abort records the harness's own trouble, so that it is never taken for the target's.
func (in *Injector) abort(err error) {
	in.recorder.Record(history.Aborted{Reason: "a link failed: " + err.Error()})
}
