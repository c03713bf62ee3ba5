package wire

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// overHTTP is JSON messages over HTTP/1.x.
type overHTTP struct {
	calls
	charset      charset
	contentType  string
	canned       []Canned
	host, prefix string
}

func (c *compiler) httpFormat(all calls) (Format, error) {
	if err := refuse("", needsTCP, setting{"length", c.spec.Length != nil}, setting{"header", c.spec.Header != nil}); err != nil {
		return nil, err
	}
	f := &overHTTP{calls: all, charset: c.charset, contentType: jsonType, canned: c.spec.Canned, host: "localhost"}
	if c.charset.encoding != nil {
		f.contentType += "; charset=" + c.charset.name
	}
	for i, canned := range f.canned {
		path := fmt.Sprintf(".canned[%d]", i)
		err := cmp.Or(checkPath(path+".path", canned.Path),
			refuse(path, "a status is from 200 to 599", setting{"status", canned.Status != 0 && (canned.Status < 200 || canned.Status > 599)}))
		for name, value := range canned.Headers {
			err = cmp.Or(err, refuse(path+".headers", "this cannot be an HTTP header", setting{name, !validHeader(name, value)}))
		}
		if err != nil {
			return nil, err
		}
	}
	return f, nil
}

// At returns the format with a Host header and with a prefix, such as "/bank", before its paths.
// A format that is not HTTP is returned as it is.
func At(format Format, host, prefix string) Format {
	f, ok := format.(*overHTTP)
	if !ok {
		return format
	}
	moved := *f
	moved.host, moved.prefix = host, strings.TrimSuffix(prefix, "/")
	return &moved
}

const jsonType = "application/json"

func (f *overHTTP) AppendRequest(dst []byte, req Request) ([]byte, error) {
	if req.Op == OpStats && f.core {
		return fmt.Appendf(dst, "GET %s%s HTTP/1.1\r\nHost: %s\r\n\r\n", f.prefix, statsPath, f.host), nil
	}
	c, err := f.toSend(&req)
	if err != nil {
		return dst, err
	}
	m := message{Request: req}
	out, err := f.appendRequestLine(dst, c, &m)
	if err != nil {
		return dst, err
	}
	if !c.request.hasHeader("Host") {
		out = appendHeader(out, "Host", f.host)
	}
	if out, err = f.appendFields(out, c.request, &m, req.Close, c.method != http.MethodGet); err != nil {
		return dst, err
	}
	return out, nil
}

func (f *overHTTP) appendRequestLine(dst []byte, c *call, m *message) ([]byte, error) {
	dst = appendAll(dst, c.method, " ", f.prefix, c.path)
	if c.keyInPath {
		// A server resolves dots, escaped or not, and would answer for another path.
		if m.Key == "" || m.Key == "." || m.Key == ".." {
			return dst, fmt.Errorf("the key %q in a path: %w", m.Key, ErrInexpressible)
		}
		dst = appendAll(dst, url.PathEscape(m.Key), c.afterKey)
	}
	separator := "?"
	for _, field := range c.request.fields {
		if field.Query == "" {
			continue
		}
		value, err := field.appendBounded(nil, m)
		if err != nil {
			return dst, err
		}
		dst, separator = appendAll(dst, separator, url.QueryEscape(field.Query), "=", url.QueryEscape(string(value))), "&"
	}
	return append(dst, " HTTP/1.1\r\n"...), nil
}

func (f *overHTTP) AppendReply(dst []byte, to Request, reply Reply) ([]byte, error) {
	closing := to.Close || reply.Close
	switch {
	case to.Op == OpOther:
		method, path, _ := strings.Cut(string(to.Echo), " ")
		reply = f.cannedReply(method, path)
		out, err := appendRaw(dst, &reply, closing)
		if err == nil && method == http.MethodHead && hasBody(reply.Status) {
			out = out[:len(out)-len(reply.Text)]
		}
		return out, err
	case to.Op == OpStats, reply.Code == "" && reply.Result == "":
		return appendRaw(dst, &reply, closing)
	}
	var m message
	l, status, err := f.of(&to).answer(&m, &to, &reply)
	if err != nil {
		return dst, err
	}
	out, err := appendHead(dst, status, reply.Headers)
	if err == nil && !hasBody(status) {
		l = l.withoutBody()
	}
	if err == nil {
		out, err = f.appendFields(out, l, &m, closing, hasBody(status))
	}
	if err != nil {
		return dst, err
	}
	return out, nil
}

func (f *overHTTP) cannedReply(method, path string) Reply {
	for _, canned := range f.canned {
		if f.prefix+canned.Path != path || canned.Method != "" && !strings.EqualFold(canned.Method, method) {
			continue
		}
		reply := Reply{Status: canned.Status, Text: canned.Body}
		for _, name := range slices.Sorted(maps.Keys(canned.Headers)) {
			reply.Headers = append(reply.Headers, Header{name, canned.Headers[name]})
		}
		return reply
	}
	return Reply{Status: http.StatusNotFound, Text: `{"error":"no such call"}`}
}

// appendFields appends a layout's headers and its body, which ends the message.
func (f *overHTTP) appendFields(dst []byte, l *layout, m *message, closing, sized bool) ([]byte, error) {
	var err error
	for _, field := range l.fields {
		if field.Header == "" {
			continue
		}
		if dst, err = field.appendHeader(dst, m); err != nil {
			return dst, err
		}
	}
	if l.body == nil {
		return endHead(dst, len(dst), closing, sized), nil
	}
	if !l.hasHeader("Content-Type") {
		dst = appendHeader(dst, "Content-Type", f.contentType)
	}
	start := len(dst)
	if dst, err = l.body.append(dst, m); err != nil {
		return dst, err
	}
	if len(dst) == start {
		dst = append(dst, "{}"...)
	}
	dst, ok := f.charset.encode(dst, start)
	if !ok {
		return dst, fmt.Errorf("%s lacks a character of the body: %w", f.charset.name, ErrInexpressible)
	}
	return endHead(dst, start, closing, true), nil
}

func (f *field) appendHeader(dst []byte, m *message) ([]byte, error) {
	before := len(dst)
	dst = appendAll(dst, f.Header, ": ")
	start := len(dst)
	dst, err := f.appendBounded(dst, m)
	switch {
	case err != nil || len(dst) == start:
		return dst[:before], err
	case slices.ContainsFunc(dst[start:], isControl):
		return dst, f.inexpressible("a header cannot hold a control character")
	}
	return append(dst, "\r\n"...), nil
}

func (l *layout) hasHeader(name string) bool {
	return slices.ContainsFunc(l.fields, func(f *field) bool { return strings.EqualFold(f.Header, name) })
}

func (l *layout) withoutBody() *layout { return &layout{fields: l.fields} }
