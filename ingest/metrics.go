package ingest

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/indoubt/indoubt/ingest/store"
)

const metricPrefix = "ingest_"

type metrics struct {
	registry                                    *prometheus.Registry
	webhooks, failures                          *prometheus.CounterVec
	pages, hinted, changes, published, consumed prometheus.Counter
	syncSeconds                                 prometheus.Histogram
}

func newMetrics(db *store.DB) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), backlog{db})
	factory := promauto.With(registry)
	counter := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Name: metricPrefix + name, Help: help}
	}
	return &metrics{
		registry:  registry,
		webhooks:  factory.NewCounterVec(counter("webhooks_total", "Webhooks answered."), []string{"status"}),
		failures:  factory.NewCounterVec(counter("failures_total", "Steps that failed and will run again."), []string{"step"}),
		pages:     factory.NewCounter(counter("pages_total", "Pages fetched that had records.")),
		hinted:    factory.NewCounter(counter("pages_skipped_total", "Pages that Redis knew to be committed.")),
		changes:   factory.NewCounter(counter("changes_total", "Changes committed to the ledger.")),
		published: factory.NewCounter(counter("events_published_total", "Events that the broker acknowledged.")),
		consumed:  factory.NewCounter(counter("events_consumed_total", "Events applied to budgets, repeats included.")),
		syncSeconds: factory.NewHistogram(prometheus.HistogramOpts{
			Name: metricPrefix + "sync_seconds", Help: "Length of a sync.", Buckets: prometheus.ExponentialBuckets(0.01, 4, 9),
		}),
	}
}

// backlog reads its gauges from the database at each scrape, so they cover every process.
type backlog struct{ db *store.DB }

// Describe names no metric: all but one are absent while the database is down.
func (backlog) Describe(chan<- *prometheus.Desc) {}

func (b backlog) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value int64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(metricPrefix+name, help, nil, nil), prometheus.GaugeValue, float64(value))
	}
	var up int64
	if counts, err := b.db.Backlog(context.Background()); err == nil {
		up = 1
		gauge("jobs_due", "Items that are waiting for a sync, or in one.", counts.DueJobs)
		gauge("items_failing", "Items whose last sync failed.", counts.FailingItems)
		gauge("items_needing_login", "Items whose owner must sign in again.", counts.ItemsNeedingLogin)
		gauge("records_rejected", "Rows in the table rejected.", counts.RejectedRecords)
		gauge("events_unpublished", "Events in the outbox, counted up to 100000.", counts.UnpublishedEvents)
	}
	gauge("database_up", "Whether the database answered this scrape.", up)
}
