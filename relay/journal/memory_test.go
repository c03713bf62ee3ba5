package journal_test

import (
	"testing"

	"github.com/indoubt/indoubt/relay/journal"
	"github.com/indoubt/indoubt/relay/journal/journaltest"
)

func TestMemory(t *testing.T) {
	journaltest.Run(t, func(*testing.T) journal.Journal { return &journal.Memory{} })
}
