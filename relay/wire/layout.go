package wire

import (
	"cmp"
	"fmt"
	"slices"
)

// layout is the fields of one whole message.
type layout struct {
	fields []*field
	route  *field
	// least and most bound the size of a fixed-width message.
	least, most int
	// body is the shape of an HTTP message's JSON, and nil if it has none.
	body *jsonNode
}

// part is a list of fields in a Spec.
type part struct {
	path   string
	fields []Field
	header bool
}

func (c *compiler) layout(reply bool, parts ...part) (*layout, error) {
	l := &layout{}
	for _, p := range parts {
		if err := checkCount(p.path, len(p.fields)); err != nil {
			return nil, err
		}
		for i, spec := range p.fields {
			path := fmt.Sprintf("%s[%d]", p.path, i)
			f, err := c.field(path, spec, p.header, reply)
			if err != nil {
				return nil, err
			}
			if c.spec.Protocol == HTTP {
				err = l.placeInHTTP(path, f, reply)
			} else {
				err = l.placeInFrame(path, f, c.spec.Length.Width)
			}
			if err != nil {
				return nil, err
			}
			l.fields = append(l.fields, f)
		}
	}
	l.route = l.find(RoleRoute)
	return l, nil
}

func (l *layout) placeInFrame(path string, f *field, prefix int) error {
	switch {
	case l.least != l.most:
		return specErrorf(path, "no field can follow one with rest: true")
	case f.Width == 0:
		return specErrorf(path, "give the field's width in bytes")
	case l.most+f.Width > maxMessage:
		return specErrorf(path+".width", "the message would be longer than %d bytes", maxMessage)
	}
	f.start, f.offset = l.most, prefix+l.most
	if l.most += f.Width; !f.Rest {
		l.least = l.most
	}
	return cmp.Or(
		refuse(path, needsHTTP, setting{"json", f.JSON != ""}, setting{"header", f.Header != ""},
			setting{"query", f.Query != ""}, setting{"optional", f.Optional}),
		refuse(path, "a header has a fixed size", setting{"rest", f.Rest && f.echoed}))
}

func (l *layout) placeInHTTP(path string, f *field, reply bool) error {
	f.offset = -1
	if place := cmp.Or(f.JSON, f.Header, f.Query); place == "" || place != f.JSON+f.Header+f.Query {
		return specErrorf(path, "give the field one place: json, header or query")
	}
	err := cmp.Or(
		refuse(path, needsTCP, setting{"rest", f.Rest}, setting{"align", f.Align != ""}, setting{"pad", f.Pad != ""}),
		refuse(path, "a reply has no query", setting{"query", reply && f.Query != ""}),
		refuse(path, "this is not the name of an HTTP header", setting{"header", f.Header != "" && !validHeader(f.Header, "")}))
	if err != nil || f.JSON == "" {
		return err
	}
	if l.body == nil {
		l.body = &jsonNode{}
	}
	return l.body.insert(path+".json", f)
}

func (l *layout) find(role Role) *field {
	for _, f := range l.fields {
		if f.Is == role {
			return f
		}
	}
	return nil
}

func (l *layout) promises(role Role) bool {
	return slices.ContainsFunc(l.fields, func(f *field) bool { return f.Is == role && !f.Optional })
}

func (l *layout) locate(role Role) (name string, offset int) {
	if f := l.find(role); f != nil {
		return f.Name, f.offset
	}
	return "", -1
}
