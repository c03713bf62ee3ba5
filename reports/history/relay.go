package history

import "strings"

// Outcome is the class of an answer. It is empty for a code that no table lists.
type Outcome string

// The four outcomes, and Silence, which an expectation may name for an attempt with no answer.
const (
	OutcomePosted  Outcome = "posted"
	OutcomeFailed  Outcome = "failed"
	OutcomeNotSent Outcome = "not_sent"
	OutcomeUnknown Outcome = "unknown"
	OutcomeSilence Outcome = "silence"
)

// Words returns the outcome as a sentence has it, such as "not sent".
func (o Outcome) Words() string { return strings.ReplaceAll(string(o), "_", " ") }

// Op is what a request asks for.
type Op string

// The requests. Only a transfer is an attempt or a call.
const (
	OpTransfer Op = "transfer"
	OpLookup   Op = "lookup"
	OpVoid     Op = "void"
)

// Transfer is the details of a payment, without the fields that the target's formats do not carry.
type Transfer struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Amount   int64  `json:"amount"`
	Currency string `json:"currency,omitempty"`
	Memo     string `json:"memo,omitempty"`
}

// Uncarried marks the fields that one of a target's two formats lacks, and that cannot be compared.
type Uncarried struct{ Currency, Memo bool }

// Clear returns a transfer without those fields.
func (u Uncarried) Clear(t Transfer) Transfer {
	if u.Currency {
		t.Currency = ""
	}
	if u.Memo {
		t.Memo = ""
	}
	return t
}

// RelayInputs is what the relay checks need to know of the target and the scenario.
type RelayInputs struct {
	// StandardChannel and StandardCore report which sides speak the standard formats.
	StandardChannel bool `json:"standard_channel,omitempty"`
	StandardCore    bool `json:"standard_core,omitempty"`
	// NoNotSent marks a target that has no code for "not sent".
	NoNotSent bool `json:"no_not_sent,omitempty"`
	// Dedupes marks a core that honours an idempotency key.
	Dedupes bool `json:"dedupes,omitempty"`
	// Internal holds pieces of the core's internal error text, which no channel may see.
	Internal []string      `json:"internal,omitempty"`
	Expect   []Expectation `json:"expect,omitempty"`
}

// Expectation is what a scenario allows for one named request. Outcome and Code speak of that
// request's answer, Calls and Postings of its whole intent. An empty list allows anything.
type Expectation struct {
	Name     string    `json:"name"`
	Outcome  []Outcome `json:"outcome,omitempty"`
	Code     []string  `json:"code,omitempty"`
	Calls    []int     `json:"calls,omitempty"`
	Postings []int     `json:"postings,omitempty"`
	// Before names a request that must still be unanswered when this one is answered.
	Before string `json:"before,omitempty"`
}

// Sent is a request that the channel is about to write. Requests are numbered from 1.
type Sent struct {
	Request int `json:"request"`
	// Name is the step's name. Where several requests share one, it stands for the last.
	Name     string   `json:"name"`
	Intent   string   `json:"intent"`
	Op       Op       `json:"op"`
	Key      string   `json:"key"`
	Transfer Transfer `json:"transfer,omitzero"`
	// Flaw names what is wrong on purpose with the message, and FlawCode is the answer it earns.
	Flaw     string `json:"flaw,omitempty"`
	FlawCode string `json:"flaw_code,omitempty"`
	// Probe marks a transfer sent after the faults were healed. One of the probes must post.
	Probe bool `json:"probe,omitempty"`
}

// Answered is the reply to a request.
type Answered struct {
	Request int     `json:"request"`
	Outcome Outcome `json:"outcome,omitempty"`
	// Code is the relay's own code, or its HTTP status.
	Code string `json:"code,omitempty"`
	// Key, TransactionID and Balance are set where the format carries them.
	Key           *string `json:"key,omitempty"`
	TransactionID *string `json:"transaction_id,omitempty"`
	Balance       *int64  `json:"balance,omitempty"`
	// Malformed says what is wrong with a reply that breaks the format.
	Malformed string `json:"malformed,omitempty"`
	// Text is the start of the reply as it came. It is left out for a well-formed "posted".
	Text string `json:"text,omitempty"`
}

// GaveUp is a request that got no reply.
type GaveUp struct {
	Request int    `json:"request"`
	Reason  string `json:"reason"`
	// TimedOut reports that the channel waited its full time, rather than losing the connection.
	TimedOut bool `json:"timed_out,omitempty"`
	// Stale reports a connection kept from an earlier request, which ended without a byte of reply.
	// The relay may have closed it before this request came.
	Stale bool `json:"stale,omitempty"`
}

// Received is a whole request that core banking has read. They are numbered from 1.
type Received struct {
	Call     int      `json:"call"`
	Op       Op       `json:"op"`
	Key      string   `json:"key"`
	Transfer Transfer `json:"transfer,omitzero"`
	// Malformed says why the core could not read the request.
	Malformed string `json:"malformed,omitempty"`
}

// Posted is money that moved in the core's ledger.
type Posted struct {
	Call          int      `json:"call"`
	Key           string   `json:"key"`
	Transfer      Transfer `json:"transfer"`
	TransactionID string   `json:"transaction_id,omitempty"`
	Balance       int64    `json:"balance"`
}

// Replied is the reply that core banking is about to write. A fault may keep it from arriving.
type Replied struct {
	Call int `json:"call"`
	// Code is the standard code for what the core said, and empty for a reply outside its API.
	Code   string `json:"code,omitempty"`
	Status int    `json:"status,omitempty"`
	// Unprocessed reports a 400 or 500 that promises that nothing was done, so a retry is safe.
	Unprocessed bool `json:"unprocessed,omitempty"`
}

func (Sent) Event() string     { return "channel.sent" }
func (Answered) Event() string { return "channel.answered" }
func (GaveUp) Event() string   { return "channel.gave_up" }
func (Received) Event() string { return "core.received" }
func (Posted) Event() string   { return "core.posted" }
func (Replied) Event() string  { return "core.replied" }

func relayFacts() []decoder {
	return []decoder{
		decoderOf[Sent](), decoderOf[Answered](), decoderOf[GaveUp](),
		decoderOf[Received](), decoderOf[Posted](), decoderOf[Replied](),
	}
}
