package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"time"

	"github.com/indoubt/indoubt/relay"
	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/relay/yamlfile"
)

// defaultListen is on loopback, because a hub trusts whoever can connect to it.
const defaultListen = "127.0.0.1:7070"

// file is the configuration file.
type file struct {
	Listen         string                `yaml:"listen"`
	Admin          string                `yaml:"admin"`
	State          string                `yaml:"state"`
	Journal        string                `yaml:"journal"`
	TLS            *listenTLS            `yaml:"tls"`
	MaxConnections int                   `yaml:"max_connections"`
	Channel        wire.Spec             `yaml:"channel"`
	Targets        map[string]targetFile `yaml:"targets"`
	Routes         map[string]string     `yaml:"routes"`
	Timeouts       relay.Timeouts        `yaml:"timeouts"`
	Settle         relay.Settle          `yaml:"settle"`
	Retention      time.Duration         `yaml:"retention"`
}

type targetFile struct {
	URL      string     `yaml:"url"`
	MaxCalls *int       `yaml:"max_calls"`
	TLS      *targetTLS `yaml:"tls"`
	Format   wire.Spec  `yaml:"format"`
}

// settings is the file and the flags together, checked.
type settings struct {
	listen, admin, state, journal string
	config                        relay.Config
}

func load(flags Flags) (settings, error) {
	defaults := relay.Standard(nil, nil, "")
	f := file{MaxConnections: defaults.MaxConnections, Timeouts: defaults.Timeouts, Settle: defaults.Settle, Retention: defaults.Retention}
	f.Timeouts.Budget = 0
	var doc *yamlfile.Doc
	if flags.Config != "" {
		var err error
		if doc, err = yamlfile.Load(flags.Config, &f); err != nil {
			return settings{}, err
		}
	}
	s, err := f.resolve(flags)
	if wrong, ok := errors.AsType[*relay.SettingError](err); ok && doc != nil {
		err = doc.Wrap("$."+wrong.Setting, err)
	}
	return s, err
}

func wrong(setting, reason string, args ...any) error {
	return &relay.SettingError{Setting: setting, Reason: fmt.Sprintf(reason, args...)}
}

// beside finds the files that a configuration file names.
type beside string

func (dir beside) path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(string(dir), name)
}

func (f file) resolve(flags Flags) (s settings, err error) {
	dir := beside(filepath.Dir(flags.Config))
	s = settings{
		listen: loopbackUnlessNamed(cmp.Or(flags.Listen, f.Listen, defaultListen)), admin: loopbackUnlessNamed(cmp.Or(flags.Admin, f.Admin)),
		state: cmp.Or(flags.State, dir.path(f.State)), journal: cmp.Or(flags.Journal, f.Journal),
		config: relay.Config{
			MaxConnections: f.MaxConnections, Routes: f.Routes, Timeouts: f.timeouts(flags), Settle: f.Settle, Retention: f.Retention,
			Targets: map[string]relay.Target{},
		},
	}
	if s.state == "" && s.journal == "" {
		return s, errors.New("the hub needs a place for its journal: give --state DIR, or --journal URL")
	}
	if s.config.Channel, err = f.Channel.Channel(); err != nil {
		return s, formatError("channel", err)
	}
	if s.config.TLS, err = f.TLS.config(dir); err != nil {
		return s, wrong("tls", "cannot be used: %v", err)
	}
	targets, err := f.targetsWith(flags.Core)
	if err != nil {
		return s, err
	}
	for _, name := range slices.Sorted(maps.Keys(targets)) {
		if s.config.Targets[name], err = targets[name].resolve("targets."+name, dir); err != nil {
			return s, err
		}
	}
	return s, cmp.Or(s.config.Check(), f.checkRoutes(s.config.Channel))
}

