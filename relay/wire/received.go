package wire

import (
	"net/url"

	"github.com/tidwall/gjson"
)

// received is the parts of an HTTP message in which fields can stand.
type received struct {
	header func(name string) []byte
	query  string
	body   string
	// invalid says why the body is not JSON.
	invalid string
}

func (in *received) setBody(raw string, cs *charset) {
	switch body, ok := cs.decode(raw); {
	case !ok:
		in.invalid = "it is not valid " + cs.name
	case !validJSON(body):
		in.invalid = "it is not JSON"
	default:
		in.body = body
	}
}

// text returns a field's value whatever its type, or "".
func (in *received) text(f *field) string {
	switch {
	case f.Header != "":
		return string(in.header(f.Header))
	case f.Query != "":
		values, _ := url.ParseQuery(in.query) // A pair that cannot be read is a missing one.
		return values.Get(f.Query)
	}
	return scalarText(gjson.Get(in.body, f.jsonPath))
}

func (in *received) store(m *message, f *field) *Malformed {
	switch {
	case f.JSON != "" && in.invalid != "":
		return &Malformed{Field: "body", Reason: in.invalid}
	case f.JSON != "":
		return f.storeJSON(m, in.body)
	}
	if text := in.text(f); text != "" {
		return f.store(m, text)
	}
	return f.absent(m)
}
