package wire

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

// charset converts between UTF-8 and a format's text. Its encoding is nil for UTF-8 itself.
type charset struct {
	name        string
	encoding    encoding.Encoding
	space, zero byte
}

func findCharset(name string) (charset, error) {
	c := charset{name: "UTF-8", space: ' ', zero: '0'}
	if name == "" {
		return c, nil
	}
	label := strings.ToLower(name)
	switch label {
	case "cp949", "ms949", "uhc":
		label = "euc-kr" // x/text's EUC-KR is code page 949.
	case "cp932":
		label = "shift_jis"
	case "ascii":
		label = "us-ascii"
	}
	// IANA goes first, since browsers' labels take Latin-1 and ASCII to mean Windows-1252.
	found, _ := ianaindex.IANA.Encoding(label)
	if found == nil {
		found, _ = htmlindex.Get(label)
	}
	if found == nil {
		return c, specErrorf(".charset", "%q is not a known character set, such as utf-8, cp949, shift_jis, iso-8859-1 or ibm037", name)
	}
	if found == unicode.UTF8 {
		return c, nil
	}
	pads, err := found.NewEncoder().String(" 0")
	if err != nil || len(pads) != 2 {
		return c, specErrorf(".charset", "%s cannot pad a field, since its space is not one byte", name)
	}
	return charset{name: name, encoding: found, space: pads[0], zero: pads[1]}, nil
}

// encode converts buf[start:] from UTF-8.
func (c *charset) encode(buf []byte, start int) ([]byte, bool) {
	if c.encoding == nil {
		return buf, true
	}
	encoded, err := c.encoding.NewEncoder().String(string(buf[start:]))
	return append(buf[:start], encoded...), err == nil
}

func (c *charset) decode(raw string) (string, bool) {
	if c.encoding == nil {
		return raw, utf8.ValidString(raw)
	}
	// x/text's decoders report a bad byte only by replacing it.
	text, err := c.encoding.NewDecoder().String(raw)
	return text, err == nil && !strings.ContainsRune(text, utf8.RuneError)
}
