package scenarios

import (
	"bufio"
	"bytes"
	"sync"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/reports/history"
)

// wiretapBytes is the most that a wiretap keeps, far more than one healthy transfer takes.
const wiretapBytes = 1 << 20

// wiretap keeps the bytes that cross a world's links. The history has only what a fixture could
// read, and a wrong layout is just what it cannot. A nil wiretap keeps nothing.
type wiretap struct {
	// topics are those that a pipeline's broker had at the end.
	topics []string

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

// exchange is a request and its reply, each as it came and as a format reads it.
type exchange struct {
	rawRequest, rawReply string
	request              wire.Request
	reply                wire.Reply
	requestErr, replyErr error
}

// transfer returns the exchange on a link that is most like a transfer: the first that was posted,
// or else the first transfer, or else the last of any kind, since token and health calls come first.
func (t *wiretap) transfer(link history.Link, format wire.Format) exchange {
	t.mu.Lock()
	defer t.mu.Unlock()
	var best exchange
	for _, conn := range t.conns {
		if conn.link != link {
			continue
		}
		for _, ex := range conn.exchanges(format) {
			if ex.request.Op == wire.OpTransfer && ex.reply.Code == wire.CodeOK {
				return ex
			} else if best.request.Op != wire.OpTransfer {
				best = ex
			}
		}
	}
	return best
}

func (o *overheard) exchanges(format wire.Format) (all []exchange) {
	up, down := newReplay(o.up), newReplay(o.down)
	for lost := false; !lost && up.at < len(o.up); {
		var ex exchange
		ex.request, ex.requestErr = format.ReadRequest(up.Reader)
		ex.reply, ex.replyErr = format.ReadReply(down.Reader, ex.request)
		ex.rawRequest, ex.rawReply = up.take(ex.requestErr), down.take(ex.replyErr)
		all, lost = append(all, ex), ex.requestErr != nil
	}
	return all
}

// replay reads bytes again, and knows which of them each message took.
type replay struct {
	*bufio.Reader
	source *bytes.Reader
	data   []byte
	at     int
}

func newReplay(data []byte) *replay {
	source := bytes.NewReader(data)
	return &replay{Reader: bufio.NewReaderSize(source, len(data)+1), source: source, data: data}
}

// take returns the message that was just read or, if it could not be read, all that is left.
func (r *replay) take(err error) string {
	from := r.at
	if r.at = len(r.data); err == nil {
		r.at -= r.source.Len() + r.Buffered()
	}
	return string(r.data[min(from, r.at):r.at])
}
