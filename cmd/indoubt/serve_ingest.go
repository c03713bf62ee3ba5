package main

import (
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/ingest"
)

// ingestFlags holds the settings of serve ingest that are not yet in the form that ingest.Config takes.
type ingestFlags struct {
	config         ingest.Config
	listen, items  string
	roles, budgets []string
	kafkaTLS       bool
	// variables names, for each flag that has one, the environment variable that stands in for it.
	variables map[string]string
}

func serveIngestCommand() *cobra.Command {
	f := &ingestFlags{config: ingest.Defaults()}
	cmd := &cobra.Command{
		Use:   "ingest",
		Short: "Run the ingestion pipeline, whole or by role",
		Long: `Pulls bank transactions from a provider into PostgreSQL, publishes each change to Kafka, and keeps
monthly budgets. Any number of processes may share the database.

A flag marked [$NAME] can be given in that variable instead, or in a file whose path is in NAME_FILE.`,
		Example: `  export DATABASE_URL=postgres://ingest@db/bank PLAID_SECRET_FILE=/run/secrets/plaid ITEMS_FILE=items.txt
  indoubt serve ingest --provider https://sandbox.plaid.com --client-id ID --kafka kafka:9092
  indoubt serve ingest --role consumer --kafka kafka:9092 --budget USD=300.00`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.resolve(cmd); err != nil {
				return err
			}
			pipeline, err := ingest.New(cmd.Context(), f.config)
			if err != nil {
				return err
			}
			defer pipeline.Close()
			listener, err := net.Listen("tcp", f.listen)
			if err != nil {
				return err
			}
			return pipeline.Serve(cmd.Context(), listener)
		},
	}
	f.declare(cmd)
	return cmd
}

func (f *ingestFlags) declare(cmd *cobra.Command) {
	flags, c := cmd.Flags(), &f.config
	flags.SortFlags = false
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8081", "address for webhooks, health and metrics")
	flags.StringSliceVar(&f.roles, "role", nil, "receiver, worker, publisher or consumer (default all)")
	flags.StringVar(&c.DatabaseURL, "database", "", "PostgreSQL URL")
	flags.StringVar(&c.Provider.URL, "provider", "", "the provider's URL")
	flags.StringVar(&c.Provider.ClientID, "client-id", "", "client id at the provider")
	flags.StringVar(&c.Provider.Secret, "secret", "", "secret at the provider")
	flags.StringVar(&f.items, "items", "", "item_id=access_token pairs, between commas or on lines")
	flags.StringSliceVar(&c.Kafka.Brokers, "kafka", nil, "Kafka brokers, as host:port")
	flags.StringVar(&c.Kafka.Topic, "topic", c.Kafka.Topic, "topic of the events")
	flags.BoolVar(&f.kafkaTLS, "kafka-tls", false, "speak TLS to the brokers")
	flags.StringVar(&c.Kafka.SASL, "kafka-sasl", "", "login at the brokers, as MECHANISM:USER:PASSWORD")
	flags.StringVar(&c.RedisURL, "redis", "", "Redis URL, for optional hints")
	flags.StringVar(&c.RedisPrefix, "redis-prefix", c.RedisPrefix, "start of every Redis key")
	flags.StringVar(&c.RawPages, "raw", c.RawPages, "folder or s3:// URL for raw pages")
	flags.StringSliceVar(&f.budgets, "budget", nil, "default monthly limit of a category, such as USD=300.00")
	flags.BoolVar(&c.TrustWebhooks, "trust-webhooks", false, "accept webhooks without checking their signatures")
	flags.DurationVar(&c.Read, "read", c.Read, "longest wait on any connection")
	flags.DurationVar(&c.Poll, "poll", c.Poll, "time between syncs of an item without webhooks; 0 for never")
	flags.DurationVar(&c.Tick, "tick", c.Tick, "how often an idle role looks for work")
	flags.DurationVar(&c.Backoff, "backoff", c.Backoff, "wait after a first failure")
	flags.DurationVar(&c.MaxBackoff, "max-backoff", c.MaxBackoff, "longest wait after a failure")
	flags.IntVar(&c.Syncs, "syncs", c.Syncs, "items synced at once")
	flags.IntVar(&c.Connections, "connections", 0, "database connections (default one a sync and one a role)")
	flags.IntVar(&c.Provider.PageSize, "page-size", c.Provider.PageSize, "transactions asked for in one call")
	f.variables = map[string]string{
		"database": "DATABASE_URL", "provider": "PROVIDER_URL", "client-id": "PLAID_CLIENT_ID", "secret": "PLAID_SECRET",
		"items": "ITEMS", "kafka": "KAFKA_BROKERS", "topic": "KAFKA_TOPIC", "kafka-sasl": "KAFKA_SASL", "redis": "REDIS_URL",
	}
	for flag, variable := range f.variables {
		flags.Lookup(flag).Usage += " [$" + variable + "]"
	}
}

// resolve completes the configuration.
func (f *ingestFlags) resolve(cmd *cobra.Command) (err error) {
	for flag, variable := range f.variables {
		if cmd.Flags().Changed(flag) {
			continue
		}
		value, err := variableOrFile(variable)
		if err == nil && value != "" {
			err = cmd.Flags().Set(flag, value)
		}
		if err != nil {
			return err
		}
	}
	c := &f.config
	c.Log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
	if len(f.roles) > 0 {
		c.Roles = nil
	}
	for _, role := range f.roles {
		c.Roles = append(c.Roles, ingest.Role(role))
	}
	if f.kafkaTLS {
		c.Kafka.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	if c.Provider.Tokens, err = ingest.ParseItems(f.items); err != nil {
		return err
	}
	c.Limits, err = ingest.ParseLimits(f.budgets)
	return err
}

// maxSettingBytes has room for the tokens of two million items.
const maxSettingBytes = 256 << 20

func variableOrFile(name string) (string, error) {
	value, path := os.Getenv(name), os.Getenv(name+"_FILE")
	if path == "" {
		return value, nil
	}
	if value != "" {
		return "", fmt.Errorf("both %s and %[1]s_FILE are set", name)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("%s_FILE: %w", name, err)
	}
	defer func() { _ = file.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(file, maxSettingBytes+1))
	if err != nil {
		return "", fmt.Errorf("%s_FILE: %w", name, err)
	} else if len(data) > maxSettingBytes {
		return "", fmt.Errorf("%s_FILE: %s is larger than %d MiB", name, path, maxSettingBytes>>20)
	}
	return strings.TrimRight(strings.TrimPrefix(string(data), "\uFEFF"), " \t\r\n"), nil
}
