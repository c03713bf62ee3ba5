package logs

import (
	"fmt"
	"io"
	"strconv"

	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/reports/history"
)

// This file knows indoubt's own output: the hub's log and a run's history. The hub's messages are
// spelled out here so that a program which reads logs does not link the hub.

const (
	hubStarted  = "relay.started"
	hubReceived = "relay.received"
	hubDropped  = "log.dropped"
)

func hubRoutine() []string {
	return []string{"relay.settled", "relay.stopped", "relay.malformed", "relay.reply_unwritable", "relay.accept_failed",
		"journal.failed", "journal.expired", "admin.started", "admin.failed"}
}

func hubFeatures() []history.Feature {
	return []history.Feature{history.FeatureResend, history.FeatureLookup, history.FeatureRestart}
}

// refusedByHub reports a line about a message that was no transfer and no lookup.
func refusedByHub(values *row) bool {
	code, op := wire.Code(values[colCode]), wire.Op(values[colOp])
	return values[colMessage] != "" && (op == wire.OpOther || code == wire.CodeMalformed && values[colKey] == "")
}

// readHistory takes from a history.jsonl what logs could have told.
func (r *reader) readHistory(in io.Reader) error {
	_, histories, err := history.Read(in)
	if err != nil {
		return fmt.Errorf("%s: %w", r.file.Name, err)
	}
	r.file.unitKnown = true
	line := int32(1)
	r.file.Routine++
	for i, h := range histories {
		line++
		r.file.Routine++
		r.file.Promised = h.Inputs.Features
		// Every scenario uses the same few accounts, and a repeated one the same keys.
		t := translator{set: r.set, suffix: "@" + strconv.Itoa(i+1), requests: map[int]Said{}, calls: map[int]Said{}}
		for _, event := range h.Events {
			line++
			said := t.translate(event.Fact)
			if said.Event == 0 || h.Inputs.Kind != history.KindRelay {
				r.file.Routine++
				continue
			}
			said.At = h.Inputs.StartedAt.Add(event.At + r.dialect.Offset).UnixNano()
			r.set.Records = append(r.set.Records, Record{Said: said, Line: line, Run: int32(i + 1), File: r.number, digits: 9})
		}
	}
	return r.set.checkSize()
}

type translator struct {
	set             *Set
	suffix          string
	requests, calls map[int]Said
}

func (t translator) said(event Event, op history.Op, key string, transfer history.Transfer) Said {
	s := Said{Event: event, Lookup: op != history.OpTransfer, Key: t.set.word(key + t.suffix)}
	if !s.Lookup {
		s.Details = Details{transfer.Amount, t.set.word(transfer.From + t.suffix), t.set.word(transfer.To + t.suffix),
			t.set.word(transfer.Currency), t.set.word(transfer.Memo)}
	}
	return s
}

// sequel is an event of the request or call that began with first. It is none if that was left out.
func sequel(first Said, event Event) Said {
	if first.Event == 0 {
		return Said{}
	}
	return Said{Event: event, Key: first.Key, Lookup: first.Lookup}
}

func (t translator) translate(fact history.Fact) (s Said) {
	switch f := fact.(type) {
	case history.Sent:
		if f.Flaw == "" {
			s = t.said(ChannelSent, f.Op, f.Key, f.Transfer)
			t.requests[f.Request] = s
		}
	case history.Answered:
		s = sequel(t.requests[f.Request], ChannelAnswered)
		s.Code = t.set.word(f.Code)
		s.setOutcome(f.Outcome)
	case history.GaveUp:
		s = sequel(t.requests[f.Request], ChannelGaveUp)
	case history.Received:
		s = t.said(CoreReceived, f.Op, f.Key, f.Transfer)
		t.calls[f.Call] = s
	case history.Posted:
		s = t.said(CorePosted, history.OpTransfer, f.Key, f.Transfer)
		s.PostingID = t.set.word(f.TransactionID)
	case history.Replied:
		if s = sequel(t.calls[f.Call], CoreReplied); f.Unprocessed {
			s.Trouble = Unprocessed
		} else if f.Code != string(wire.CodeTargetError) {
			s.Trouble = troubleOf("", strconv.Itoa(f.Status))
		}
	case history.Started:
		if f.Restart {
			s.Event = RelayRestarted
		}
	}
	return s
}
