package wire

import (
	"cmp"
	"fmt"
	"strings"
)

const (
	typeText         = "text"
	typeAlphanumeric = "alphanumeric"
	typeDigits       = "digits"
	typeNumber       = "number"
	typeBoolean      = "boolean"

	padSpace = "space"
	padZero  = "zero"
	padNone  = "none"

	alignLeft  = "left"
	alignRight = "right"
)

// field is a Field in one message, with its defaults filled in.
type field struct {
	Field
	// start counts from the message's first byte, and offset from the frame's.
	start, offset int
	// echoed marks a field of the header, which a reply copies from the request.
	echoed bool
	// blank marks a field of the header that only a reply fills.
	blank bool
	clock clock
	// jsonPath is JSON in gjson's syntax.
	jsonPath string
}

func (r Role) isNumber() bool { return r == RoleAmount || r == RoleBalance }
func (r Role) isTime() bool   { return r == RoleSentAt || r == RolePostedAt }

func (r Role) inReceipt() bool {
	return r == RoleTransactionID || r == RoleBalance || r == RolePostedAt
}

func (r Role) onlyInReplies() bool { return r == RoleResult || r == RoleText || r.inReceipt() }

// needsValue reports that a message is of no use with this role left empty.
func (r Role) needsValue() bool {
	return r == RoleKey || r == RoleFrom || r == RoleTo || r == RoleCurrency || r == RoleTransactionID
}

func (c *compiler) field(path string, spec Field, header, reply bool) (*field, error) {
	if err := spec.check(path, header, reply); err != nil {
		return nil, err
	}
	f := &field{Field: spec, echoed: header, blank: !reply && spec.Is.onlyInReplies()}
	f.Name = cmp.Or(f.Name, f.JSON, f.Header, f.Query, string(f.Is), path[strings.LastIndex(path, ".")+1:])
	fixed := c.spec.Protocol == TCP
	if f.Is.isTime() {
		var err error
		if f.clock, err = newClock(path, f.Time, f.Zone, fixed); err != nil {
			return nil, err
		}
	}
	if f.Is.isNumber() || f.clock.unit != 0 {
		f.Type = cmp.Or(f.Type, typeNumber)
	}
	f.Type = cmp.Or(f.Type, typeText)
	if fixed {
		f.defaultPadding()
	}
	if err := c.checkConstants(path, f); err != nil {
		return nil, err
	}
	if reply && f.Reply != "" {
		f.Value, f.echoed = f.Reply, false
	}
	return f, nil
}

func (f Field) check(path string, header, reply bool) error {
	return cmp.Or(
		choose(path+".is", f.Is, RoleKey, RoleFrom, RoleTo, RoleAmount, RoleCurrency, RoleMemo, RoleRoute, RoleChannel,
			RoleSentAt, RoleResult, RoleText, RoleTransactionID, RoleBalance, RolePostedAt),
		choose(path+".type", f.Type, typeText, typeAlphanumeric, typeDigits, typeNumber, typeBoolean),
		choose(path+".pad", f.Pad, padSpace, padZero, padNone),
		choose(path+".align", f.Align, alignLeft, alignRight),
		refuse(path, fmt.Sprintf("a width is from 1 to %d", maxMessage), setting{"width", f.Width < 0 || f.Width > maxMessage}),
		refuse(path, "only amount and balance have a scale", setting{"scale", f.Scale != 0 && !f.Is.isNumber()}),
		refuse(path, "a scale is from -9 to 9", setting{"scale", f.Scale < -9 || f.Scale > 9}),
		refuse(path, "this is only for sent_at and posted_at",
			setting{"time", f.Time != "" && !f.Is.isTime()}, setting{"zone", f.Zone != "" && !f.Is.isTime()}),
		refuse(path, "a field with a role is not a constant; drop \"is\", or use default",
			setting{"value", f.Is != "" && f.Value != ""}, setting{"reply", f.Is != "" && f.Reply != ""}),
		refuse(path, "only a field of the header has another value in replies", setting{"reply", f.Reply != "" && !header}),
		refuse(path, "only a reply has this", setting{"is", f.Is.onlyInReplies() && !header && !reply}),
		refuse(path, "zeros on the right would change the value", setting{"align", f.Pad == padZero && f.Align == alignLeft}),
	)
}

func (f *field) defaultPadding() {
	if f.Type == typeNumber && f.Align != alignLeft {
		f.Pad = cmp.Or(f.Pad, padZero)
	}
	f.Pad = cmp.Or(f.Pad, padSpace)
	if f.Type == typeNumber || f.Pad == padZero {
		f.Align = cmp.Or(f.Align, alignRight)
	}
}

// checkConstants proves that what the Spec itself puts in the field can be written, and gives a
// fixed-width constant its own width.
func (c *compiler) checkConstants(path string, f *field) error {
	for _, constant := range [][2]string{{"value", f.Value}, {"reply", f.Reply}, {"default", f.Default}} {
		key, text := constant[0], constant[1]
		if text == "" {
			continue
		}
		if encoded, _ := c.charset.encode([]byte(text), 0); f.Width == 0 && f.Is == "" && c.spec.Protocol == TCP {
			f.Width = len(encoded)
		}
		if reason := c.unfit(f, text); reason != "" {
			return specErrorf(path+"."+key, "%s", reason)
		}
	}
	return nil
}

// unfit says why a field cannot hold a text, or returns "".
func (c *compiler) unfit(f *field, text string) string {
	encoded, ok := c.charset.encode([]byte(text), 0)
	switch {
	case !ok:
		return fmt.Sprintf("%q cannot be written in %s", text, c.charset.name)
	case f.Width > 0 && len(encoded) > f.Width, f.Pad == padNone && len(encoded) < f.Width && !f.Rest:
		return fmt.Sprintf("%q has %d bytes and the field %q has %d", text, len(encoded), f.Name, f.Width)
	case f.Header != "" && !validHeader(f.Header, text):
		return "this cannot be an HTTP header, whose value has no control characters"
	case !f.allows(text):
		return fmt.Sprintf("%q is not of the field's type, %s", text, f.Type)
	}
	return ""
}

func (f *field) malformed(format string, args ...any) *Malformed {
	return &Malformed{Field: f.Name, Offset: f.offset, Reason: fmt.Sprintf(format, args...)}
}

func (f *field) inexpressible(format string, args ...any) error {
	return fmt.Errorf("%s: %s: %w", f.Name, fmt.Sprintf(format, args...), ErrInexpressible)
}
