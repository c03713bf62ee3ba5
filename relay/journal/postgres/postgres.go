// Package postgres keeps a journal in PostgreSQL, where several hubs can share it.
package postgres

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrationLock is the advisory lock that hubs take turns at: "indoubtj" in ASCII.
const migrationLock = 0x696e646f7562746a

// Journal is a journal.Journal.
type Journal struct{ pool *pgxpool.Pool }

// Open connects to a libpq URL, and creates or upgrades the journal's tables.
func Open(ctx context.Context, url string) (*Journal, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("journal: %w", err)
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		// The server's defaults may be anything. A stronger synchronous_commit is kept, and is set
		// all the same, or a reload of the server's configuration could turn it off.
		_, err := conn.Exec(ctx, `SET default_transaction_isolation = 'read committed';
			SELECT set_config('synchronous_commit', coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), false)`)
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("journal: %w", err)
	}
	if err := migrate(ctx, pool); err != nil {
		pool.Close()
		return nil, fmt.Errorf("journal: %w", err)
	}
	return &Journal{pool}, nil
}

func migrate(ctx context.Context, pool *pgxpool.Pool) (err error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockID(migrationLock), lock.WithLockTimeout(1, 60))
	if err != nil {
		return err
	}
	db := stdlib.OpenDBFromPool(pool)
	defer func() { err = errors.Join(err, db.Close()) }()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithSessionLocker(locker),
		goose.WithTableName("hub_journal_version"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	// Up alone would create the version table before it takes the lock.
	found, err := provider.GetDBVersion(ctx)
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	if known := sources[len(sources)-1].Version; found > known {
		return fmt.Errorf("it has format %d, and this release reads up to format %d", found, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the connections.
func (j *Journal) Close() error {
	j.pool.Close()
	return nil
}
