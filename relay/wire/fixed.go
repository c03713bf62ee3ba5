package wire

import (
	"strings"
	"unicode/utf8"
)

// appendFixed appends a field's value at its width.
func (f *field) appendFixed(dst []byte, m *message, cs *charset) ([]byte, error) {
	start := len(dst)
	dst, err := f.appendValue(dst, m)
	if err != nil {
		return dst, err
	}
	if f.Is == RoleText {
		dst = cs.shorten(dst, start, f.Width)
	}
	dst, ok := cs.encode(dst, start)
	size := len(dst) - start
	switch {
	case !ok:
		return dst, f.inexpressible("%s lacks one of its characters", cs.name)
	case size > f.Width, size < f.Width && size > 0 && f.Pad == padNone && !f.Rest:
		return dst, f.inexpressible("the value has %d bytes and the field has %d", size, f.Width)
	case f.Rest:
		return dst, nil
	}
	pad := cs.space
	// An absent code must not turn into zeros, which mostly mean success.
	if f.Pad == padZero && (size > 0 || f.Is != RoleResult || f.blank) {
		pad = cs.zero
	}
	dst = appendRepeated(dst, pad, f.Width-size)
	if f.Align == alignRight {
		copy(dst[len(dst)-size:], dst[start:start+size])
		appendRepeated(dst[:start], pad, f.Width-size)
	}
	return dst, nil
}

// shorten drops characters from the end of buf[start:] until it fits a width.
func (c *charset) shorten(buf []byte, start, width int) []byte {
	end := start
	for _, r := range string(buf[start:]) {
		encoded, ok := c.encode(utf8.AppendRune(nil, r), 0)
		if width -= len(encoded); width < 0 || !ok {
			break
		}
		end += utf8.RuneLen(r)
	}
	return buf[:end]
}

func appendRepeated(dst []byte, b byte, count int) []byte {
	for range count {
		dst = append(dst, b)
	}
	return dst
}

// slice returns as much of the field's bytes as the message has.
func (f *field) slice(raw string) string {
	return raw[min(f.start, len(raw)):min(f.start+f.Width, len(raw))]
}

// textIn returns the field's value in a message, or "" if that ends before the field does.
func (f *field) textIn(raw string, cs *charset) string {
	if len(raw) < f.start+f.Width && !f.Rest {
		return ""
	}
	text, _ := cs.decode(f.slice(raw))
	return f.unpad(text)
}

func (f *field) unpad(text string) string {
	switch {
	case f.Pad == "" || f.Pad == padNone:
		return text
	case f.Pad == padSpace && f.Align == alignRight:
		return strings.TrimLeft(text, " ")
	case f.Pad == padSpace:
		return strings.TrimRight(text, " ")
	case strings.Trim(text, " ") == "":
		return ""
	case f.Is.isTime():
		return text
	}
	for len(text) > 1 && text[0] == '0' && text[1] != '.' && text[1] != '-' {
		text = text[1:]
	}
	return text
}

// storeFixed puts the field's value in a message into m.
func (f *field) storeFixed(m *message, raw string, cs *charset) *Malformed {
	if len(raw) < f.start+f.Width && !f.Rest {
		return f.malformed("the message ends after %d of the field's %d bytes", len(f.slice(raw)), f.Width)
	}
	if f.Is == "" && f.Value == "" {
		return nil
	}
	text, ok := cs.decode(f.slice(raw))
	if !ok {
		return f.malformed("%.60q is not valid %s", f.slice(raw), cs.name)
	}
	if f.blank && strings.Trim(text, " ") == "" {
		return nil
	}
	return f.store(m, f.unpad(text))
}
