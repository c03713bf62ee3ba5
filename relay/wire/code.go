package wire

// Outcome is the class of an answer: what the channel may conclude about the money.
type Outcome string

// The four outcomes.
const (
	Posted  Outcome = "posted"
	Failed  Outcome = "failed"
	NotSent Outcome = "not_sent"
	Unknown Outcome = "unknown"
)

// Code is a standard response code. Every format's own codes are read into these.
type Code string

// The codes that a channel can get.
const (
	CodeOK                Code = "0000"
	CodeInsufficientFunds Code = "B201"
	CodeAccountNotFound   Code = "B202"
	CodeLimitExceeded     Code = "B203"
	CodeRejected          Code = "B299"
	CodeNoRoute           Code = "E101"
	CodeMalformed         Code = "E102"
	CodeKeyReused         Code = "E103"
	CodeTargetError       Code = "E500"
	CodeUnknown           Code = "E901"
	CodeNotSent           Code = "E902"
	CodeBusy              Code = "E903"
	CodeVoided            Code = "E904"
)

// What only core banking says. These never reach a channel.
const (
	// CodeBadRequest is a request that the core could not read, which the channel sees as E500.
	CodeBadRequest Code = "bad-request"
	CodeInProgress Code = "in-progress"
	CodeNotFound   Code = "not-found"
)

// Outcome returns the code's class, or "" for a code that is not standard.
func (c Code) Outcome() Outcome {
	switch c {
	case CodeOK:
		return Posted
	case CodeInsufficientFunds, CodeAccountNotFound, CodeLimitExceeded, CodeRejected,
		CodeKeyReused, CodeTargetError, CodeVoided, CodeBadRequest:
		return Failed
	case CodeNoRoute, CodeMalformed, CodeNotSent, CodeBusy:
		return NotSent
	case CodeUnknown, CodeInProgress, CodeNotFound:
		return Unknown
	}
	return ""
}

// GeneralCode returns the code that says the outcome and nothing more, or "" for no outcome.
func (o Outcome) GeneralCode() Code {
	switch o {
	case Posted:
		return CodeOK
	case Failed:
		return CodeRejected
	case NotSent:
		return CodeNotSent
	case Unknown:
		return CodeUnknown
	}
	return ""
}
