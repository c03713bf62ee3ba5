package wire

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Channel returns the format between a channel and a relay. Its errors are *SpecError.
func (s Spec) Channel() (Format, error) {
	err := refuse("", "this describes core banking, so it belongs under core",
		setting{"dedupes", s.Dedupes}, setting{"commits_before_500", s.CommitsBefore500})
	if err != nil {
		return nil, err
	}
	return compile(s, TCP, false)
}

// Core returns the format between a relay and core banking. Its errors are *SpecError.
func (s Spec) Core() (Format, error) { return compile(s, HTTP, true) }

// compiler turns a Spec into the calls that every protocol shares.
type compiler struct {
	spec    Spec
	core    bool
	charset charset
}

func compile(s Spec, usual Protocol, core bool) (Format, error) {
	s.Protocol = Protocol(strings.ToLower(string(cmp.Or(s.Protocol, usual))))
	if err := cmp.Or(choose(".protocol", s.Protocol, TCP, HTTP), checkCount(".routes", len(s.Routes))); err != nil {
		return nil, err
	}
	changes := s
	changes.Dedupes, changes.Canned, changes.Routes = false, nil, nil
	standard := reflect.DeepEqual(changes, Spec{Protocol: usual})

	charset, err := findCharset(s.Charset)
	if err != nil {
		return nil, err
	}
	c := compiler{core: core, charset: charset}
	var format func(calls) (Format, error)
	if s.Protocol == HTTP {
		c.spec, format = s.overHTTP(core), c.httpFormat
	} else {
		c.spec, format = s.overTCP(), c.framedFormat
	}
	all, err := c.calls()
	if err != nil {
		return nil, err
	}
	all.traits = all.list[0].traits()
	all.traits.Standard, all.traits.HTTP = standard, s.Protocol == HTTP
	all.traits.Lookup, all.traits.Void = all.byOp(OpLookup) != nil, all.byOp(OpVoid) != nil
	return format(all)
}

// overTCP fills the gaps from the standard channel. A layout that places the key itself is a
// different message, and takes none of the standard's fields.
func (s Spec) overTCP() Spec {
	base := standardTCP()
	s.Length = cmp.Or(s.Length, base.Length)
	inherit(&s.Transfer.Outcomes, base.Transfer.Outcomes)
	if s.Header != nil || slices.ContainsFunc(s.Transfer.Request, func(f Field) bool { return f.Is == RoleKey }) {
		return s
	}
	s.Header, s.Lookup = base.Header, cmp.Or(s.Lookup, base.Lookup)
	s.Transfer.Route = cmp.Or(s.Transfer.Route, base.Transfer.Route)
	inherit(&s.Transfer.Request, base.Transfer.Request)
	inherit(&s.Transfer.Receipt, base.Transfer.Receipt)
	return s
}

// overHTTP fills the gaps from the standard core. An API with requests of its own is not assumed
// to have the standard's lookup and void.
func (s Spec) overHTTP(core bool) Spec {
	s.Transfer.Path = cmp.Or(s.Transfer.Path, standardPath)
	base := standardHTTP(strings.TrimSuffix(s.Transfer.Path, "/"))
	if s.Transfer.Request == nil && !strings.Contains(s.Transfer.Path, keyInPath) {
		s.Lookup, s.Void = cmp.Or(s.Lookup, base.Lookup), cmp.Or(s.Void, base.Void)
	}
	// A relay with its own table may pass on the core's receipt, but has not promised to.
	for i := range base.Transfer.Receipt {
		base.Transfer.Receipt[i].Optional = !core && s.Transfer.Outcomes != nil
	}
	if !slices.ContainsFunc(s.Transfer.Reply, func(f Field) bool { return f.Is.inReceipt() }) {
		inherit(&s.Transfer.Receipt, base.Transfer.Receipt)
	}
	inherit(&s.Transfer.Request, base.Transfer.Request)
	inherit(&s.Transfer.Reply, base.Transfer.Reply)
	inherit(&s.Transfer.Outcomes, base.Transfer.Outcomes)
	return s
}