// checkRoutes refuses a route that no request can take, which is most likely misspelt.
func (f file) checkRoutes(channel wire.Format) error {
	if locator, ok := channel.(wire.Locator); ok && len(f.Routes) > 0 {
		if name, _ := locator.Locate(wire.RoleRoute); name == "" {
			return wrong("routes", "cannot be taken: no field of the channel's request has \"is: route\"")
		}
	}
	codes := []string{cmp.Or(f.Channel.Transfer.Route, "TRF00001")}
	for _, call := range f.Channel.Routes {
		codes = append(codes, call.Route)
	}
	for _, code := range slices.Sorted(maps.Keys(f.Routes)) {
		if !slices.Contains(codes, code) {
			return wrong("routes."+code, "is not a transfer's transaction code in channel; %s", yamlfile.Suggest(code, codes))
		}
	}
	return nil
}

func formatError(setting string, err error) error {
	if flaw, ok := errors.AsType[*wire.SpecError](err); ok {
		return wrong(setting+flaw.Path, "is wrong: %s", flaw.Reason)
	}
	return err
}

// loopbackUnlessNamed keeps ":7070" from meaning every interface.
func loopbackUnlessNamed(address string) string {
	if host, port, err := net.SplitHostPort(address); err == nil && host == "" {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return address
}

func (f file) timeouts(flags Flags) relay.Timeouts {
	t := f.Timeouts
	t.Connect, t.Read = cmp.Or(flags.Timeouts.Connect, t.Connect), cmp.Or(flags.Timeouts.Read, t.Read)
	t.Budget = cmp.Or(flags.Timeouts.Budget, t.Budget, t.Connect+t.Read+relay.JournalAllowance)
	t.Channel = cmp.Or(flags.Timeouts.Channel, t.Channel)
	return t
}

// targetsWith gives --core to the only target, or else to the one named core.
func (f file) targetsWith(coreURL string) (map[string]targetFile, error) {
	switch {
	case len(f.Targets) == 0 && coreURL == "":
		return nil, errors.New("the hub needs a target: give --core URL, or targets in --config")
	case len(f.Targets) == 0:
		return map[string]targetFile{relay.CoreTarget: {URL: coreURL}}, nil
	case coreURL == "":
		return f.Targets, nil
	}
	for name, t := range f.Targets {
		if len(f.Targets) == 1 || name == relay.CoreTarget {
			t.URL = coreURL
			f.Targets[name] = t
			return f.Targets, nil
		}
	}
	return nil, wrong("targets", "has none named %s, so --core has no place", relay.CoreTarget)
}

func (t targetFile) resolve(setting string, dir beside) (relay.Target, error) {
	format, err := t.Format.Core()
	if err != nil {
		return relay.Target{}, formatError(setting+".format", err)
	}
	plain, secure, examples := "http", "https", "http://HOST:PORT or https://HOST/PREFIX"
	if !format.Traits().HTTP {
		plain, secure, examples = "tcp", "tls", "tcp://HOST:PORT or tls://HOST:PORT"
	}
	u, err := url.Parse(t.URL)
	if err != nil || u.Hostname() == "" || u.Scheme != plain && u.Scheme != secure || u.User != nil || u.RawQuery != "" ||
		plain == "tcp" && u.Port() == "" {
		return relay.Target{}, wrong(setting+".url", "(or --core) must be such as %s, with no user or query", examples)
	}
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	if _, err := net.LookupPort("tcp", port); err != nil {
		return relay.Target{}, wrong(setting+".url", "(or --core) has no such port as %s", port)
	}
	target := relay.Target{
		Address: net.JoinHostPort(u.Hostname(), port), Format: wire.At(format, u.Host, u.EscapedPath()), MaxCalls: relay.DefaultMaxCalls,
	}
	if t.MaxCalls != nil {
		target.MaxCalls = *t.MaxCalls
	}
	switch {
	case u.Scheme == secure:
		if target.TLS, err = cmp.Or(t.TLS, &targetTLS{}).config(u.Hostname(), dir); err != nil {
			return target, wrong(setting+".tls", "cannot be used: %v", err)
		}
	case t.TLS != nil:
		return target, wrong(setting+".tls", "is set, so the URL must begin with %s://", secure)
	}
	return target, nil
}
