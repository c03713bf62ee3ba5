package main

import (
	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/fixtures/services"
	"github.com/indoubt/indoubt/scenarios"
)

func registerIngest(cmd *cobra.Command, options *scenarios.IngestOptions) {
	flags, c := cmd.Flags(), &options.Config
	flags.StringVar((*string)(&c.Mode), "services", string(services.Auto), "where a pipeline's PostgreSQL and Redis come from: auto, local or containers")
	flags.StringVar(&c.PostgresURL, "postgres", "", "URL of a PostgreSQL in which to create a database for each scenario")
	flags.StringVar(&c.KafkaBroker, "kafka", "", "host:port of a single Kafka broker, in place of the embedded one")
	flags.StringVar(&c.RedisURL, "redis", "", "URL of a Redis with empty logical databases, in place of the embedded one")
	flags.StringVar(&c.PostgresImage, "postgres-image", services.DefaultPostgresImage, "the local image for a PostgreSQL container")
	flags.StringVar(&c.RedisImage, "redis-image", services.DefaultRedisImage, "the local image for a Redis container")
}
