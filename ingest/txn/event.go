package txn

import (
	"encoding/json"
	"fmt"
)

// EventFormat is the version of the event's JSON. Adding a field does not change it.
const EventFormat = 1

// Change says what happened to a transaction.
type Change string

// The changes that an event can announce.
const (
	Added    Change = "added"
	Modified Change = "modified"
	Removed  Change = "removed"
)

// Event is a committed change. It carries the whole transaction, so the highest version seen is all
// that a consumer needs. A removal carries the last content.
type Event struct {
	Format  int    `json:"format"`
	Type    Change `json:"type"`
	Version int64  `json:"version"`
	Transaction
}

// ParseEvent reads an event's JSON.
func ParseEvent(data []byte) (Event, error) {
	var e Event
	if err := json.Unmarshal(data, &e); err != nil {
		return e, err
	}
	switch {
	case e.Format != EventFormat:
		return e, fmt.Errorf("event format %d is not known to this release", e.Format)
	case e.Type != Added && e.Type != Modified && e.Type != Removed:
		return e, fmt.Errorf("event type %.20q is not added, modified or removed", e.Type)
	case e.Version < 1:
		return e, fmt.Errorf("event version %d is below 1", e.Version)
	}
	return e, e.Validate()
}

// Offsets gives, for each partition of a topic, the offset of the next record to read.
type Offsets map[int32]int64

// Batch is a run of records read from a topic.
type Batch struct {
	// Topic tells a topic from an earlier one of the same name.
	Topic    string
	Events   []Event
	Rejected []Rejected
	// Next covers the partitions that the batch came from.
	Next Offsets
}
