package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/indoubt/indoubt/ingest/txn"
)

// Budgets keeps monthly totals by account and category, and raises an alert when one passes its limit.
type Budgets struct {
	DB *DB
	// Limits gives, by currency and in minor units, the limit of a category that has no row in budget_limits.
	Limits map[string]int64
}

// Offsets says where to resume reading the topic.
func (b Budgets) Offsets(ctx context.Context, topic string) (txn.Offsets, error) {
	offsets := txn.Offsets{}
	return offsets, b.DB.Do(ctx, func(conn *pgx.Conn) error {
		var partition int32
		var next int64
		rows, _ := conn.Query(ctx, `SELECT partition, next_offset FROM offsets WHERE topic = $1`, topic)
		_, err := pgx.ForEachRow(rows, []any{&partition, &next}, func() error {
			offsets[partition] = next
			return nil
		})
		return err
	})
}

const applySQL = `
WITH newer AS MATERIALIZED (
	SELECT e.account_id, e.transaction_id, e.version, e.amount, e.currency, e.category,
	       date_trunc('month', e.date::timestamp)::date AS month,
	       old.amount AS old_amount, old.currency AS old_currency, old.category AS old_category, old.month AS old_month
	FROM (
		SELECT unnest($1::text[]) COLLATE "C", unnest($2::text[]) COLLATE "C", unnest($3::bigint[]), unnest($4::bigint[]),
		       unnest($5::text[]) COLLATE "C", unnest($6::text[]) COLLATE "C", unnest($7::date[])
	) e (account_id, transaction_id, version, amount, currency, category, date)
	LEFT JOIN LATERAL (
		SELECT * FROM contributions c WHERE c.account_id = e.account_id AND c.transaction_id = e.transaction_id LIMIT 1
	) old ON true
	WHERE old.version IS NULL OR old.version < e.version
), saved AS (
	INSERT INTO contributions (account_id, transaction_id, version, amount, currency, category, month)
	SELECT account_id, transaction_id, version, amount, currency, category, month FROM newer
	ON CONFLICT (account_id, transaction_id) DO UPDATE
	SET version = excluded.version, amount = excluded.amount, currency = excluded.currency,
	    category = excluded.category, month = excluded.month
), totals AS (
	INSERT INTO budgets AS b (account_id, month, category, currency, total)
	SELECT account_id, month, category, currency, sum(amount) FROM (
		SELECT account_id, month, category, currency, amount FROM newer
		UNION ALL
		SELECT account_id, old_month, old_category, old_currency, -old_amount FROM newer WHERE old_amount IS NOT NULL
	) moves GROUP BY 1, 2, 3, 4
	ON CONFLICT (account_id, month, category, currency) DO UPDATE SET total = b.total + excluded.total
	RETURNING b.*
)
INSERT INTO alerts (account_id, month, category, currency, total, budget)
SELECT * FROM (
	SELECT t.account_id, t.month, t.category, t.currency, t.total, coalesce(
		(SELECT amount FROM budget_limits l WHERE (l.account_id, l.category, l.currency) = (t.account_id, t.category, t.currency)),
		($8::jsonb ->> t.currency)::bigint) AS budget
	FROM totals t
) judged WHERE total > budget
ON CONFLICT DO NOTHING`

// Apply replaces each transaction's contribution with that of its highest version, so neither a repeat
// nor a late event moves a total. Totals, alerts and offsets commit together.
func (b Budgets) Apply(ctx context.Context, batch txn.Batch) error {
	latest, versions := contributions(batch.Events)
	c, err := columnsOf(latest)
	if err != nil {
		return err
	}
	var statements pgx.Batch
	// Two consumers must not both subtract the same old contribution.
	statements.Queue(`SELECT pg_advisory_xact_lock('contributions'::regclass::oid::bigint)`)
	statements.Queue(applySQL, c.accounts, c.ids, versions, c.amounts, c.currencies, c.categories, c.dates, b.Limits)
	queueRejected(&statements, "topic "+batch.Topic, batch.Rejected)
	for partition, next := range batch.Next {
		statements.Queue(`
			INSERT INTO offsets VALUES ($1, $2, $3) ON CONFLICT (topic, partition) DO UPDATE SET next_offset = $3`,
			batch.Topic, partition, next)
	}
	return b.DB.Transact(ctx, func(tx pgx.Tx) error { return tx.SendBatch(ctx, &statements).Close() })
}

// contributions gives each transaction's highest version, in key order. A removed one contributes zero.
func contributions(events []txn.Event) (latest []*txn.Transaction, versions []int64) {
	sorted := make([]*txn.Event, len(events))
	for i := range events {
		sorted[i] = &events[i]
	}
	slices.SortFunc(sorted, func(a, b *txn.Event) int { return cmp.Or(a.Compare(b.Key), cmp.Compare(b.Version, a.Version)) })
	for _, e := range slices.CompactFunc(sorted, func(a, b *txn.Event) bool { return a.Key == b.Key }) {
		t := &e.Transaction
		if e.Type == txn.Removed {
			t = new(*t)
			t.Amount = 0
		}
		latest, versions = append(latest, t), append(versions, e.Version)
	}
	return latest, versions
}
