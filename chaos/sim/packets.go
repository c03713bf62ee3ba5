package sim

import "time"

// This file has what happens between the two ends of a connection. All of it holds the network's mutex.

// touch has the scheduler look at the connection, once every goroutine is at rest.
func (c *conn) touch() {
	if !c.touched {
		c.touched = true
		c.network.touched = append(c.network.touched, c)
		c.network.ring()
	}
}

// admit goes by the state that the connection was left in, not by the calls that led there. So it
// makes no difference which of an instant's goroutines ran first.
func (c *conn) admit() {
	n, peer := c.network, c.peer
	c.touched = false
	n.unplan(&c.expiry)
	if c.readers > 0 && !c.readDeadline.IsZero() {
		n.plan(&c.expiry, c.readDeadline)
	}
	if data := c.unsent; len(data) > 0 {
		c.unsent = nil
		c.send(func() { peer.receive(data) })
	}
	switch {
	case c.sentRST || c.gotRST || peer.closed && c.gotFIN:
	case c.closed && c.abrupt:
		c.reset()
	case c.writeClosed && !c.sentFIN:
		c.sentFIN = true
		c.send(peer.receiveFIN)
	}
}

func (c *conn) send(arrive func()) {
	if due := time.Now().Add(c.network.trip()); due.After(c.lastArrival) {
		c.lastArrival = due
	}
	c.network.plan(&event{fire: arrive}, c.lastArrival)
}

func (c *conn) reset() {
	if !c.sentRST {
		c.sentRST = true
		c.send(c.peer.receiveRST)
	}
}

func (c *conn) receive(data []byte) {
	if c.closed {
		c.reset()
		return
	}
	c.unread = append(c.unread, segment{data, time.Now()})
	c.changed.Broadcast()
}

func (c *conn) receiveFIN() {
	c.gotFIN = true
	c.changed.Broadcast()
}

// receiveRST leaves what came before it to be read. After a FIN, only a write shows it.
func (c *conn) receiveRST() {
	c.gotRST, c.resetPending = true, !c.gotFIN
	c.changed.Broadcast()
}
