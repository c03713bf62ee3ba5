package wire

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
)

// framed is fixed-width messages, each after its length.
type framed struct {
	calls
	framing framing
	charset charset
	// header is the fields that every request begins with, and headerSize their bytes.
	header     []*field
	headerSize int
}

func (c *compiler) framedFormat(all calls) (Format, error) {
	framing, err := newFraming(*c.spec.Length)
	if err = cmp.Or(err, refuse("", needsHTTP, setting{"canned", c.spec.Canned != nil})); err != nil {
		return nil, err
	}
	for _, call := range all.list {
		if size := max(call.request.least, call.posted.least); size > framing.most {
			return nil, specErrorf(".length", "a message has %d bytes, and this length counts up to %d", size, framing.most)
		}
	}
	f := &framed{calls: all, framing: framing, charset: c.charset, header: all.list[0].request.fields[:len(c.spec.Header)]}
	for _, field := range f.header {
		f.headerSize += field.Width
	}
	return f, nil
}

func (f *framed) AppendRequest(dst []byte, req Request) ([]byte, error) {
	c, err := f.toSend(&req)
	if err != nil {
		return dst, err
	}
	fields := c.request.fields
	if req.Op == OpOther && req.Transfer == (Transfer{}) && len(f.header) > 0 {
		fields = f.header
	}
	m, out := message{Request: req}, f.framing.open(dst)
	for _, field := range fields {
		if out, err = field.appendFixed(out, &m, &f.charset); err != nil {
			return dst, err
		}
	}
	return f.finish(dst, out)
}

func (f *framed) finish(dst, out []byte) ([]byte, error) {
	if err := f.framing.close(out[len(dst):]); err != nil {
		return dst, err
	}
	return out, nil
}

func (f *framed) ReadRequest(r *bufio.Reader) (Request, error) {
	raw, err := f.framing.read(r)
	if err != nil {
		if _, lost := errors.AsType[*Malformed](err); lost || raw == "" {
			return Request{Close: lost}, err
		}
	}
	var m message
	m.Echo = []byte(raw[:min(len(raw), f.headerSize)])
	fields, c := f.header, f.match(raw)
	if c != nil {
		m.Op, fields = c.op, c.request.fields
	}
	var bad *Malformed
	for _, field := range fields {
		bad = cmp.Or(bad, field.storeFixed(&m, raw, &f.charset))
	}
	switch {
	case err != nil:
		return m.Request, err
	case bad != nil:
		return m.Request, bad
	case c == nil:
		m.Op, m.Route = OpOther, f.list[0].request.route.textIn(raw, &f.charset)
		return m.Request, nil
	}
	return m.Request, f.checkEnd(raw, c.request)
}

func (f *framed) match(raw string) *call {
	for _, c := range f.list {
		if route := c.request.route; route == nil || route.textIn(raw, &f.charset) == route.unpad(c.route) {
			return c
		}
	}
	return nil
}

func (f *framed) checkEnd(raw string, l *layout) error {
	if len(raw) <= l.most {
		return nil
	}
	return &Malformed{Field: "end of message", Offset: f.framing.Width + l.most,
		Reason: fmt.Sprintf("%d more bytes follow the last field", len(raw)-l.most)}
}

func (f *framed) AppendReply(dst []byte, to Request, reply Reply) ([]byte, error) {
	if to.Op == OpOther {
		reply = Reply{Code: CodeNoRoute}
		if _, err := f.list[0].table.say(reply.Code); err != nil {
			reply.Code = CodeBadRequest
		}
	}
	if reply.Code == "" && reply.Result == "" && reply.Status != 0 {
		return dst, fmt.Errorf("HTTP status %d: %w", reply.Status, ErrInexpressible)
	}
	var m message
	c := f.of(&to)
	l, _, err := c.answer(&m, &to, &reply)
	if err != nil {
		return dst, err
	}
	// A request that was never on the wire has no header to copy.
	copies := to.Echo != nil || to.Key == ""
	out := f.framing.open(dst)
	for _, field := range l.fields {
		own := field.Is.onlyInReplies() || field.Is == RoleKey && reply.Key != "" || field.Is == RoleRoute && c.replyRoute != ""
		if field.echoed && copies && !own {
			echo := to.Echo[min(field.start, len(to.Echo)):min(field.start+field.Width, len(to.Echo))]
			out = appendRepeated(append(out, echo...), f.charset.space, field.Width-len(echo))
		} else if out, err = field.appendFixed(out, &m, &f.charset); err != nil {
			return dst, err
		}
	}
	if reply.Code == "" && l.find(RoleText) == nil {
		out = append(out, reply.Text...)
	}
	return f.finish(dst, out)
}

func (f *framed) ReadReply(r *bufio.Reader, to Request) (Reply, error) {
	raw, err := f.framing.read(r)
	text, _ := f.charset.decode(raw) // A field that matters reports its own bad bytes.
	reply := Reply{Text: text, Close: err != nil}
	if err != nil {
		return reply, err
	}
	c := f.of(&to)
	reply.Code, reply.Result = c.table.read(0, func(field *field) string { return field.textIn(raw, &f.charset) })
	var m message
	var bad *Malformed
	l := c.layoutOf(&m, reply.Code)
	for _, field := range l.fields {
		// The echo of a request that was malformed on purpose is malformed too.
		judged := m.matters(field) || field.Value != "" && (!field.echoed || to.Key != "") || len(raw) < l.least && len(raw) < field.start+field.Width
		if !judged && field.Is != RoleKey && !field.Is.inReceipt() {
			continue
		}
		if fault := field.storeFixed(&m, raw, &f.charset); judged {
			bad = cmp.Or(bad, fault)
		}
	}
	reply.Key, reply.Receipt = m.Key, m.receipt()
	switch {
	case bad != nil:
		return reply, bad
	case reply.Code == "":
		// Nobody knows what follows a code that the table does not list.
		return reply, nil
	}
	return reply, f.checkEnd(raw, l)
}
