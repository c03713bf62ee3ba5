// Package taps finds a pipeline's protocol points in its traffic with PostgreSQL, Kafka and Redis,
// and tells which of the provider's updates each one belongs to.
package taps

import (
	"bytes"
	"slices"
	"strconv"
	"sync"

	"github.com/indoubt/indoubt/chaos"
)

// IDPrefix starts every transaction id. The rest is lower-case letters, digits, hyphens and underscores.
const IDPrefix = "txn_"

const maxIDLength = 64

// Of is a point's chaos.Sighting.Of for an update.
func Of(update int) string { return strconv.Itoa(update) }

// Marks knows an update by what must travel with it, whatever the pipeline's tables and messages
// look like: its transactions' ids, and its cursors. The zero Marks knows none.
type Marks struct {
	mu      sync.RWMutex
	ids     map[string]int
	cursors map[string]int
}

// mark is a sign of an update in some bytes. cursor is empty for an id.
type mark struct {
	update int
	cursor string
}

// Add notes that a page of an update has been served. An id belongs to the last update that had it.
func (m *Marks) Add(update int, ids []string, cursor string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.ids == nil {
		m.ids, m.cursors = map[string]int{}, map[string]int{}
	}
	for _, id := range ids {
		m.ids[id] = update
	}
	m.cursors[cursor] = update
}

// stored forgets the cursors of a commit. Every later poll may write them again, and carries no update.
func (m *Marks) stored(marks []mark) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, found := range marks {
		delete(m.cursors, found.cursor)
	}
}

// find adds the marks in data to those already found.
func (m *Marks) find(found []mark, data []byte) []mark {
	m.mu.RLock()
	defer m.mu.RUnlock()
	add := func(sign mark) {
		if !slices.Contains(found, sign) {
			found = append(found, sign)
		}
	}
	for cursor, update := range m.cursors {
		if bytes.Contains(data, []byte(cursor)) {
			add(mark{update, cursor})
		}
	}
	for {
		at := bytes.Index(data, []byte(IDPrefix))
		if at < 0 {
			return found
		}
		// Nothing says where an id ends in a binary format, so the longest known one is taken.
		for end := min(at+maxIDLength, len(data)); end > at; end-- {
			if update, ok := m.ids[string(data[at:end])]; ok {
				add(mark{update: update})
				break
			}
		}
		data = data[at+len(IDPrefix):]
	}
}

// sight adds a point, once for each update that the marks show.
func sight(sightings []chaos.Sighting, at string, marks []mark) []chaos.Sighting {
	start := len(sightings)
	for _, found := range marks {
		if s := (chaos.Sighting{At: at, Of: Of(found.update)}); !slices.Contains(sightings[start:], s) {
			sightings = append(sightings, s)
		}
	}
	return sightings
}
