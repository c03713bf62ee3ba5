// Package observer reads what a pipeline has stored and published, past every link, and writes the
// differences into the history.
package observer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/indoubt/indoubt/fixtures/provider"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
)

const (
	queryTimeout = 30 * time.Second
	// lockTimeout is short because a commit's reply may be waiting for the look.
	lockTimeout = "250ms"
	// glimpsedRows is the largest ledger that is read at every commit without a hold to watch.
	// Otherwise a pipeline that commits row by row would be slowed in proportion to the square.
	glimpsedRows = 100
)

// Observer watches one scenario's pipeline. It is safe for concurrent use.
type Observer struct {
	spec     target.Ingest
	url      string
	recorder *history.Recorder

	mu     sync.Mutex
	conn   *pgconn.PgConn
	topic  *kgo.Client
	closed bool
	holds  bool
	// unlooked reports an event that no recorded look has followed yet.
	unlooked bool
	ledger   []history.Row
	totals   []history.Total
	alerts   []string
}

// New makes an observer of the database at a URL.
func New(spec target.Ingest, databaseURL string, recorder *history.Recorder) *Observer {
	return &Observer{spec: spec, url: databaseURL, recorder: recorder}
}

// Expect tells the observer of an update that is about to be offered.
func (o *Observer) Expect(update provider.Update) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.holds = o.holds || slices.ContainsFunc(update.Added, func(t provider.Transaction) bool { return t.Pending })
}

// Glimpse reads the events and the ledger, for a state that may not last. A query that fails, as
// it does before the pipeline has made its tables, is for Look to report.
func (o *Observer) Glimpse(ctx context.Context) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.holds || len(o.ledger) <= glimpsedRows {
		_ = o.readLedger(ctx)
	}
}

// Look reads everything that the target file shows.
func (o *Observer) Look(ctx context.Context) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return cmp.Or(o.readLedger(ctx), o.readBudget(ctx), o.readAlerts(ctx))
}

// Close ends the observer's connections.
func (o *Observer) Close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	if o.topic != nil {
		o.topic.Close()
	}
	if o.conn != nil {
		_ = o.conn.Close(context.Background()) // it only reads, and its database is about to go
	}
	return nil
}

// readLedger reads the events first, so that each is known to have come before the rows.
func (o *Observer) readLedger(ctx context.Context) error {
	o.readEvents()
	rows, err := query(ctx, o, "ledger", o.spec.Ledger, func(columns []string) (history.Row, error) {
		if len(columns) != 3 {
			return history.Row{}, fmt.Errorf("it has %d columns, and needs three: account, transaction id, amount", len(columns))
		}
		amount, err := minorUnits(columns[2])
		return history.Row{Account: columns[0], ID: columns[1], Amount: amount}, err
	})
	if err != nil {
		return err
	}
	slices.SortFunc(rows, func(a, b history.Row) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Amount, b.Amount))
	})
	if !slices.Equal(rows, o.ledger) || o.unlooked {
		o.recorder.Record(history.Looked{Appeared: without(rows, o.ledger), Gone: without(o.ledger, rows)})
		o.ledger, o.unlooked = rows, false
	}
	return nil
}

func (o *Observer) readBudget(ctx context.Context) error {
	totals, err := query(ctx, o, "budget", o.spec.Budget, func(columns []string) (history.Total, error) {
		if len(columns) != 2 {
			return history.Total{}, fmt.Errorf("it has %d columns, and needs two: account, total", len(columns))
		}
		amount, err := minorUnits(cmp.Or(columns[1], "0")) // the sum of no rows is NULL
		return history.Total{Account: columns[0], Amount: amount}, err
	})
	slices.SortFunc(totals, func(a, b history.Total) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Amount, b.Amount))
	})
	if err == nil && !slices.Equal(totals, o.totals) {
		o.recorder.Record(history.Totalled{Totals: totals})
		o.totals = totals
	}
	return err
}

func (o *Observer) readAlerts(ctx context.Context) error {
	alerts, err := query(ctx, o, "alerts", o.spec.Alerts, func(columns []string) (string, error) { return strings.Join(columns, " "), nil })
	if err != nil {
		return err
	}
	slices.Sort(alerts)
	for _, crossing := range without(alerts, o.alerts) {
		o.recorder.Record(history.Alerted{Crossing: crossing})
	}
	o.alerts = alerts
	return nil
}

// query runs one of the target file's queries, if it has it. Values come as text, and NULL as "".
func query[Row any](ctx context.Context, o *Observer, name, sql string, parse func(columns []string) (Row, error)) (rows []Row, err error) {
	if sql == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	if err := o.connect(ctx); err != nil {
		return nil, fmt.Errorf("the %s query cannot reach PostgreSQL: %w", name, err)
	}
	result := o.conn.ExecParams(ctx, sql, nil, nil, nil, nil).Read()
	if result.Err != nil {
		return nil, fmt.Errorf("the %s query fails: %w", name, result.Err)
	}
	rows = make([]Row, len(result.Rows))
	for i, values := range result.Rows {
		columns := make([]string, len(values))
		for j, value := range values {
			columns[j] = string(value)
		}
		if rows[i], err = parse(columns); err != nil {
			return nil, fmt.Errorf("the %s query cannot be read: %w", name, err)
		}
	}
	return rows, nil
}

func (o *Observer) connect(ctx context.Context) error {
	if o.closed {
		return context.Canceled
	}
	if o.conn != nil && !o.conn.IsClosed() {
		return nil
	}
	config, err := pgconn.ParseConfig(o.url)
	if err != nil {
		return err
	}
	config.RuntimeParams["default_transaction_read_only"], config.RuntimeParams["lock_timeout"] = "on", lockTimeout
	o.conn, err = pgconn.ConnectConfig(ctx, config)
	return err
}

// minorUnits reads a whole number, also from a numeric column with a scale.
func minorUnits(text string) (int64, error) {
	const withoutDecimals = "JPY"
	amount, err := history.Minor(text, withoutDecimals)
	if err != nil {
		return 0, fmt.Errorf("the amount %q is not a whole number of minor units, such as 34582 for 345.82 USD", text)
	}
	return amount, nil
}

// without returns what is left of items when each of others has cancelled one equal item.
func without[T comparable](items, others []T) (left []T) {
	counts := make(map[T]int, len(others))
	for _, other := range others {
		counts[other]++
	}
	for _, item := range items {
		if counts[item]--; counts[item] < 0 {
			left = append(left, item)
		}
	}
	return left
}
