package chaos

// Tap reads one connection's traffic and finds the protocol points in it. It sees the chunks of
// both directions one at a time, in order, before they go on. A fault at a point acts on the chunk
// that showed it, and on what follows until the other side speaks.
type Tap interface {
	See(Chunk) []Sighting
}

// Chunk is some bytes of a connection. A tap must not change them.
type Chunk struct {
	Data       []byte
	FromClient bool
	// First reports that the other side spoke last, or that these are the client's first bytes.
	First bool
}

// Sighting is a protocol point in a chunk, and the kind of message that it belongs to.
type Sighting struct{ At, Of string }

// Exchanges makes taps for a protocol of requests and replies that take turns. They find AtRequest
// and AtReply. kind names a request from its first bytes; with "" the exchange has no points.
func Exchanges(kind func(head []byte) string) func() Tap {
	return func() Tap { return &exchangeTap{kind: kind} }
}

type exchangeTap struct {
	kind func(head []byte) string
	of   string
}

func (t *exchangeTap) See(c Chunk) []Sighting {
	if !c.First {
		return nil
	}
	at := AtReply
	if c.FromClient {
		at, t.of = AtRequest, t.kind(c.Data)
	}
	if t.of == "" {
		return nil
	}
	return []Sighting{{At: at, Of: t.of}}
}
