package journal

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/indoubt/indoubt/relay/wire"
)

// Memory is a journal that lasts as long as the value does, for hubs that run in virtual time.
// The zero value is an empty journal.
type Memory struct {
	mu      sync.Mutex
	entries map[string]Entry
	horizon time.Time
}

func (m *Memory) put(e Entry) {
	if m.entries == nil {
		m.entries = map[string]Entry{}
	}
	m.entries[e.Key] = e
}

// Claim implements Journal.
func (m *Memory) Claim(_ context.Context, c Claim) (Entry, bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e, claimed, err := m.entries[c.Key].Claimed(c, m.horizon)
	if claimed {
		m.put(e)
	}
	return e, claimed, err
}

// Release implements Journal.
func (m *Memory) Release(_ context.Context, key string, attempt int, code wire.Code, at time.Time) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if e, changed := m.entries[key].Released(attempt, code, at); changed {
		m.put(e)
	}
	return nil
}

// Decide implements Journal.
func (m *Memory) Decide(_ context.Context, key string, d Decision) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if e, changed := m.entries[key].Decided(key, d); changed {
		m.put(e)
	}
	return nil
}

// Get implements Journal.
func (m *Memory) Get(_ context.Context, key string) (Entry, bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e, found := m.entries[key]
	return e, found, nil
}

// InDoubt implements Journal.
func (m *Memory) InDoubt(_ context.Context, after string, limit int) ([]Entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var open []Entry
	for _, e := range m.entries {
		if e.State == InDoubt && e.Key > after {
			open = append(open, e)
		}
	}
	slices.SortFunc(open, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	return open[:min(limit, len(open))], nil
}

// Expire implements Journal.
func (m *Memory) Expire(_ context.Context, before time.Time) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	dropped := 0
	for key, e := range m.entries {
		if e.Expired(before) {
			delete(m.entries, key)
			dropped++
		}
	}
	if dropped > 0 && before.After(m.horizon) {
		m.horizon = before
	}
	return dropped, nil
}
