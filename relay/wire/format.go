// Package wire reads and writes the messages on both sides of a relay: channel to relay, and
// relay to core banking. The hub and the fixtures share it, so each format is written once.
package wire

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"time"
)

// Format is one way to put requests and replies on a byte stream. It keeps no state and is safe
// for concurrent use.
type Format interface {
	// AppendRequest appends a whole request, framing included.
	AppendRequest(dst []byte, req Request) ([]byte, error)
	// ReadRequest reads one request to its end. It returns io.EOF if the stream ends before the
	// first byte, the stream's error or io.ErrUnexpectedEOF inside a message, and *Malformed for
	// bytes that break the format. With an error, the Request holds what was understood so far:
	// Op is set as soon as the bytes tell it, and AppendReply can answer a malformed request.
	ReadRequest(r *bufio.Reader) (Request, error)
	// AppendReply appends the whole reply to a request.
	AppendReply(dst []byte, to Request, reply Reply) ([]byte, error)
	// ReadReply reads one reply to its end, with the errors of ReadRequest.
	ReadReply(r *bufio.Reader, to Request) (Reply, error)
	// Traits says what the format can carry.
	Traits() Traits
}

// Op is what a request asks for.
type Op string

// The requests that a format tells apart.
const (
	OpTransfer Op = "transfer"
	OpLookup   Op = "lookup"
	OpVoid     Op = "void"
	// OpStats asks core banking for its counts.
	OpStats Op = "stats"
	// OpOther is a token or health call, or an unknown path. AppendReply answers it from the
	// format's canned replies, or with "no such thing", whatever the Reply holds.
	OpOther Op = "other"
)

// Transfer is the details of one payment. Amount is in minor units.
type Transfer struct {
	From     string
	To       string
	Amount   int64
	Currency string
	Memo     string
}

// Request is a request in any format.
type Request struct {
	Op       Op
	Key      string
	Transfer Transfer
	// Route is the transaction code, in formats that have one. Empty means the Op's own.
	Route   string
	Channel string
	SentAt  time.Time
	// Echo is what ReadRequest kept for AppendReply, such as the header to send back.
	Echo []byte
	// Close reports that the sender wants the connection closed after the reply.
	Close bool
}

// Receipt is what core banking says of a transfer that it posted.
type Receipt struct {
	TransactionID string
	Balance       int64
	PostedAt      time.Time
}

// Reply is a reply in any format.
type Reply struct {
	// Code is the reply's meaning. A format whose table names only an outcome gives that outcome's
	// general code. It is empty after reading a reply that the table does not list. Writing an
	// empty Code sends Status, Result, Headers and Text as they are.
	Code Code
	// Status is the HTTP status, and zero in other formats.
	Status int
	// Result is the format's own code, as it stands on the wire.
	Result string
	// Key is the key that the reply names, in formats that echo it.
	Key     string
	Receipt Receipt
	// Headers are extra HTTP headers to write.
	Headers []Header
	// Text is the error text or raw body to write. After reading, it is the message as it came,
	// without its length or HTTP headers. A frame's is converted from its character set.
	Text string
	// Close reports that the connection cannot carry another request.
	Close bool
}

// Header is one HTTP header.
type Header struct{ Name, Value string }

// Traits is what a harness must know to choose values and scenarios for a format.
type Traits struct {
	// Standard marks indoubt's own channel layout or core API, with its exact table of codes.
	Standard bool
	HTTP     bool
	// KeyLength and AccountLength are the most characters that fit, or zero for no limit.
	KeyLength     int
	AccountLength int
	// DigitKeys reports that a key may hold only digits.
	DigitKeys bool
	// Currency and Memo report whether requests carry those fields.
	Currency bool
	Memo     bool
	// ReplyKey, ReplyID and ReplyBalance report which fields a "posted" reply carries.
	ReplyKey     bool
	ReplyID      bool
	ReplyBalance bool
	// NotSent reports that some reply means "not sent".
	NotSent bool
	// MemoLength and IDLength are the most bytes of a memo and of a transaction id, or zero for no
	// limit. DigitIDs reports that a transaction id may hold only digits.
	MemoLength int
	IDLength   int
	DigitIDs   bool
	// Lookup and Void report that the format has those calls.
	Lookup bool
	Void   bool
}

const (
	// maxMessage is the most bytes in a frame or an HTTP body.
	maxMessage = 1 << 20
	// maxHead is the most bytes of HTTP headers, which have to fit in the reader.
	maxHead = 16 << 10
)

// NewReader has room for the longest head that a format allows. A frame of any length passes through
// a small buffer, which thousands of idle connections each hold.
func NewReader(format Format, r io.Reader) *bufio.Reader {
	if format.Traits().HTTP {
		return bufio.NewReaderSize(r, maxHead)
	}
	return bufio.NewReaderSize(r, 1024)
}

// ErrInexpressible marks a value, request or reply that a format has no way to write.
var ErrInexpressible = errors.New("the format cannot express it")

// Malformed describes bytes that break a format.
type Malformed struct {
	// Field names the part that is wrong, and Offset is its first byte, counted from the start of
	// the frame or of the HTTP body. It is -1 for a field that is missing or outside the body.
	Field  string
	Offset int
	Reason string
	// Lost reports that the next message cannot be found, so the connection has to end.
	Lost bool
}

func (m *Malformed) Error() string {
	if m.Offset < 0 {
		return m.Field + ": " + m.Reason
	}
	return fmt.Sprintf("%s at byte %d: %s", m.Field, m.Offset, m.Reason)
}
