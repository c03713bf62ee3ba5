// Package admin is what an operator sees of a hub: health, metrics and the transfers in doubt.
package admin

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/indoubt/indoubt/relay"
	"github.com/indoubt/indoubt/relay/journal"
)

// journalPatience is how long a health check or a scrape waits for the journal.
const journalPatience = 2 * time.Second

// Attach measures a hub that has not begun to serve, and returns its pages. None changes anything.
func Attach(r *relay.Relay) http.Handler {
	j := r.Hub.Journal
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(measure(r), promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, req *http.Request) {
		// A target that is down does not count: the hub then still gives true answers.
		ctx, cancel := context.WithTimeout(req.Context(), journalPatience)
		defer cancel()
		if _, _, err := j.Get(ctx, ""); err != nil {
			http.Error(w, "journal: "+err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	mux.HandleFunc("GET /in-doubt", func(w http.ResponseWriter, req *http.Request) { listInDoubt(w, req, j) })
	return mux
}

type doubt struct {
	Key       string    `json:"key"`
	Target    string    `json:"target"`
	Attempt   int       `json:"attempt"`
	ClaimedAt time.Time `json:"claimed_at"`
	// InFlight reports that the hub which claimed it may still be waiting for the reply.
	InFlight bool `json:"in_flight"`
}

func listInDoubt(w http.ResponseWriter, req *http.Request, j journal.Journal) {
	w.Header().Set("Content-Type", "application/jsonl")
	lines := json.NewEncoder(w)
	err := journal.EachInDoubt(req.Context(), j, func(e journal.Entry) bool {
		return lines.Encode(doubt{e.Key, e.Target, e.Attempt, e.ChangedAt, time.Now().Before(e.Deadline)}) == nil
	})
	if err != nil {
		// A list that is cut short must not look complete.
		panic(http.ErrAbortHandler)
	}
}
