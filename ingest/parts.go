package ingest

import (
	"context"
	"net/http"
	"time"

	"github.com/indoubt/indoubt/ingest/store"
	"github.com/indoubt/indoubt/ingest/stream"
	"github.com/indoubt/indoubt/ingest/txn"
)

// Parts are what the roles are built from. A part that no configured role needs may be nil.
type Parts struct {
	Webhooks Webhooks
	Jobs     Jobs
	Source   Source
	Archive  Archive
	Hints    Hints
	Ledger   Ledger
	Outbox   Outbox
	Broker   Broker
	Budgets  stream.Sink
}

// Webhooks reads the provider's wake-ups.
type Webhooks interface {
	// Item gives the item to sync, or "" when the webhook asks for nothing.
	Item(ctx context.Context, header http.Header, body []byte) (string, error)
}

// Jobs hands out each due item at least once. store.Jobs states the contract.
type Jobs interface {
	Register(ctx context.Context, items []string, poll time.Duration) error
	Wake(ctx context.Context, item string) (known bool, err error)
	Claim(ctx context.Context, lease time.Duration) (*store.Job, error)
	Renew(ctx context.Context, job *store.Job, lease time.Duration) error
	Finish(ctx context.Context, job *store.Job, result store.Result) error
}

// Source gives an item's changes after a cursor.
type Source interface {
	Page(ctx context.Context, item, cursor string) (txn.Page, error)
}

// Archive keeps pages as they arrived.
type Archive interface {
	Keep(ctx context.Context, item string, raw []byte) error
}

// Hints remembers the page that each cursor was committed with. It may forget anything, and cannot fail.
type Hints interface {
	Committed(ctx context.Context, item, cursor string, page txn.Page) bool
	Remember(ctx context.Context, item string, page txn.Page)
}

// Ledger stores updates. store.Ledger states the contract.
type Ledger interface {
	Cursor(ctx context.Context, item string) (string, error)
	Commit(ctx context.Context, item, from string, pages txn.Pages) (events int64, err error)
}

// Outbox gives up each committed event at least once.
type Outbox interface {
	Drain(ctx context.Context, publish func(context.Context, []txn.Event) error) error
}

// Broker carries events from the publisher to the consumer.
type Broker interface {
	Publish(ctx context.Context, events []txn.Event) error
	Consume(ctx context.Context, sink stream.Sink) error
}
