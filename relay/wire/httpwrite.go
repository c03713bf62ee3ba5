package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func appendAll(dst []byte, parts ...string) []byte {
	for _, part := range parts {
		dst = append(dst, part...)
	}
	return dst
}

func appendHeader(dst []byte, name, value string) []byte {
	return appendAll(dst, name, ": ", value, "\r\n")
}

func isControl(b byte) bool { return b < ' ' && b != '\t' || b == 0x7f }

func validHeader(name, value string) bool {
	foreign := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }
	return name != "" && !strings.ContainsFunc(name, foreign) && !slices.ContainsFunc([]byte(value), isControl)
}

func hasBody(status int) bool {
	return status != http.StatusNoContent && status != http.StatusNotModified
}

// appendHead appends a reply's status line and headers, but not the line that ends them.
func appendHead(dst []byte, status int, headers []Header) ([]byte, error) {
	status = cmp.Or(status, http.StatusOK)
	dst = strconv.AppendInt(append(dst, "HTTP/1.1 "...), int64(status), 10)
	dst = appendAll(dst, " ", http.StatusText(status), "\r\n")
	for _, h := range headers {
		if !validHeader(h.Name, h.Value) {
			return dst, fmt.Errorf("the header %q: %w", h.Name, ErrInexpressible)
		}
		dst = appendHeader(dst, h.Name, h.Value)
	}
	return dst, nil
}

// endHead puts the last headers before the body, which is already in buf[body:].
func endHead(buf []byte, body int, closing, sized bool) []byte {
	end := make([]byte, 0, 64)
	if sized {
		end = append(strconv.AppendInt(append(end, "Content-Length: "...), int64(len(buf)-body), 10), "\r\n"...)
	}
	if closing {
		end = append(end, "Connection: close\r\n"...)
	}
	return slices.Insert(buf, body, append(end, "\r\n"...)...)
}

// appendRaw appends a reply whose body is its Text. Headers of its own replace the usual ones.
func appendRaw(dst []byte, reply *Reply, closing bool) ([]byte, error) {
	out, err := appendHead(dst, reply.Status, reply.Headers)
	if err != nil {
		return dst, err
	}
	if !hasBody(reply.Status) {
		return endHead(out, len(out), closing, false), nil
	}
	has := func(name string) bool {
		return slices.ContainsFunc(reply.Headers, func(h Header) bool { return strings.EqualFold(h.Name, name) })
	}
	switch {
	case reply.Text == "" || has("Content-Type"):
	case validJSON(reply.Text):
		out = appendHeader(out, "Content-Type", jsonType)
	default:
		out = appendHeader(out, "Content-Type", "text/plain; charset=utf-8")
	}
	return endHead(append(out, reply.Text...), len(out), closing, !has("Content-Length") && !has("Transfer-Encoding")), nil
}
