package ingest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/indoubt/indoubt/ingest/link"
	"github.com/indoubt/indoubt/ingest/txn"
)

const (
	hintLifetime = time.Hour
	// hintRest is how long Redis is left alone after a failure, so that a stalled one delays few syncs.
	hintRest = 30 * time.Second
)

// go-redis prints to standard error through one logger for the whole process. Its failures reach our log as errors.
func init() { logging.Disable() }

// OpenRedis makes a client that tries everything once, through dialer. It opens no connection.
func OpenRedis(url string, dialer link.Dialer) (*redis.Client, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		// The library's message would repeat the password.
		return nil, errors.New("the Redis URL must look like redis://USER:PASSWORD@HOST:PORT/DB, or rediss:// for TLS")
	}
	options.Dialer = dialer.WithTLS(options.TLSConfig)
	options.DialTimeout, options.ReadTimeout, options.PoolTimeout = dialer.Timeout, dialer.Timeout, dialer.Timeout
	options.MaxRetries, options.DialerRetries = -1, 1
	options.Protocol, options.DisableIdentity = 2, true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return redis.NewClient(options), nil
}

// redisHints spots a page that is sent again straight after it was committed. A hint says "this cursor was
// reached by applying these records", which stays true whatever happens later. A plain set of seen records
// would not: an amount can change and change back.
type redisHints struct {
	client *redis.Client
	prefix string
	log    *slog.Logger
	// restUntil is in Unix nanoseconds.
	restUntil atomic.Int64
}

func (h *redisHints) Committed(ctx context.Context, item, cursor string, page txn.Page) bool {
	if h.resting() {
		return false
	}
	found, err := h.client.Exists(ctx, h.key(item, cursor, page)).Result()
	h.note(ctx, err)
	return found == 1
}

func (h *redisHints) Remember(ctx context.Context, item string, page txn.Page) {
	if !h.resting() {
		h.note(ctx, h.client.Set(ctx, h.key(item, page.Next, page), "", hintLifetime).Err())
	}
}

func (h *redisHints) key(item, cursor string, page txn.Page) string {
	digest := sha256.New()
	_, _ = fmt.Fprintf(digest, "%q %q %#v %q %q", item, cursor, page.Upserts, page.Removed, page.Rejected)
	return fmt.Sprintf("%spage:%x", h.prefix, digest.Sum(nil))
}

func (h *redisHints) resting() bool { return time.Now().UnixNano() < h.restUntil.Load() }

func (h *redisHints) note(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		h.restUntil.Store(time.Now().Add(hintRest).UnixNano())
		h.log.Warn("going on without Redis", "for", hintRest, "error", err)
	}
}

type noHints struct{}

func (noHints) Committed(context.Context, string, string, txn.Page) bool { return false }
func (noHints) Remember(context.Context, string, txn.Page)               {}
