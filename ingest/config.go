package ingest

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/indoubt/indoubt/ingest/link"
	"github.com/indoubt/indoubt/ingest/plaid"
	"github.com/indoubt/indoubt/ingest/stream"
)

// Role is a part of the pipeline that can run in a process of its own.
type Role string

// The roles, in the order that data passes through them.
const (
	Receiver  Role = "receiver"
	Worker    Role = "worker"
	Publisher Role = "publisher"
	Consumer  Role = "consumer"
)

func allRoles() []Role { return []Role{Receiver, Worker, Publisher, Consumer} }

// Config is everything that a Pipeline is told. Start from Defaults.
type Config struct {
	Roles    []Role
	Provider plaid.Config
	Kafka    stream.Config
	// DatabaseURL is a libpq URL or keyword string.
	DatabaseURL string
	// RedisURL is optional.
	RedisURL    string
	RedisPrefix string
	// RawPages is a folder or an s3:// URL.
	RawPages string
	// Limits gives the default monthly budget of a category, by currency and in minor units.
	Limits map[string]int64
	// TrustWebhooks turns the checking of signatures off.
	TrustWebhooks bool

	// Read bounds every wait on a link. Leases and abandoned locks last twice as long.
	Read time.Duration
	// Poll is the time between syncs of an item that gets no webhook. Zero turns polling off.
	Poll time.Duration
	// Tick is how often an idle role looks for work that another process has left.
	Tick time.Duration
	// Backoff is the wait after a first failure. It doubles, up to MaxBackoff.
	Backoff, MaxBackoff time.Duration
	// Syncs is how many items this process syncs at once.
	Syncs int
	// Connections is the size of the database pool. Zero means one for each sync and each other role.
	Connections int

	// Dial opens every connection to the provider, PostgreSQL, Kafka and Redis.
	Dial link.DialFunc
	Log  *slog.Logger
}

// Defaults gives the settings for production.
func Defaults() Config {
	return Config{
		Roles:       allRoles(),
		Provider:    plaid.Config{PageSize: plaid.MaxPageSize},
		Kafka:       stream.Config{Topic: "transactions"},
		RedisPrefix: "indoubt:",
		RawPages:    "raw-pages",
		Read:        30 * time.Second,
		Poll:        time.Hour,
		Tick:        time.Second,
		Backoff:     time.Second,
		MaxBackoff:  5 * time.Minute,
		Syncs:       4,
		Dial:        new(net.Dialer).DialContext,
		Log:         slog.Default(),
	}
}

func (c *Config) has(role Role) bool { return slices.Contains(c.Roles, role) }

func (c *Config) callsProvider() bool { return c.has(Worker) || c.has(Receiver) && !c.TrustWebhooks }
func (c *Config) callsKafka() bool    { return c.has(Publisher) || c.has(Consumer) }

// lease outlasts a renewal that takes the whole of Read.
func (c *Config) lease() time.Duration { return 2 * c.Read }

func (c *Config) poolSize() int {
	if c.Connections > 0 {
		return c.Connections
	}
	return c.Syncs + len(c.Roles)
}

func (c *Config) validate() error {
	var problems []string
	require := func(ok bool, format string, args ...any) {
		if !ok {
			problems = append(problems, fmt.Sprintf(format, args...))
		}
	}
	require(len(c.Roles) > 0, "no role is given")
	for _, role := range c.Roles {
		require(slices.Contains(allRoles(), role), "the role %q is not one of %v", role, allRoles())
	}
	require(c.DatabaseURL != "", "the database URL is missing")
	require(!c.callsProvider() || c.Provider.URL != "", "the provider's URL is missing")
	require(!c.callsKafka() || len(c.Kafka.Brokers) > 0, "the publisher and the consumer need Kafka brokers")
	require(!c.has(Worker) || len(c.Provider.Tokens) > 0, "a worker needs at least one item")
	require(!c.has(Worker) || c.RawPages != "", "a worker needs a place for raw pages")
	require(c.Read >= 100*time.Millisecond && c.Read <= 15*time.Minute, "the read timeout must be from 100ms to 15m")
	require(c.Poll >= 0, "the polling interval must not be negative")
	require(c.Tick > 0, "the tick must be positive")
	require(c.Backoff > 0 && c.MaxBackoff >= c.Backoff, "the backoff must be positive, and no more than its maximum")
	require(c.Syncs >= 1 && c.Syncs <= 1000, "the number of syncs at once must be from 1 to 1000")
	require(c.Connections == 0 || c.Connections > c.Syncs && c.Connections <= 10000,
		"there must be more database connections than syncs, and at most 10000")
	if len(problems) > 0 {
		return errors.New(strings.Join(problems, "; "))
	}
	return nil
}
