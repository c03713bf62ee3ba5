package ingest

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/indoubt/indoubt/ingest/plaid"
)

// WebhookPath is where the receiver takes the provider's webhooks.
const WebhookPath = "/webhooks/plaid"

const (
	maxWebhookBytes = 64 << 10
	// idleConnection outlasts the keep-alive of the usual load balancers.
	idleConnection = 2 * time.Minute
)

func (p *Pipeline) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK) })
	mux.HandleFunc("GET /readyz", p.serveReady)
	mux.Handle("GET /metrics", promhttp.HandlerFor(p.metrics.registry, promhttp.HandlerOpts{}))
	if p.config.has(Receiver) {
		mux.HandleFunc("POST "+WebhookPath, p.serveWebhook)
	}
	return mux
}

// answer gives the status alone: causes can name hosts and users, so they go to the log.
func answer(w http.ResponseWriter, status int) { http.Error(w, http.StatusText(status), status) }

func (p *Pipeline) serveReady(w http.ResponseWriter, r *http.Request) {
	select {
	case <-p.ready:
		if _, err := p.DB.Exec(r.Context(), "SELECT 1"); err == nil {
			answer(w, http.StatusOK)
			return
		}
	default:
	}
	answer(w, http.StatusServiceUnavailable)
}

func (p *Pipeline) serveWebhook(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxWebhookBytes))
	if err == nil {
		// Once begun, the wake-up is worth finishing even if the provider has hung up.
		err = p.receive(context.WithoutCancel(r.Context()), r.Header, body)
	}
	status := webhookStatus(err)
	if err != nil {
		p.config.Log.Warn("webhook refused", "status", status, "error", err)
	}
	p.metrics.webhooks.WithLabelValues(strconv.Itoa(status)).Inc()
	answer(w, status)
}

func webhookStatus(err error) int {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case err == nil:
		return http.StatusOK
	case tooLarge:
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, plaid.ErrSignature):
		return http.StatusUnauthorized
	case errors.Is(err, plaid.ErrMalformed):
		return http.StatusBadRequest
	}
	return http.StatusServiceUnavailable
}

// receive returns nil only when the wake-up is durable, or asks for nothing.
func (p *Pipeline) receive(ctx context.Context, header http.Header, body []byte) error {
	select {
	case <-p.ready:
	case <-time.After(p.config.Read):
		return errors.New("the database is not ready")
	}
	item, err := p.Webhooks.Item(ctx, header, body)
	if err != nil || item == "" {
		return err
	}
	known, err := p.Jobs.Wake(ctx, item)
	if err == nil && !known {
		// Nothing is lost: an item is synced as soon as a worker registers it.
		p.config.Log.Warn("webhook for an item that no worker has", "item", item)
	}
	p.jobsDue.ring()
	return err
}
