package ingest_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/indoubt/indoubt/ingest"
)

func TestItemListsAsPeopleSaveThem(t *testing.T) {
	want := map[string]string{"a": "token-1", "b": "token=="}
	for _, text := range []string{
		"a=token-1,b=token==", "\uFEFFa = token-1\r\n\r\nb=token==\r\n", "# ours, for now\na=token-1,\n b=token==\na=token-1", "a=token-1\rb=token==",
	} {
		if got, err := ingest.ParseItems(text); err != nil || !maps.Equal(got, want) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func TestBadItemListsNameThePlaceAndNoToken(t *testing.T) {
	for _, line := range []string{"secret", "=secret", "b=secret;c=secret", "b=secret c=secret", `b="secret"`, "a=secret", "b\x00=\x00secret"} {
		_, err := ingest.ParseItems("a=first\n" + line)
		if err == nil || !strings.Contains(err.Error(), "line 2") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave %v", line, err)
		}
	}
}

func TestLimits(t *testing.T) {
	if got, err := ingest.ParseLimits([]string{"usd=300.50", "KRW=400000"}); err != nil || !maps.Equal(got, map[string]int64{"USD": 30050, "KRW": 400000}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, budgets := range [][]string{{"300"}, {"USD=300", "usd=400"}} {
		if _, err := ingest.ParseLimits(budgets); err == nil {
			t.Errorf("%q was accepted", budgets)
		}
	}
}

func TestBadSettingsAreRefusedBeforeAnythingStarts(t *testing.T) {
	for want, spoil := range map[string]func(*ingest.Config){
		`role "cook"`:          func(c *ingest.Config) { c.Roles = []ingest.Role{"cook"} },
		"database URL":         func(c *ingest.Config) { c.DatabaseURL = "postgres://u:hunter2@127.0.0.1:port/db" },
		"invalid port":         func(c *ingest.Config) { c.DatabaseURL = "host=127.0.0.1 port=none password = hunter2" },
		"parse as URL":         func(c *ingest.Config) { c.DatabaseURL = "postgres://u:1/hunter2%@127.0.0.1/db" },
		"Redis URL":            func(c *ingest.Config) { c.RedisURL = "redis://u:hunter2@127.0.0.1:port" },
		"Kafka login":          func(c *ingest.Config) { c.Kafka.SASL = "u:hunter2" },
		"http://":              func(c *ingest.Config) { c.Provider.URL = "localhost" },
		"page size":            func(c *ingest.Config) { c.Provider.PageSize = 501 },
		"Kafka brokers":        func(c *ingest.Config) { c.Kafka.Brokers = nil },
		"topic":                func(c *ingest.Config) { c.Kafka.Topic = "my events" },
		"at least one item":    func(c *ingest.Config) { c.Provider.Tokens = nil },
		"read timeout":         func(c *ingest.Config) { c.Read = time.Millisecond },
		"database connections": func(c *ingest.Config) { c.Connections = c.Syncs },
		"raw pages":            func(c *ingest.Config) { c.RawPages = "ftp://pages" },
	} {
		config := ingest.Defaults()
		config.DatabaseURL, config.Provider.URL, config.RawPages = "postgres://127.0.0.1/db", "http://127.0.0.1", t.TempDir()
		config.Kafka.Brokers, config.Provider.Tokens = []string{"127.0.0.1:9092"}, map[string]string{"a": "token"}
		spoil(&config)
		if _, err := ingest.New(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
