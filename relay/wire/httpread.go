package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/valyala/fasthttp"
)

// Receive is ReadRequest for a server: it also tells an HTTP client that waits with
// "Expect: 100-continue" to send its body.
func Receive(format Format, r *bufio.Reader, w io.Writer) (Request, error) {
	if f, ok := format.(*overHTTP); ok {
		return f.receive(r, w)
	}
	return format.ReadRequest(r)
}

func (f *overHTTP) ReadRequest(r *bufio.Reader) (Request, error) { return f.receive(r, io.Discard) }

func (f *overHTTP) receive(r *bufio.Reader, w io.Writer) (Request, error) {
	// The parser reports every error before the first byte as the end of the stream.
	if _, err := r.Peek(1); err != nil {
		return Request{}, err
	}
	req := fasthttp.AcquireRequest()
	defer fasthttp.ReleaseRequest(req)
	if err := req.Header.Read(r); err != nil {
		return Request{Op: f.opOfPart(r), Close: true}, httpError(err, r)
	}
	method, uri := string(req.Header.Method()), string(req.Header.RequestURI())
	closing := req.Header.ConnectionClose() || !req.Header.IsHTTP11()
	var err error
	if req.MayContinue() {
		_, err = io.WriteString(w, "HTTP/1.1 100 Continue\r\n\r\n")
	}
	if err == nil {
		err = req.ContinueReadBody(r, maxMessage, false)
	}
	if err != nil {
		return Request{Op: f.opOf(method, uri), Close: true}, httpError(err, r)
	}
	in := received{header: req.Header.Peek}
	in.setBody(string(req.Body()), &f.charset)
	m := message{Request: Request{Close: closing}}
	c := f.match(&m, method, uri, &in)
	if c == nil {
		return m.Request, nil
	}
	var bad *Malformed
	for _, field := range c.request.fields {
		bad = cmp.Or(bad, in.store(&m, field))
	}
	if bad != nil {
		return m.Request, bad
	}
	return m.Request, nil
}

// opOfPart tells what a request was for from its first line, when its headers could not be read.
func (f *overHTTP) opOfPart(r *bufio.Reader) Op {
	words := strings.SplitN(string(buffered(r)), " ", 3)
	if len(words) < 3 {
		return ""
	}
	return f.opOf(words[0], words[1])
}

func buffered(r *bufio.Reader) []byte {
	part, _ := r.Peek(r.Buffered()) // What is buffered cannot fail.
	return part
}

// opOf tells what a broken request was for. It never says OpOther, whose reply would be a canned one.
func (f *overHTTP) opOf(method, uri string) Op {
	if c := f.match(&message{}, method, uri, nil); c != nil {
		return c.op
	}
	return ""
}

// match finds a request's call, and notes in m what its address tells. Without in, it takes the
// first call at that address.
func (f *overHTTP) match(m *message, method, uri string, in *received) *call {
	if !strings.HasPrefix(uri, "/") {
		if absolute, err := url.Parse(uri); err == nil {
			uri = absolute.RequestURI()
		}
	}
	path, query, _ := strings.Cut(uri, "?")
	rest, inside := strings.CutPrefix(path, f.prefix)
	for _, c := range f.list {
		key, ok := c.keyAt(rest)
		if !ok || !inside || method != c.method {
			continue
		}
		if in != nil {
			in.query = query
			if route := c.request.route; route != nil && in.text(route) != c.route {
				m.Route = in.text(route)
				continue
			}
		}
		m.Op, m.Key, m.Route = c.op, key, ""
		return c
	}
	m.Op, m.Echo = OpOther, []byte(method+" "+path)
	if f.core && inside && rest == statsPath && method == http.MethodGet {
		m.Op = OpStats
	}
	return nil
}

