package taps

import (
	"bytes"
	"encoding/binary"

	"github.com/indoubt/indoubt/chaos"
)

// AtCommit is the message that would commit a write: COMMIT, or the end of an autocommitted
// statement. Its reply is chaos.AtCommitted.
const AtCommit = "commit"

// The codes that a client may send ahead of its startup message, to ask for TLS or GSSAPI.
const (
	sslRequest = 80877103
	gssRequest = 80877104
)

// Postgres makes taps that find AtCommit and chaos.AtCommitted, for each transaction that writes
// and carries an update. committed is called after any transaction that wrote, and its reply waits.
func Postgres(marks *Marks, committed func()) func() chaos.Tap {
	return func() chaos.Tap {
		// The first round is the startup's.
		return &postgres{marks: marks, committed: committed, statements: map[string][]effect{}, portals: map[string][]effect{},
			work: &work{}, asked: []round{nil}}
	}
}

// work is one transaction, explicit or not.
type work struct {
	wrote bool
	marks []mark
}

// round is the transactions that one Query, or the messages up to one Sync, would commit. The server
// ends each round with ReadyForQuery, in order.
type round []*work

// postgres follows a connection from the client's side, since it must know a commit before the
// server sees it. ReadyForQuery corrects it where a statement has failed.
type postgres struct {
	marks     *Marks
	committed func()

	up, down          frames
	started, declined bool // declined: the server owes a one-byte answer about TLS
	// statements and portals are those of the extended protocol, by name.
	statements, portals map[string][]effect

	work     *work
	explicit bool
	// copying is the message that began a COPY FROM STDIN, whose round lasts until its data ends.
	copying byte
	asking  round
	asked   []round
	failed  bool

	sightings []chaos.Sighting
}

func (p *postgres) See(chunk chaos.Chunk) []chaos.Sighting {
	p.sightings = nil
	if chunk.FromClient {
		p.up.add(chunk.Data)
		p.readClient()
		return p.sightings
	}
	data := chunk.Data
	if p.declined && len(data) > 0 {
		p.declined, data = false, data[1:]
	}
	p.down.add(data)
	for message := p.down.next(1, 1); message != nil; message = p.down.next(1, 1) {
		p.fromServer(message[0], message[5:])
	}
	return p.sightings
}

func (p *postgres) readClient() {
	for !p.started {
		message := p.up.next(0, 0) // these have no type byte
		if len(message) < 8 {
			return
		}
		code := binary.BigEndian.Uint32(message[4:])
		p.declined = code == sslRequest || code == gssRequest
		p.started = !p.declined
	}
	for message := p.up.next(1, 1); message != nil; message = p.up.next(1, 1) {
		p.fromClient(message[0], message[5:])
	}
}

func (p *postgres) fromClient(kind byte, body []byte) {
	first, rest := cString(body)
	second, _ := cString(rest)
	switch kind {
	case 'Q':
		p.run(kind, effects(first), body)
		p.endRound()
	case 'P':
		p.statements[first] = effects(second)
		p.note(body)
	case 'B':
		p.portals[first] = p.statements[second]
		p.note(body)
	case 'E':
		p.run(kind, p.portals[first], nil)
	case 'S', 'F': // Sync, FunctionCall
		p.endRound()
	case 'd': // CopyData
		p.note(body)
	case 'c', 'f': // CopyDone, CopyFail
		simple := p.copying == 'Q'
		if p.copying = 0; simple {
			p.endRound()
		}
	}
}

func cString(data []byte) (text string, rest []byte) {
	head, rest, _ := bytes.Cut(data, []byte{0})
	return string(head), rest
}

func (p *postgres) note(data []byte) { p.work.marks = p.marks.find(p.work.marks, data) }

// run follows a message's statements. text is the message if it has their values in it.
func (p *postgres) run(kind byte, statements []effect, text []byte) {
	for _, statement := range statements {
		switch statement {
		case begins:
			p.explicit = true
		case commits:
			p.commit()
		case rollsBack:
			p.work, p.explicit = &work{}, false
		case copiesIn:
			p.work.wrote, p.copying = true, kind
		case writes:
			p.work.wrote = true
			p.note(text)
		case reads:
			p.note(text)
		}
	}
}

func (p *postgres) commit() {
	if p.work.wrote {
		p.sightings = sight(p.sightings, AtCommit, p.work.marks)
		p.asking = append(p.asking, p.work)
	}
	p.work, p.explicit = &work{}, false
}

func (p *postgres) endRound() {
	if p.copying != 0 { // the server ignores a Sync in the middle of a COPY
		return
	}
	if !p.explicit {
		p.commit()
	}
	p.asked, p.asking = append(p.asked, p.asking), nil
}

func (p *postgres) fromServer(kind byte, body []byte) {
	switch kind {
	case 'D': // a publisher carries an update by reading it
		if len(p.asked) > 0 && len(p.asked[0]) > 0 {
			last := p.asked[0][len(p.asked[0])-1]
			last.marks = p.marks.find(last.marks, body)
		} else if p.explicit {
			p.note(body)
		}
	case 'E':
		p.failed = true
	case 'C':
		p.failed = p.failed || bytes.HasPrefix(body, []byte("ROLLBACK"))
	case 'Z':
		p.ready(body)
	}
}

func (p *postgres) ready(status []byte) {
	var done round
	if len(p.asked) > 0 {
		done, p.asked = p.asked[0], p.asked[1:]
	} else {
		p.copying, p.asking = 0, nil // a COPY was refused
	}
	if !p.failed && len(done) > 0 {
		p.committed()
		for _, w := range done {
			p.sightings = sight(p.sightings, chaos.AtCommitted, w.marks)
			p.marks.stored(w.marks)
		}
	}
	p.failed = false
	if len(p.asked) == 0 && len(p.asking) == 0 && p.copying == 0 {
		if p.explicit = string(status) != "I"; !p.explicit {
			p.work = &work{}
		}
	}
}
