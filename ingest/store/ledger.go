package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/indoubt/indoubt/ingest/txn"
)

// ErrCursorMoved means that another sync of the item committed first.
var ErrCursorMoved = errors.New("another sync has moved the item's cursor")

// Ledger holds the transactions, and each item's place in the provider's history.
type Ledger struct{ DB *DB }

// Cursor gives the item's committed cursor, which is empty before its first sync.
func (l Ledger) Cursor(ctx context.Context, item string) (cursor string, err error) {
	err = l.DB.Do(ctx, func(conn *pgx.Conn) error {
		return conn.QueryRow(ctx, `SELECT coalesce((SELECT cursor FROM cursors WHERE item_id = $1), '')`, item).Scan(&cursor)
	})
	return cursor, err
}

// Commit stores the update that follows cursor from: its rows, events and cursor together, or none of
// them. It holds one page at a time, and gives the number of events.
func (l Ledger) Commit(ctx context.Context, item, from string, pages txn.Pages) (events int64, err error) {
	err = l.DB.Transact(ctx, func(tx pgx.Tx) error {
		if err := LockCursor(ctx, tx, item, from); err != nil {
			return err
		}
		next := from
		for page, err := range pages {
			if err != nil {
				return err
			}
			written, err := WritePage(ctx, tx, item, page)
			if err != nil {
				return err
			}
			events, next = events+written, page.Next
		}
		if events > 0 {
			return SaveCursor(ctx, tx, item, next)
		}
		// A repeat need not wait for the disk. A crash that loses it also loses the end of its job,
		// which commits later, so the same pages are fetched again.
		_, err := tx.Exec(ctx, saveCursorSQL+` RETURNING set_config('synchronous_commit', 'off', true)`, item, next)
		return err
	})
	return events, err
}

// LockCursor is the comparing half of the compare-and-set. Until tx ends, no other sync of the item writes.
func LockCursor(ctx context.Context, tx pgx.Tx, item, from string) error {
	var current string
	err := tx.QueryRow(ctx, `
		INSERT INTO cursors VALUES ($1, '') ON CONFLICT (item_id) DO UPDATE SET cursor = cursors.cursor
		RETURNING cursor`, item).Scan(&current)
	if err == nil && current != from {
		return ErrCursorMoved
	}
	return err
}

const saveCursorSQL = `UPDATE cursors SET cursor = $2 WHERE item_id = $1`

// SaveCursor sets the cursor that LockCursor locked.
func SaveCursor(ctx context.Context, tx pgx.Tx, item, cursor string) error {
	_, err := tx.Exec(ctx, saveCursorSQL, item, cursor)
	return err
}

const removeSQL = `
WITH changed AS (
	INSERT INTO transactions AS t (item_id, account_id, transaction_id, version, removed)
	SELECT $1, account_id, transaction_id, 0, true FROM unnest($2::text[], $3::text[]) p (account_id, transaction_id)
	ON CONFLICT (account_id, transaction_id) DO UPDATE SET removed = true, version = t.version + 1
	WHERE NOT t.removed
	RETURNING t.*
)
INSERT INTO outbox (type, version, account_id, transaction_id, amount, currency, date, pending, category, name)
SELECT 'removed', version, account_id, transaction_id, amount, currency, date, pending, category, name
FROM changed WHERE version > 0`

// The look-up keeps repeats away from ON CONFLICT, which would lock, and so write, every row that it meets.
const upsertSQL = `
WITH changed AS (
	INSERT INTO transactions AS t (item_id, version, account_id, transaction_id, amount, currency, date, pending, category, name)
	SELECT $1, 1, p.* FROM (
		SELECT unnest($2::text[]), unnest($3::text[]), unnest($4::bigint[]), unnest($5::text[]),
		       unnest($6::date[]), unnest($7::boolean[]), unnest($8::text[]), unnest($9::text[])
	) p (account_id, transaction_id, amount, currency, date, pending, category, name)
	WHERE (
		SELECT t.removed OR (t.amount, t.currency, t.date, t.pending, t.category, t.name)
		                  = (p.amount, p.currency, p.date, p.pending, p.category, p.name)
		FROM transactions t WHERE t.account_id = p.account_id AND t.transaction_id = p.transaction_id
	) IS NOT TRUE
	ON CONFLICT (account_id, transaction_id) DO UPDATE
	SET version = t.version + 1, amount = excluded.amount, currency = excluded.currency, date = excluded.date,
	    pending = excluded.pending, category = excluded.category, name = excluded.name
	WHERE NOT t.removed
	RETURNING t.*
)
INSERT INTO outbox (type, version, account_id, transaction_id, amount, currency, date, pending, category, name)
SELECT CASE version WHEN 1 THEN 'added' ELSE 'modified' END,
       version, account_id, transaction_id, amount, currency, date, pending, category, name
FROM changed`

// WritePage applies a page in one round trip, and gives the number of events. Removals go first, so
// that a consumer drops a hold before it counts the posting.
func WritePage(ctx context.Context, tx pgx.Tx, item string, page txn.Page) (events int64, err error) {
	var batch pgx.Batch
	count := func(tag pgconn.CommandTag) error {
		events += tag.RowsAffected()
		return nil
	}
	upserts, removed := page.Collapse()
	if len(removed) > 0 {
		accounts, ids := make([]string, len(removed)), make([]string, len(removed))
		for i, key := range removed {
			accounts[i], ids[i] = key.Account, key.ID
		}
		batch.Queue(removeSQL, item, accounts, ids).Exec(count)
	}
	if len(upserts) > 0 {
		c, err := columnsOf(upserts)
		if err != nil {
			return 0, err
		}
		batch.Queue(upsertSQL, item, c.accounts, c.ids, c.amounts, c.currencies, c.dates, c.pending, c.categories, c.names).Exec(count)
	}
	queueRejected(&batch, "item "+item, page.Rejected)
	if batch.Len() > 0 {
		err = tx.SendBatch(ctx, &batch).Close()
	}
	return events, err
}

func queueRejected(batch *pgx.Batch, source string, records []txn.Rejected) {
	for _, r := range records {
		batch.Queue(`
			INSERT INTO rejected (digest, source, reason, record)
			VALUES (sha256(convert_to($1, 'UTF8') || coalesce($3::bytea, '')), $1, $2, coalesce($3, ''))
			ON CONFLICT DO NOTHING`, source, txn.Printable(r.Reason), r.Record)
	}
}
