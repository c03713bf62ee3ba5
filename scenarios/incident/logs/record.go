// Package logs reads the logs of a channel, a relay and core banking into one list of records.
package logs

import (
	"fmt"
	"strings"
	"time"

	"github.com/indoubt/indoubt/reports/history"
)

// Event is what a line says happened. Events are numbered in the order of a transfer's way, which
// orders the lines of one instant.
type Event uint8

// The events.
const (
	RelayRestarted Event = iota + 1
	ChannelSent
	RelayReceived
	RelayCalled
	CoreReceived
	CorePosted
	CoreReplied
	RelayCallFailed
	RelayAnswered
	ChannelGaveUp
	ChannelAnswered
)

func eventNames() []string {
	return []string{"relay.restarted", "channel.sent", "relay.received", "relay.called", "core.received", "core.posted",
		"core.replied", "relay.call_failed", "relay.answered", "channel.gave_up", "channel.answered"}
}

func (e Event) String() string { return eventNames()[e-1] }

// Side is the system that logs an event.
type Side uint8

// The sides.
const (
	Channel Side = iota
	Relay
	Core
)

func (s Side) String() string { return [...]string{"the channel", "the relay", "core banking"}[s] }

// Side returns the system that logs the event.
func (e Event) Side() Side {
	switch e {
	case ChannelSent, ChannelAnswered, ChannelGaveUp:
		return Channel
	case CoreReceived, CorePosted, CoreReplied:
		return Core
	}
	return Relay
}

// Trouble is how a call to core banking ended, as far as a log tells.
type Trouble uint8

// The troubles. Unprocessed is a 400 or 500, after which a relay may call again.
const (
	Untold Trouble = iota
	TimedOut
	Reset
	Closed
	Gateway
	Garbled
	Unprocessed
)

// Word stands for a text that Set.Text returns. The zero Word is a value that was not logged.
// Records hold no pointers, so that millions of them cost the garbage collector nothing.
type Word uint32

// Details is what a line says of a payment. An Amount of zero was not logged.
type Details struct {
	Amount                   int64
	From, To, Currency, Memo Word
}

// Said is all that a line says. Two lines that say the same may be copies of one.
type Said struct {
	// At is in nanoseconds since 1970, with the map's offset added.
	At int64
	Details
	Key, PostingID Word
	// Code is set only if its outcome is known, since any other may be free text.
	Code    Word
	Event   Event
	Lookup  bool
	Trouble Trouble
	outcome uint8
}

// Record is one line that was understood.
type Record struct {
	Said
	Line int32
	// Run tells apart the scenarios of a history.jsonl.
	Run  int32
	File uint16
	// digits is how many decimals of a second the time has, or minutesOnly.
	digits int8
	// places is how many of the amount's digits are a fraction, until Read has settled the unit.
	places uint8
}

const minutesOnly = -1

func outcomes() [5]history.Outcome {
	return [...]history.Outcome{"", history.OutcomeNotSent, history.OutcomeFailed, history.OutcomeUnknown, history.OutcomePosted}
}

// Outcome returns the class of an answer. It is empty for a code that nothing lists.
func (s *Said) Outcome() history.Outcome {
	if s.Event == ChannelGaveUp {
		return history.OutcomeSilence
	}
	return outcomes()[s.outcome]
}

func (s *Said) setOutcome(outcome history.Outcome) {
	for i, o := range outcomes() {
		if o == outcome {
			s.outcome = uint8(i)
		}
	}
}

// Grain returns the resolution of the line's time.
func (r *Record) Grain() time.Duration {
	if r.digits == minutesOnly {
		return time.Minute
	}
	return time.Second / time.Duration(pow10(int(r.digits)))
}

func pow10(n int) int64 {
	power := int64(1)
	for range n {
		power *= 10
	}
	return power
}

// Set is everything that was read.
type Set struct {
	// Records are in order of time, without copies.
	Records []Record
	Files   []File
	// Notes say what was assumed in reading.
	Notes []string
	// Twins are postings that were dropped as copies, though they may be another node's own.
	Twins []Record

	texts []string
	words map[string]Word
}

// File is the account of one log: each of its lines that is not blank is in one of the counts.
type File struct {
	Name string
	// SafeName is Name without any key, account or memo of the logs.
	SafeName string
	// Read lines are in Records. Copies repeat one of those. Routine lines, such as a header, are
	// known to say nothing of a transfer.
	Read, Copies, Routine int
	// Unmatched lines name no event. Damaged lists the lines that do, or may, and cannot be used.
	Unmatched int
	Damaged   []int32
	Samples   []Sample
	// Hub marks the log of indoubt's hub. Promised lists the relay's features, where the log tells.
	Hub      bool
	Promised []history.Feature

	unitKnown, zoneAssumed bool
}

// Sample is a line that was not used. Why never quotes it.
type Sample struct {
	Line      int
	Text, Why string
	Damaged   bool
}

// Text returns what a word stands for.
func (s *Set) Text(w Word) string { return s.texts[w] }

// Words returns one more than the highest Word.
func (s *Set) Words() int { return len(s.texts) }

// Place returns a record's file and line.
func (s *Set) Place(r *Record) string { return fmt.Sprintf("%s:%d", s.Files[r.File].Name, r.Line) }

func (s *Set) word(text string) Word {
	if text == "" {
		return 0
	}
	w, known := s.words[text]
	if !known {
		text, w = strings.Clone(text), Word(len(s.texts)) // a clone does not keep its line alive
		s.words[text], s.texts = w, append(s.texts, text)
	}
	return w
}
