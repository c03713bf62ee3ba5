package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/indoubt/indoubt/ingest/txn"
)

// Jobs is the durable queue of items to sync. A lease only saves work: the cursor keeps two syncs apart.
type Jobs struct{ DB *DB }

// Job is a claim on an item.
type Job struct {
	Item string
	// Failures counts the syncs that have failed since the last success.
	Failures       int
	wakeups, claim int64
}

// Result is how a job ended.
type Result struct {
	Err        error
	NeedsLogin bool
	// Again is the time until the item is due. Zero leaves it until the next wake-up.
	Again time.Duration
}

// Register makes a job, due at once, for each item that has none. It also brings forward any job
// that is further off than poll, which a run with other settings may have left.
func (j Jobs) Register(ctx context.Context, items []string, poll time.Duration) error {
	const itemsPerStatement = 5000
	for chunk := range slices.Chunk(items, itemsPerStatement) {
		_, err := j.DB.Exec(ctx, `
			INSERT INTO jobs (item_id) SELECT unnest($1::text[]) ORDER BY 1
			ON CONFLICT (item_id) DO UPDATE SET due_at = now()
			WHERE $2::interval > '0' AND jobs.due_at > now() + $2`, chunk, poll)
		if err != nil {
			return err
		}
	}
	return nil
}

// Wake makes the item's job due, and reports whether it has one. A job that is running will run again.
func (j Jobs) Wake(ctx context.Context, item string) (bool, error) {
	rows, err := j.DB.Exec(ctx, `UPDATE jobs SET wakeups = wakeups + 1, due_at = least(due_at, now()) WHERE item_id = $1`, item)
	return rows > 0, err
}

// Claim leases the job that has been due the longest. It gives nil when none is due.
func (j Jobs) Claim(ctx context.Context, lease time.Duration) (*Job, error) {
	var job Job
	err := j.DB.Do(ctx, func(conn *pgx.Conn) error {
		return conn.QueryRow(ctx, `
			UPDATE jobs SET leased_until = now() + $1, claims = claims + 1
			WHERE item_id = (SELECT item_id FROM jobs WHERE due_at <= now() AND leased_until <= now()
			                 ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
			RETURNING item_id, failures, wakeups, claims`, lease,
		).Scan(&job.Item, &job.Failures, &job.wakeups, &job.claim)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &job, nil
}

// Renew extends the lease, unless the job has ended or passed to another worker.
func (j Jobs) Renew(ctx context.Context, job *Job, lease time.Duration) error {
	_, err := j.DB.Exec(ctx, `UPDATE jobs SET leased_until = now() + $3 WHERE item_id = $1 AND claims = $2`, job.Item, job.claim, lease)
	return err
}

// Finish ends the lease and records the result. A job that is never finished is due again when its lease ends.
func (j Jobs) Finish(ctx context.Context, job *Job, result Result) error {
	var failure *string
	if result.Err != nil {
		failure = new(txn.Printable(result.Err.Error()))
	}
	// Counting a claim voids a renewal that is still on its way.
	_, err := j.DB.Exec(ctx, `
		UPDATE jobs SET leased_until = '-infinity', claims = claims + 1, last_error = $5, needs_login = $6,
			due_at = CASE WHEN wakeups > $3 THEN now() WHEN $4::interval > '0' THEN now() + $4 ELSE 'infinity' END,
			failures = CASE WHEN $5::text IS NULL THEN 0 ELSE failures + 1 END,
			synced_at = CASE WHEN $5::text IS NULL THEN now() ELSE synced_at END
		WHERE item_id = $1 AND claims = $2`,
		job.Item, job.claim, job.wakeups, result.Again, failure, result.NeedsLogin)
	return err
}
