// Package store keeps the pipeline's state in PostgreSQL: jobs, ledger, outbox and budgets.
package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/indoubt/indoubt/ingest/link"
)

// DB is a pool of connections on which no wait outlasts the dialer's timeout.
type DB struct {
	pool    *pgxpool.Pool
	timeout time.Duration
}

// Open checks the URL. It opens no connection.
func Open(url string, connections int, dialer link.Dialer) (*DB, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("the database URL: %s", withoutURL(err))
	}
	config.MaxConns = int32(connections)
	conn := config.ConnConfig
	conn.DialFunc = dialer.DialContext
	// The dialer resolves the name, within its timeout.
	conn.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{host}, nil }

	// The server keeps the same limits, so that a client which has vanished leaves no lock behind.
	// Between two statements a sync waits for at most the provider and the object store.
	conn.RuntimeParams["statement_timeout"] = milliseconds(dialer.Timeout)
	conn.RuntimeParams["idle_in_transaction_session_timeout"] = milliseconds(2 * dialer.Timeout)
	// Statements that follow a lock must see what its last holder wrote.
	conn.RuntimeParams["default_transaction_isolation"] = "read committed"
	// A plan made while a table is empty is still in use a million rows into a first sync.
	conn.RuntimeParams["enable_seqscan"] = "off"
	conn.RuntimeParams["plan_cache_mode"] = "force_generic_plan"
	conn.RuntimeParams["jit"] = "off"

	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	return &DB{pool, dialer.Timeout}, err
}

// withoutURL gives pgx's reason alone. Its message quotes the URL and parts of it, and does not
// recognise every password there.
func withoutURL(err error) string {
	if refusal, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		refusal.ConnString = ""
	}
	reason, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "cannot parse ``: "), " (")
	return reason
}

func milliseconds(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }

// Close closes every connection.
func (db *DB) Close() { db.pool.Close() }

// Do lends work a connection.
func (db *DB) Do(ctx context.Context, work func(*pgx.Conn) error) error {
	waiting, cancel := context.WithTimeout(ctx, db.timeout)
	defer cancel()
	conn, err := db.pool.Acquire(waiting)
	if err != nil {
		return fmt.Errorf("no database connection: %w", err)
	}
	defer conn.Release()
	err = work(conn.Conn())
	if conn.Conn().IsClosed() {
		// What broke one connection has probably broken the idle ones, and finding out costs a timeout each.
		db.pool.Reset()
	}
	return err
}

// Transact runs work in one transaction. After an error it may have committed all the same.
func (db *DB) Transact(ctx context.Context, work func(pgx.Tx) error) error {
	return db.Do(ctx, func(conn *pgx.Conn) error { return pgx.BeginFunc(ctx, conn, work) })
}

// Exec runs one statement in a transaction of its own, and gives the number of rows that it changed.
func (db *DB) Exec(ctx context.Context, sql string, args ...any) (rows int64, err error) {
	err = db.Do(ctx, func(conn *pgx.Conn) error {
		tag, err := conn.Exec(ctx, sql, args...)
		rows = tag.RowsAffected()
		return err
	})
	return rows, err
}

// Backlog counts what an operator should look at.
type Backlog struct {
	DueJobs, FailingItems, ItemsNeedingLogin, RejectedRecords int64
	// UnpublishedEvents stops counting at 100,000, so that asking stays cheap.
	UnpublishedEvents int64
}

// Backlog reads the counts.
func (db *DB) Backlog(ctx context.Context) (b Backlog, err error) {
	err = db.Do(ctx, func(conn *pgx.Conn) error {
		return conn.QueryRow(ctx, `
			SELECT count(*) FILTER (WHERE due_at <= now()), count(*) FILTER (WHERE failures > 0),
			       count(*) FILTER (WHERE needs_login), (SELECT count(*) FROM rejected),
			       (SELECT count(*) FROM (SELECT FROM outbox LIMIT 100000) o)
			FROM jobs`,
		).Scan(&b.DueJobs, &b.FailingItems, &b.ItemsNeedingLogin, &b.RejectedRecords, &b.UnpublishedEvents)
	})
	return b, err
}
