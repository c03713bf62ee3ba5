package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/indoubt/indoubt/relay/journal"
	"github.com/indoubt/indoubt/relay/wire"
)

const selectEntries = `SELECT key, state, attempt, details, target, deadline, code, transaction_id, balance,
	posted_at, changed_at FROM hub_journal `

func scanEntry(row pgx.Row) (journal.Entry, error) {
	var e journal.Entry
	var details []byte
	err := row.Scan(&e.Key, &e.State, &e.Attempt, &details, &e.Target, (*zeronull.Timestamptz)(&e.Deadline), &e.Code,
		&e.Receipt.TransactionID, &e.Receipt.Balance, (*zeronull.Timestamptz)(&e.Receipt.PostedAt), &e.ChangedAt)
	copy(e.Details[:], details)
	e.Deadline, e.Receipt.PostedAt, e.ChangedAt = e.Deadline.UTC(), e.Receipt.PostedAt.UTC(), e.ChangedAt.UTC()
	return e, err
}

// Claim implements journal.Journal. The batch is one transaction, and its first statement locks
// the row even where it changes nothing.
func (j *Journal) Claim(ctx context.Context, c journal.Claim) (journal.Entry, bool, error) {
	var batch pgx.Batch
	var e journal.Entry
	var claimed bool
	batch.Queue(`INSERT INTO hub_journal AS j (key, state, attempt, details, target, deadline, code, changed_at)
		VALUES ($1, 'in_doubt', 1, $2, $3, $4, $5, $6)
		ON CONFLICT (key) DO UPDATE SET state = 'in_doubt', attempt = j.attempt + 1, target = $3, deadline = $4,
			code = $5, changed_at = $6
		WHERE j.state = 'released' AND j.details = $2
		RETURNING 1`,
		c.Key, c.Details[:], c.Target, c.Deadline, wire.CodeUnknown, c.At,
	).Query(func(rows pgx.Rows) error {
		claimed = rows.Next()
		return nil
	})
	// A statement of its own sees the horizon of an Expire that the insert had to wait for. Only a
	// row that this transaction made is taken back.
	batch.Queue(`DELETE FROM hub_journal WHERE key = $1 AND attempt = 1 AND state = 'in_doubt'
		AND xmin = pg_current_xact_id()::xid AND $2 < (SELECT horizon FROM hub_journal_horizon)`,
		c.Key, zeronull.Timestamptz(c.SentAt))
	batch.Queue(selectEntries+`WHERE key = $1`, c.Key).Query(func(rows pgx.Rows) (err error) {
		if rows.Next() {
			e, err = scanEntry(rows)
		}
		return err
	})
	if err := j.pool.SendBatch(ctx, &batch).Close(); err != nil {
		return journal.Entry{}, false, err
	}
	if e.State == "" {
		return e, false, journal.ErrTooOld
	}
	return e, claimed, nil
}

// Release implements journal.Journal.
func (j *Journal) Release(ctx context.Context, key string, attempt int, code wire.Code, at time.Time) error {
	_, err := j.pool.Exec(ctx, `UPDATE hub_journal SET state = 'released', code = $3, changed_at = $4
		WHERE key = $1 AND attempt = $2 AND state = 'in_doubt'`, key, attempt, code, at)
	return err
}

// Decide implements journal.Journal.
func (j *Journal) Decide(ctx context.Context, key string, d journal.Decision) error {
	_, err := j.pool.Exec(ctx, `INSERT INTO hub_journal AS j (key, state, code, transaction_id, balance, posted_at, changed_at)
		VALUES ($1, 'decided', $2, $3, $4, $5, $6)
		ON CONFLICT (key) DO UPDATE SET state = 'decided', code = $2, transaction_id = $3, balance = $4,
			posted_at = $5, changed_at = $6
		WHERE j.state <> 'decided'`,
		key, d.Code, d.Receipt.TransactionID, d.Receipt.Balance, zeronull.Timestamptz(d.Receipt.PostedAt), d.At)
	return err
}

// Get implements journal.Journal.
func (j *Journal) Get(ctx context.Context, key string) (journal.Entry, bool, error) {
	e, err := scanEntry(j.pool.QueryRow(ctx, selectEntries+`WHERE key = $1`, key))
	if errors.Is(err, pgx.ErrNoRows) {
		return journal.Entry{}, false, nil
	}
	return e, err == nil, err
}

// InDoubt implements journal.Journal.
func (j *Journal) InDoubt(ctx context.Context, after string, limit int) ([]journal.Entry, error) {
	rows, err := j.pool.Query(ctx, selectEntries+`WHERE state = 'in_doubt' AND key > $1 ORDER BY key LIMIT $2`, after, limit)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (journal.Entry, error) { return scanEntry(row) })
}

// Expire implements journal.Journal, in short transactions that pass over rows in use.
func (j *Journal) Expire(ctx context.Context, before time.Time) (int, error) {
	const rowsPerTransaction = 5000
	for total := 0; ; {
		var dropped int
		err := j.pool.QueryRow(ctx, `WITH dropped AS (
				DELETE FROM hub_journal WHERE key IN (
					SELECT key FROM hub_journal WHERE state <> 'in_doubt' AND changed_at < $1 LIMIT $2 FOR UPDATE SKIP LOCKED)
				RETURNING 1
			), moved AS (
				UPDATE hub_journal_horizon SET horizon = $1 WHERE horizon < $1 AND EXISTS (SELECT FROM dropped)
			)
			SELECT count(*) FROM dropped`, before, rowsPerTransaction).Scan(&dropped)
		total += dropped
		if err != nil || dropped < rowsPerTransaction {
			return total, err
		}
	}
}
