package admin

import (
	"context"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/indoubt/indoubt/relay"
	"github.com/indoubt/indoubt/relay/journal"
	"github.com/indoubt/indoubt/relay/wire"
)

// measure wraps the hub's parts, so that a hub without an admin port pays nothing.
func measure(r *relay.Relay) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(prometheus.WrapRegistererWithPrefix("hub_", registry))

	answers := add.NewCounterVec(prometheus.CounterOpts{Name: "answers_total", Help: "Answers to well-formed requests."}, []string{"op", "code"})
	seconds := add.NewHistogramVec(prometheus.HistogramOpts{Name: "answer_seconds", Help: "Time from a request to its answer."}, []string{"op"})
	handler := r.Server.Handler
	r.Server.Handler = relay.HandlerFunc(func(ctx context.Context, req wire.Request) wire.Reply {
		began := time.Now()
		reply := handler.Handle(ctx, req)
		answers.WithLabelValues(string(req.Op), string(reply.Code)).Inc()
		seconds.WithLabelValues(string(req.Op)).Observe(time.Since(began).Seconds())
		return reply
	})

	calls := add.NewGaugeVec(prometheus.GaugeOpts{Name: "calls_in_progress", Help: "Calls to a target now."}, []string{"target"})
	for name, caller := range r.Hub.Callers {
		inProgress := calls.WithLabelValues(name)
		r.Hub.Callers[name] = relay.CallerFunc(func(ctx context.Context, req wire.Request) (wire.Reply, error) {
			inProgress.Inc()
			defer inProgress.Dec()
			return caller.Call(ctx, req)
		})
	}

	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "connections", Help: "Open connections from channels."},
		func() float64 { return float64(r.Server.Counts().Open) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "connections_refused_total", Help: "Connections closed for being over the limit."},
		func() float64 { return float64(r.Server.Counts().Refused) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "malformed_total", Help: "Requests that broke the format."},
		func() float64 { return float64(r.Server.Counts().Malformed) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "in_doubt", Help: "Transfers past their budget whose outcome is unknown."},
		func() float64 { return countOverdue(r.Hub.Journal) })
	return registry
}

// countOverdue returns NaN if the journal cannot be read.
func countOverdue(j journal.Journal) float64 {
	ctx, cancel := context.WithTimeout(context.Background(), journalPatience)
	defer cancel()
	count, now := 0.0, time.Now()
	if journal.EachInDoubt(ctx, j, func(e journal.Entry) bool {
		if e.Deadline.Before(now) {
			count++
		}
		return true
	}) != nil {
		return math.NaN()
	}
	return count
}
