package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNewerSchema means that a later release has migrated the database.
var ErrNewerSchema = errors.New("the database belongs to a later release")

// Migrate brings the tables up to this release. Any number of processes may call it at once.
func (db *DB) Migrate(ctx context.Context) error {
	config := db.pool.Config().ConnConfig
	// The lock belongs to the session, which must therefore end if its client vanishes.
	config.RuntimeParams["idle_session_timeout"] = milliseconds(2 * db.timeout)
	session := stdlib.OpenDB(*config)
	defer func() { _ = session.Close() }()
	session.SetMaxOpenConns(1)
	// goose's own lock is polled once a second at best.
	if _, err := session.ExecContext(ctx, `SELECT pg_advisory_lock(hashtext('indoubt migrate ' || current_schema()))`); err != nil {
		return err
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	migrator, err := goose.NewProvider(goose.DialectPostgres, session, files,
		goose.WithTableName("ingest_migrations"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	if _, err := migrator.Up(ctx); err != nil {
		return err
	}
	current, known, err := migrator.GetVersions(ctx)
	if err == nil && current > known {
		err = fmt.Errorf("%w: it is at migration %d, and this release knows %d", ErrNewerSchema, current, known)
	}
	return err
}

// Hopeless reports whether an error of Migrate needs an operator, so that trying again is pointless.
func Hopeless(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Bad credentials; no such database or schema; no privilege, or somebody else's table in the way.
		for _, class := range []string{"28", "3D", "3F", "42"} {
			if strings.HasPrefix(refusal.Code, class) {
				return true
			}
		}
	}
	return errors.Is(err, ErrNewerSchema)
}
