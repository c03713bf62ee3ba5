// Package ingest pulls bank transactions from a provider into a ledger, and keeps budgets from the
// ledger's events. Every step runs at least once, and running one twice changes nothing.
package ingest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"

	"github.com/indoubt/indoubt/ingest/link"
	"github.com/indoubt/indoubt/ingest/plaid"
	"github.com/indoubt/indoubt/ingest/store"
	"github.com/indoubt/indoubt/ingest/stream"
)

// Pipeline is one process's share of the work. Its Parts may be replaced between New and Serve.
type Pipeline struct {
	Parts
	DB *store.DB

	config             Config
	metrics            *metrics
	ready              chan struct{}
	jobsDue, eventsDue bell
	closers            []func()
}

// New checks the configuration and assembles the parts. It needs no service to be up.
func New(ctx context.Context, config Config) (*Pipeline, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	p := &Pipeline{config: config, ready: make(chan struct{}), jobsDue: newBell(), eventsDue: newBell()}
	if err := p.assemble(ctx); err != nil {
		p.Close()
		return nil, err
	}
	p.metrics = newMetrics(p.DB)
	return p, nil
}

func (p *Pipeline) assemble(ctx context.Context) (err error) {
	c := &p.config
	dialer := link.Dialer{Dial: c.Dial, Timeout: c.Read}
	if p.DB, err = store.Open(c.DatabaseURL, c.poolSize(), dialer); err != nil {
		return err
	}
	p.closers = append(p.closers, p.DB.Close)
	p.Parts = Parts{
		Webhooks: plaid.Unverified{},
		Jobs:     store.Jobs{DB: p.DB},
		Hints:    noHints{},
		Ledger:   store.Ledger{DB: p.DB},
		Outbox:   store.Outbox{DB: p.DB},
		Budgets:  store.Budgets{DB: p.DB, Limits: c.Limits},
	}
	if c.callsProvider() {
		client, err := plaid.NewClient(c.Provider, dialer)
		if err != nil {
			return err
		}
		p.Source, p.closers = client, append(p.closers, client.Close)
		if !c.TrustWebhooks {
			p.Webhooks = plaid.NewVerifier(client)
		}
	}
	if c.callsKafka() {
		topic, err := stream.Open(c.Kafka, dialer)
		if err != nil {
			return err
		}
		p.Broker, p.closers = topic, append(p.closers, topic.Close)
	}
	if c.has(Worker) && c.RedisURL != "" {
		client, err := OpenRedis(c.RedisURL, dialer)
		if err != nil {
			return err
		}
		p.Hints = &redisHints{client: client, prefix: c.RedisPrefix, log: c.Log}
		p.closers = append(p.closers, func() { _ = client.Close() })
	}
	if c.has(Worker) {
		bucket, err := openBucket(ctx, c.RawPages)
		if err != nil {
			return fmt.Errorf("the place for raw pages: %w", err)
		}
		p.Archive, p.closers = bucketArchive{bucket, c.Read}, append(p.closers, func() { _ = bucket.Close() })
	}
	return nil
}

// Close releases the connections. Call it after Serve has returned.
func (p *Pipeline) Close() {
	for _, release := range p.closers {
		release()
	}
}

// Ready is closed once the database is migrated and the items are registered.
func (p *Pipeline) Ready() <-chan struct{} { return p.ready }

// Serve runs the roles until ctx ends, and closes the listener. It outlasts the failure of any service;
// its errors are a database that needs an operator, and a listener that broke.
func (p *Pipeline) Serve(ctx context.Context, listener net.Listener) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	server := &http.Server{
		Handler:     p.handler(),
		ReadTimeout: p.config.Read,
		IdleTimeout: idleConnection,
		BaseContext: func(net.Listener) context.Context { return running },
		ErrorLog:    slog.NewLogLogger(p.config.Log.Handler(), slog.LevelWarn),
	}
	var roles sync.WaitGroup
	var listenErr error
	roles.Go(func() {
		if err := server.Serve(listener); ctx.Err() == nil && !errors.Is(err, http.ErrServerClosed) {
			listenErr = err
		}
		stop()
	})
	err := p.prepare(running)
	if err == nil && running.Err() == nil {
		close(p.ready)
		p.config.Log.Info("serving", "address", listener.Addr().String(), "roles", p.config.Roles)
		for role, run := range map[Role]func(context.Context){Worker: p.work, Publisher: p.publish, Consumer: p.consume} {
			if p.config.has(role) {
				roles.Go(func() { run(running) })
			}
		}
		<-running.Done()
	}
	// A webhook that is cut off has had no 200, so the provider sends it again.
	_ = server.Close()
	roles.Wait()
	return errors.Join(err, listenErr)
}

// prepare waits for the database, for as long as waiting can help.
func (p *Pipeline) prepare(ctx context.Context) error {
	for failures := 0; ctx.Err() == nil; failures++ {
		err := p.DB.Migrate(ctx)
		if err == nil && p.config.has(Worker) {
			err = p.Jobs.Register(ctx, slices.Sorted(maps.Keys(p.config.Provider.Tokens)), p.config.Poll)
		}
		if err == nil {
			break
		}
		if store.Hopeless(err) {
			return fmt.Errorf("preparing the database: %w", err)
		}
		p.pause(ctx, "migrate", failures, err)
	}
	return nil
}
