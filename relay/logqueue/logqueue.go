// Package logqueue keeps a slow reader of the log from holding up transfers.
package logqueue

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// maxQueued is how many bytes may wait. Beyond it lines are dropped, and the log says how many.
const maxQueued = 8 << 20

// A write of more than busyBytes shows load. The next then waits busyPause for more lines, which
// saves most system calls, and costs a quiet hub nothing.
const (
	busyBytes = 1024
	busyPause = 2 * time.Millisecond
)

// Queue takes whole lines without waiting, and writes them as soon as the writer is free. Under
// load many lines share one write.
type Queue struct {
	wake chan struct{}
	done chan struct{}

	mu      sync.Mutex
	queued  []byte
	dropped int
	closed  bool
}

// New starts a queue in front of w.
func New(w io.Writer) *Queue {
	q := &Queue{wake: make(chan struct{}, 1), done: make(chan struct{})}
	go q.drain(w)
	return q
}

func (q *Queue) Write(line []byte) (int, error) {
	q.mu.Lock()
	if len(q.queued) < maxQueued {
		q.queued = append(q.queued, line...)
	} else {
		q.dropped++
	}
	q.mu.Unlock()
	q.signal()
	return len(line), nil
}

func (q *Queue) signal() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func (q *Queue) drain(w io.Writer) {
	defer close(q.done)
	var lines []byte
	for range q.wake {
		q.mu.Lock()
		lines, q.queued = q.queued, lines[:0]
		dropped, closed := q.dropped, q.closed
		q.dropped = 0
		q.mu.Unlock()
		if dropped > 0 {
			lines = fmt.Appendf(lines, `{"time":%q,"level":"ERROR","msg":"log.dropped","lines":%d}`+"\n",
				time.Now().Format(time.RFC3339Nano), dropped)
		}
		if len(lines) > 0 {
			// There is nowhere to report that the log cannot be written.
			_, _ = w.Write(lines)
		}
		if closed {
			return
		}
		if len(lines) > busyBytes {
			time.Sleep(busyPause)
		}
	}
}

// Close writes what is queued. It gives a writer that is stuck five seconds.
func (q *Queue) Close() {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	q.signal()
	select {
	case <-q.done:
	case <-time.After(5 * time.Second):
	}
}
