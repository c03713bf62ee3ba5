package scenarios

import (
	"sync"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/reports/history"
)

// wiretapBytes is the most that a wiretap keeps, far more than one healthy transfer takes.
const wiretapBytes = 1 << 20

// wiretap keeps the bytes that cross a world's links. The history has only what a fixture could
// read, and a wrong layout is just what it cannot. A nil wiretap keeps nothing.
type wiretap struct {
	mu    sync.Mutex
	conns []*overheard
	kept  int
}

// overheard is one connection's bytes in each direction.
type overheard struct {
	tap      *wiretap
	next     chaos.Tap
	link     history.Link
	up, down []byte
}

// on adds the wiretap to a link's own taps.
func (t *wiretap) on(link history.Link, newTap func() chaos.Tap) func() chaos.Tap {
	if t == nil {
		return newTap
	}
	return func() chaos.Tap { return &overheard{tap: t, next: newTap(), link: link} }
}

func (o *overheard) See(chunk chaos.Chunk) []chaos.Sighting {
	o.tap.keep(o, chunk)
	return o.next.See(chunk)
}

func (t *wiretap) keep(conn *overheard, chunk chaos.Chunk) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.kept += len(chunk.Data); t.kept > wiretapBytes {
		return
	}
	if conn.up == nil && conn.down == nil {
		t.conns = append(t.conns, conn)
	}
	if chunk.FromClient {
		conn.up = append(conn.up, chunk.Data...)
	} else {
		conn.down = append(conn.down, chunk.Data...)
	}
}
