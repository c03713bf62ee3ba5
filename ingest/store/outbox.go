package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/indoubt/indoubt/ingest/txn"
)

const outboxBatch = 2000

// Outbox holds the events that the broker has not acknowledged.
type Outbox struct{ DB *DB }

// Drain hands publish every event in the outbox, in batches, and deletes each batch that it accepts.
// Ids are not given out in commit order, so no position is kept from one call to the next.
func (o Outbox) Drain(ctx context.Context, publish func(context.Context, []txn.Event) error) error {
	var first *int64
	err := o.DB.Do(ctx, func(conn *pgx.Conn) error {
		return conn.QueryRow(ctx, `SELECT min(id) FROM outbox`).Scan(&first)
	})
	if err != nil || first == nil {
		return err
	}
	for from, full := *first, true; full && err == nil; {
		err = o.DB.Transact(ctx, func(tx pgx.Tx) error {
			rows, _ := tx.Query(ctx, `
				WITH taken AS (
					DELETE FROM outbox
					WHERE ctid = ANY (ARRAY(SELECT ctid FROM outbox WHERE id >= $1 ORDER BY id LIMIT $2 FOR UPDATE SKIP LOCKED))
					RETURNING *
				)
				SELECT `+EventColumns+` FROM taken ORDER BY id`, from, outboxBatch)
			events, last, err := ScanEvents(rows)
			from, full = last+1, len(events) == outboxBatch
			if err != nil || len(events) == 0 {
				return err
			}
			return publish(ctx, events)
		})
	}
	return err
}

// EventColumns are the columns of the outbox that ScanEvents reads.
const EventColumns = `id, type, version, account_id, transaction_id, amount, currency, date, pending, category, name`

// ScanEvents reads rows of the outbox, and gives the id of the last.
func ScanEvents(rows pgx.Rows) (events []txn.Event, last int64, err error) {
	e := txn.Event{Format: txn.EventFormat}
	var date time.Time
	_, err = pgx.ForEachRow(rows, []any{
		&last, (*string)(&e.Type), &e.Version, &e.Account, &e.ID, &e.Amount, &e.Currency, &date, &e.Pending, &e.Category, &e.Name,
	}, func() error {
		e.Date = date.Format(time.DateOnly)
		events = append(events, e)
		return nil
	})
	return events, last, err
}
