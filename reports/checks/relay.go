package checks

import "github.com/indoubt/indoubt/reports/history"

// The checks of a relay.
const (
	DuplicateTransfer  Name = "duplicate-transfer"
	DuplicateCall      Name = "duplicate-call"
	FalseSuccess       Name = "false-success"
	UnrequestedPosting Name = "unrequested-posting"
	FalseFailure       Name = "false-failure"
	FalseNotSent       Name = "false-not-sent"
	NeedlessUnknown    Name = "needless-unknown"
	WrongCode          Name = "wrong-code"
	NoAnswer           Name = "no-answer"
	WrongReply         Name = "wrong-reply"
	LeakedText         Name = "leaked-text"
)

// ChannelResend is a duplicate that the channel caused. It is a note, and fails no relay.
const ChannelResend Name = "channel-resend"

func relayChecks() []Check {
	return []Check{
		{DuplicateTransfer, "The relay never causes a payment to be posted twice."},
		{DuplicateCall, "The relay calls core banking at most once for each time the channel sends."},
		{FalseSuccess, "\"Posted\" means that exactly this payment is in the ledger."},
		{UnrequestedPosting, "Every posting is a payment that somebody asked for."},
		{FalseFailure, "\"Failed\" means that no money moved."},
		{FalseNotSent, "\"Not sent\" means that nothing reached core banking."},
		{NeedlessUnknown, "A request that cannot have left is not answered \"unknown\"."},
		{WrongCode, "Each answer has the standard code for what happened."},
		{NoAnswer, "Every request is answered within the promised time."},
		{WrongReply, "Every reply is well formed, and belongs to its own request."},
		{LeakedText, "Core banking's internal error text never reaches the channel."},
	}
}

func judgeRelay(h history.History) findings {
	t := traceRelay(h)
	var f findings
	for _, in := range t.intents {
		f.duplicateTransfer(t, in)
		f.duplicateCall(t, in)
		f.falseSuccess(in)
		f.falseFailure(t, in)
		f.falseNotSent(t, in)
	}
	f.unrequestedPostings(t)
	f.needlessUnknown(t)
	for _, r := range t.requests {
		f.noAnswer(t, r)
		f.wrongReply(t, r)
		f.wrongCode(t, r)
		f.leakedText(t, r)
	}
	f.expectations(t)
	if t.in.Relay.Dedupes {
		f.notMade = append(f.notMade, DuplicateCall)
	}
	if t.in.Relay.NoNotSent {
		f.notMade = append(f.notMade, NeedlessUnknown)
	}
	if !t.in.Relay.StandardChannel {
		f.notMade = append(f.notMade, WrongCode)
	}
	if len(t.calls) == 0 && f.doubt == "" {
		f.doubt = "the target never called core banking"
	}
	return f
}

func (f *findings) violate(check Name, subject, message string) {
	f.violations = append(f.violations, Violation{Check: check, Subject: subject, Message: message})
}

// violateLate adds a violation that rests on the clock if late is set.
func (f *findings) violateLate(late bool, check Name, subject, message string) {
	f.violations = append(f.violations, Violation{Check: check, Subject: subject, Message: message, Clock: late})
}