// keyAt reports whether a path is the call's, with the key in it if there is one.
func (c *call) keyAt(path string) (string, bool) {
	if !c.keyInPath {
		return "", path == c.path
	}
	escaped, begins := strings.CutPrefix(path, c.path)
	escaped, ends := strings.CutSuffix(escaped, c.afterKey)
	key, err := url.PathUnescape(escaped)
	return key, begins && ends && err == nil && key != "" && !strings.Contains(escaped, "/")
}

func (f *overHTTP) ReadReply(r *bufio.Reader, to Request) (Reply, error) {
	if _, err := r.Peek(1); err != nil {
		return Reply{Close: true}, err
	}
	resp := fasthttp.AcquireResponse()
	defer fasthttp.ReleaseResponse(resp)
	if err := resp.ReadLimitBody(r, maxMessage); err != nil {
		// Part of a body can still show what a relay passed on.
		return Reply{Close: true, Text: string(resp.Body())}, httpError(err, r)
	}
	reply := Reply{Status: resp.StatusCode(), Text: string(resp.Body())}
	reply.Close = resp.ConnectionClose() || reply.Status < http.StatusOK
	in := received{header: resp.Header.Peek}
	in.setBody(reply.Text, &f.charset)
	if reply.Close && in.invalid != "" && unfinished(reply.Text) {
		return Reply{Close: true, Text: reply.Text}, io.ErrUnexpectedEOF
	}
	if to.Op == OpStats {
		return reply, nil
	}
	c := f.of(&to)
	reply.Code, reply.Result = c.table.read(reply.Status, in.text)
	if field := c.reply.find(RoleResult); reply.Result == "" && field != nil {
		reply.Result = in.text(field)
	}
	var m message
	var bad *Malformed
	for _, field := range c.layoutOf(&m, reply.Code).fields {
		// Error pages come from gateways too, so only a posted reply is held to the layout.
		judged := m.matters(field) || m.posted && field.Value != ""
		if !judged && field.Is != RoleKey && !field.Is.inReceipt() {
			continue
		}
		if fault := in.store(&m, field); judged {
			bad = cmp.Or(bad, fault)
		}
	}
	reply.Key, reply.Receipt = m.Key, m.receipt()
	if bad != nil {
		return reply, bad
	}
	return reply, nil
}

// unfinished reports that a body is the beginning of a JSON object. Where the end of the
// connection ends the body, nothing else shows that it was cut.
func unfinished(body string) bool {
	var value json.RawMessage
	return strings.HasPrefix(body, "{") && errors.Is(json.NewDecoder(strings.NewReader(body)).Decode(&value), io.ErrUnexpectedEOF)
}

// httpError tells a stream that failed from bytes that are not HTTP.
func httpError(err error, r *bufio.Reader) error {
	if network, ok := errors.AsType[net.Error](err); ok {
		return network
	}
	// A broken chunk hides its cause from errors.Is.
	_, chunk := errors.AsType[fasthttp.ErrBrokenChunk](err)
	_, long := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	switch {
	case long, r.Buffered() == r.Size() && len(bytes.Trim(buffered(r), "\r\n")) == 0:
		return lostAt("headers", "they are longer than the read buffer")
	case errors.Is(err, fasthttp.ErrTimeout), chunk && strings.HasSuffix(err.Error(), os.ErrDeadlineExceeded.Error()):
		return os.ErrDeadlineExceeded
	case errors.Is(err, io.ErrClosedPipe):
		return io.ErrClosedPipe
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF),
		chunk && (strings.HasPrefix(err.Error(), "cannot read") || strings.HasSuffix(err.Error(), "EOF")):
		return io.ErrUnexpectedEOF
	case errors.Is(err, fasthttp.ErrBodyTooLarge):
		return lostAt("body", fmt.Sprintf("it is longer than %d bytes", maxMessage))
	}
	reason, _, _ := strings.Cut(err.Error(), ": buffer size=")
	return lostAt("HTTP message", fmt.Sprintf("%.200s", reason))
}
