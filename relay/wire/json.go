package wire

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// maxBrackets bounds the depth of a body, and so the stack that checking it takes.
const maxBrackets = 10_000

// maxNames bounds the depth of a field's place in a body.
const maxNames = 64

// jsonNode is an object or array of a JSON body, or one of its fields.
type jsonNode struct {
	name string
	// label is the name as it is written, with its colon.
	label    []byte
	array    bool
	children []*jsonNode
	field    *field
}

// insert adds a field at its path, in which a number is a place in an array.
func (n *jsonNode) insert(at string, f *field) error {
	names := strings.Split(f.JSON, ".")
	if len(names) > maxNames {
		return specErrorf(at, "a path has at most %d names", maxNames)
	}
	for depth, name := range names {
		i := slices.IndexFunc(n.children, func(child *jsonNode) bool { return child.name == name })
		if len(n.children) == 0 {
			n.array = name == "0"
		}
		switch {
		case name == "" || depth == 0 && name == "$" || strings.ContainsAny(name, "[]"):
			return specErrorf(at, "%q is not a path such as payment.amount or items.0.amount", f.JSON)
		case n.field != nil || i >= 0 && depth == len(names)-1:
			return specErrorf(at, "another field is already at or around %s", f.JSON)
		case i < 0 && n.array && name != strconv.Itoa(len(n.children)):
			return specErrorf(at, "the next place in this array is %d", len(n.children))
		case i < 0:
			i = len(n.children)
			n.children = append(n.children, &jsonNode{name: name, label: append(gjson.AppendJSONString(nil, name), ':')})
		}
		n, names[depth] = n.children[i], gjson.Escape(name)
	}
	n.field, f.jsonPath = f, strings.Join(names, ".")
	return nil
}

// append appends the node's JSON, or nothing if it has no value to hold.
func (n *jsonNode) append(dst []byte, m *message) ([]byte, error) {
	if n.field != nil {
		return n.field.appendJSON(dst, m)
	}
	brackets := "{}"
	if n.array {
		brackets = "[]"
	}
	start := len(dst)
	for _, child := range n.children {
		before := len(dst)
		dst = append(dst, ',')
		if !n.array {
			dst = append(dst, child.label...)
		}
		labelled := len(dst)
		var err error
		if dst, err = child.append(dst, m); err != nil {
			return dst, err
		}
		if len(dst) == labelled && n.array {
			dst = append(dst, "null"...)
		} else if len(dst) == labelled {
			dst = dst[:before]
		}
	}
	if len(dst) == start {
		return dst, nil
	}
	dst[start] = brackets[0]
	return append(dst, brackets[1]), nil
}

func (f *field) quoted() bool { return f.Type != typeNumber && f.Type != typeBoolean }

// appendBounded appends a value of an HTTP message, where a width is only a limit.
func (f *field) appendBounded(dst []byte, m *message) ([]byte, error) {
	start := len(dst)
	dst, err := f.appendValue(dst, m)
	if size := len(dst) - start; err == nil && f.Width > 0 && size > f.Width && f.Is != RoleText {
		err = f.inexpressible("the value has %d bytes and the field holds %d", size, f.Width)
	}
	return dst, err
}

func (f *field) appendJSON(dst []byte, m *message) ([]byte, error) {
	if !f.quoted() {
		return f.appendBounded(dst, m)
	}
	start := len(dst)
	dst, err := f.appendBounded(append(dst, '"'), m)
	value := dst[start+1:]
	switch {
	case len(value) == 0 && (m.reply && f.Is != "" || f.Optional && f.Is != RoleMemo):
		return dst[:start], err
	case slices.ContainsFunc(value, func(b byte) bool { return b < ' ' || b == '"' || b == '\\' }):
		return gjson.AppendJSONString(dst[:start], string(value)), err
	}
	return append(dst, '"'), err
}

func validJSON(body string) bool {
	shallow := len(body) <= maxBrackets || strings.Count(body, "[")+strings.Count(body, "{") <= maxBrackets
	return shallow && gjson.Valid(body)
}

// scalarText returns a JSON string's text or another scalar's spelling, and otherwise "".
func scalarText(value gjson.Result) string {
	switch value.Type {
	case gjson.String:
		return value.Str
	case gjson.Number, gjson.True, gjson.False:
		return value.Raw
	}
	return ""
}

// storeJSON puts the field's value in a valid body into m.
func (f *field) storeJSON(m *message, body string) *Malformed {
	value := gjson.Get(body, f.jsonPath)
	var bad *Malformed
	switch {
	case value.Type == gjson.Null:
		return f.absent(m)
	case f.Is == "" && f.Value == "":
	case f.quoted() && value.Type != gjson.String:
		bad = f.malformed("%.60s is not a string", value.Raw)
	case !f.quoted() && (value.Type == gjson.String || value.Type == gjson.JSON):
		bad = f.malformed("%.60s is not a %s", value.Raw, f.Type)
	default:
		bad = f.store(m, scalarText(value))
	}
	if bad != nil {
		bad.Offset = value.Index
	}
	return bad
}

// absent deals with a field that an HTTP message leaves out.
func (f *field) absent(m *message) *Malformed {
	switch {
	case f.Is == "" && f.Value == "", f.Optional && f.Default == "":
		return nil
	case f.Optional:
		return f.store(m, f.Default)
	}
	return f.malformed("it is missing")
}
