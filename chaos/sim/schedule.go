package sim

import (
	"cmp"
	"container/heap"
	"slices"
	"testing/synctest"
	"time"
)

// synctest fires timers of one instant in random order, and runs the goroutines that they wake side
// by side. So nothing here has a timer of its own. A goroutine only leaves word of what it wants.
// Once all are at rest, the scheduler takes that up in a fixed order, draws its delays from the
// seed, and lets one event happen, at an instant of its own.

const (
	// A packet takes between these times. The longer is below the shortest pause between slices.
	shortestTrip = 20 * time.Microsecond
	longestTrip  = 400 * time.Microsecond
	// The nth event happens n nanoseconds into a tick. Timers that different events start, for round
	// lengths of time, then end at different instants too.
	tick = 10 * time.Microsecond
	// heartbeat is how often an idle scheduler looks whether it should give up.
	heartbeat = time.Minute
)

// event is something that the network will do. Its fire runs under the network's mutex.
type event struct {
	due    time.Time
	serial uint64
	fire   func()
	// place is its position in the agenda, from 1, and 0 outside it.
	place int
}

// agenda is a heap of events, the earliest first.
type agenda []*event

func (a agenda) Len() int { return len(a) }

func (a agenda) Less(i, j int) bool {
	return cmp.Or(a[i].due.Compare(a[j].due), cmp.Compare(a[i].serial, a[j].serial)) < 0
}

func (a agenda) Swap(i, j int) {
	a[i], a[j] = a[j], a[i]
	a[i].place, a[j].place = i+1, j+1
}

func (a *agenda) Push(e any) {
	*a = append(*a, e.(*event))
	e.(*event).place = len(*a)
}

func (a *agenda) Pop() any {
	last := len(*a) - 1
	e := (*a)[last]
	(*a)[last], *a, e.place = nil, (*a)[:last], 0
	return e
}

func (n *Network) plan(e *event, due time.Time) {
	n.serial++
	e.due, e.serial = due, n.serial
	heap.Push(&n.agenda, e)
}

func (n *Network) unplan(e *event) {
	if e.place > 0 {
		heap.Remove(&n.agenda, e.place-1)
	}
}

func (n *Network) after(d time.Duration, fire func()) { n.plan(&event{fire: fire}, time.Now().Add(d)) }

func (n *Network) trip() time.Duration {
	return shortestTrip + time.Duration(n.random.Int64N(int64(longestTrip-shortestTrip)))
}

// turn is a goroutine that waits to run alone.
type turn struct {
	rank  int
	given chan struct{}
}

// Turn implements chaos.Virtual.
func (n *Network) Turn(rank int) {
	t := turn{rank, make(chan struct{})}
	n.mu.Lock()
	n.turns = append(n.turns, t)
	n.mu.Unlock()
	n.ring()
	<-t.given
}

// ring tells the scheduler that there is something to take up.
func (n *Network) ring() {
	select {
	case n.bell <- struct{}{}:
	default:
	}
}

// admit plans what the goroutines have asked for since they were last at rest.
func (n *Network) admit() {
	slices.SortFunc(n.touched, func(a, b *conn) int { return cmp.Compare(a.number, b.number) })
	for _, c := range n.touched {
		c.admit()
	}
	slices.SortStableFunc(n.dials, func(a, b *dial) int {
		return cmp.Or(a.to.Compare(b.to), slices.Compare(a.callers[:], b.callers[:]))
	})
	for _, d := range n.dials {
		n.after(n.trip(), d.arrive)
	}
	slices.SortStableFunc(n.turns, func(a, b turn) int { return cmp.Compare(a.rank, b.rank) })
	for _, t := range n.turns {
		n.after(time.Duration(n.random.Int64N(int64(shortestTrip))), func() { close(t.given) })
	}
	n.touched, n.dials, n.turns = n.touched[:0], n.dials[:0], n.turns[:0]
}

// step fires the next event if its instant has come, and otherwise says how far off it is.
func (n *Network) step() (wait time.Duration) {
	n.mu.Lock()
	defer n.mu.Unlock()
	select {
	case <-n.bell:
	default:
	}
	n.admit()
	if len(n.agenda) == 0 {
		return heartbeat
	}
	now := time.Now()
	wait = max(n.agenda[0].due.Sub(now), 0)
	if wait > heartbeat {
		return heartbeat
	}
	offset := time.Duration(n.fired.Load()+1) - time.Duration(now.Add(wait).Nanosecond())
	if wait += (offset%tick + tick) % tick; wait == 0 {
		n.fired.Add(1)
		n.lastFired = now
		heap.Pop(&n.agenda).(*event).fire()
	}
	return wait
}

// schedule runs the network until done reports true. It asks only while all goroutines are at rest.
func (n *Network) schedule(done func() bool) {
	timer := time.NewTimer(heartbeat)
	defer timer.Stop()
	for synctest.Wait(); !done(); synctest.Wait() {
		if wait := n.step(); wait > 0 {
			timer.Reset(wait)
			select {
			case <-timer.C:
			case <-n.bell:
			}
		}
	}
}
