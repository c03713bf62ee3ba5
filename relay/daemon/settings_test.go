package daemon

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/indoubt/indoubt/relay"
)

func configFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "hub.yaml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDefaults(t *testing.T) {
	s, err := load(Flags{Core: "https://core.example/bank", State: "state"})
	must(t, err)
	core := s.config.Targets[relay.CoreTarget]
	if s.listen != "127.0.0.1:7070" || s.admin != "" || s.config.Timeouts.Budget != 3500*time.Millisecond ||
		core.Address != "core.example:443" || core.TLS.ServerName != "core.example" {
		t.Errorf("got %+v", s)
	}
}

func TestFlagsOutrankTheFile(t *testing.T) {
	path := configFile(t, "\ufeffstate: here\r\nlisten: :1\r\nadmin: :2\r\ntimeouts: {read: 9s, connect: 3s}\r\ntargets: {bank: {max_calls: \"7\"}}\r\n")
	s, err := load(Flags{Config: path, Listen: "0.0.0.0:3", Core: "http://[::1]:4", Timeouts: relay.Timeouts{Read: 20 * time.Second}})
	must(t, err)
	bank := s.config.Targets["bank"]
	if s.listen != "0.0.0.0:3" || s.admin != "127.0.0.1:2" || s.state != filepath.Join(filepath.Dir(path), "here") ||
		s.config.Timeouts.Budget != 23500*time.Millisecond || bank.Address != "[::1]:4" || bank.MaxCalls != 7 {
		t.Errorf("got %+v", s)
	}
}

func TestAWrongSettingIsNamedWithItsLine(t *testing.T) {
	const one = "targets: {a: {url: 'http://a'}}\n"
	for text, want := range map[string]string{
		one + "timeouts: {budget: 3s}":                             "hub.yaml:2:",
		one + "timeouts: {channel: 3s}":                            "longer than the hub's budget",
		one + "timeout: {read: 1s}":                                "timeouts",
		one + "retention: 5m":                                      "at least 1h",
		one + "routes: {TRF00001: b}":                              `names "b"`,
		one + "routes: {TRF0001: a}":                               "not a transfer's transaction code",
		one + "routes: {TRF00001: a}\nchannel: {protocol: http}":   "routes cannot be taken",
		one + "channel: {charset: klingon}":                        "channel.charset",
		one + "tls: {cert: absent.pem}":                            "both cert and key",
		"targets: {a: {url: 'a:80'}}":                              "targets.a.url",
		"targets: {a: {url: 'http://u:p@a'}}":                      "no user",
		"targets: {a: {url: 'http://a:99999'}}":                    "no such port",
		"targets: {a: {url: 'http://a', max_calls: 0}}":            "max_calls must be above zero",
		"targets: {a: {url: 'http://a', tls: {ca: ca.pem}}}":       "must begin with https://",
		"targets: {a: {url: 'https://a', tls: {ca: hub.yaml}}}":    "no PEM certificate",
		"targets: {a: {url: 'http://a', format: {protocol: tcp}}}": "tcp://HOST:PORT",
		"targets: {a: {url: 'http://a'}, b: {url: 'http://b'}}":    "routes must say",
	} {
		_, err := load(Flags{Config: configFile(t, text), State: "state"})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "hub.yaml:") {
			t.Errorf("%s\ngot %v, want %q", text, err, want)
		}
	}
}

func TestAHubNeedsAJournalAndATarget(t *testing.T) {
	for want, flags := range map[string]Flags{"--state": {Core: "http://a"}, "--core": {State: "state"}} {
		if _, err := load(flags); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a mention of %s", err, want)
		}
	}
}