func inherit[T any](own *[]T, base []T) {
	if *own == nil {
		*own = base
	}
}

func (c *compiler) calls() (calls, error) {
	type source struct {
		path string
		op   Op
		spec *Call
	}
	sources := []source{{"", OpTransfer, &c.spec.Transfer}, {".lookup", OpLookup, c.spec.Lookup}, {".void", OpVoid, c.spec.Void}}
	for i := range c.spec.Routes {
		sources = append(sources, source{fmt.Sprintf(".routes[%d]", i), OpTransfer, &c.spec.Routes[i]})
	}
	all := calls{core: c.core}
	for _, s := range sources {
		if s.spec == nil || s.spec.None && s.path != "" {
			continue
		}
		made, err := c.call(s.path, s.op, *s.spec)
		if err != nil {
			return all, err
		}
		if slices.ContainsFunc(all.list, made.mistakenFor) {
			return all, specErrorf(s.path, "nothing tells this call from an earlier one; give each its own route or path")
		}
		all.list = append(all.list, made)
	}
	return all, nil
}

func (c *compiler) call(path string, op Op, spec Call) (*call, error) {
	transfer := c.spec.Transfer
	if op == OpTransfer {
		inherit(&spec.Request, transfer.Request)
		spec.Path = cmp.Or(spec.Path, transfer.Path)
	}
	inherit(&spec.Reply, transfer.Reply)
	inherit(&spec.Receipt, transfer.Receipt)
	borrowed := c.core && op != OpTransfer && spec.Outcomes == nil
	inherit(&spec.Outcomes, transfer.Outcomes)

	made := &call{op: op, route: spec.Route, replyRoute: spec.ReplyRoute}
	if err := c.address(path, spec, made); err != nil {
		return nil, err
	}
	header := part{".header", c.spec.Header, true}
	reply := part{path + ".reply", spec.Reply, false}
	var errs [3]error
	made.request, errs[0] = c.layout(false, header, part{path + ".request", spec.Request, false})
	made.reply, errs[1] = c.layout(true, header, reply)
	made.posted, errs[2] = c.layout(true, header, reply, part{path + ".receipt", spec.Receipt, false})
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	if err := made.checkRequest(path, c.spec.Protocol); err != nil {
		return nil, err
	}
	var err error
	made.table, err = c.table(path+".outcomes", spec.Outcomes, made.reply, borrowed)
	return made, err
}

// address sets the method and path of an HTTP call.
func (c *compiler) address(path string, spec Call, made *call) error {
	if c.spec.Protocol != HTTP {
		return refuse(path, needsHTTP, setting{"path", spec.Path != ""}, setting{"method", spec.Method != ""})
	}
	made.method = "POST"
	if made.op == OpLookup {
		made.method = "GET"
	}
	made.method = strings.ToUpper(cmp.Or(spec.Method, made.method))
	made.path, made.afterKey, made.keyInPath = strings.Cut(spec.Path, keyInPath)
	return cmp.Or(choose(path+".method", made.method, "GET", "POST", "PUT", "PATCH", "DELETE"),
		checkPath(path+".path", made.path+made.afterKey))
}

func checkPath(at, path string) error {
	switch {
	case strings.Contains(path, "?"):
		return specErrorf(at, "a path has no ?; name a query parameter in a field, as in {is: key, query: ref}")
	case !strings.HasPrefix(path, "/") || strings.ContainsFunc(path, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("{}#", r) }):
		return specErrorf(at, "give a path such as /v1/transfers or /v1/transfers/{key}")
	}
	return nil
}

const (
	needsHTTP = "this needs protocol: http"
	needsTCP  = "this needs protocol: tcp"
	keyInPath = "{key}"
)
