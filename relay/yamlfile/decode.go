package yamlfile

import (
	"encoding"
	"errors"
	"reflect"
	"strconv"
	"time"

	"github.com/goccy/go-yaml"
)

// decode stores n in v. The label is what an error calls the value: its key, mostly.
func (d *Doc) decode(n *node, label string, v reflect.Value) error {
	if v.Kind() == reflect.Pointer {
		if n.null && n.text != "" {
			v.SetZero()
			return nil
		}
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return d.decode(n, label, v.Elem())
	}
	switch self := v.Addr().Interface().(type) {
	case yaml.InterfaceUnmarshaler:
		return d.ownError(n, label, self.UnmarshalYAML(func(into any) error { return d.decodeInto(n, label, into) }))
	case encoding.TextUnmarshaler:
		if n.kind == scalar && (!n.null || !composite(v)) {
			return d.ownError(n, label, self.UnmarshalText([]byte(n.text)))
		}
	}
	switch {
	case n.null && composite(v):
		return nil
	case v.Kind() == reflect.Slice:
		return d.decodeList(n, label, v)
	case composite(v) && n.kind != mapping:
		return d.errorAt(n.place, "%s must be keys with values, such as {key: value}, not %s", label, n.describe())
	case v.Kind() == reflect.Struct:
		return d.decodeStruct(n, v)
	case v.Kind() == reflect.Map:
		return d.decodeMap(n, v)
	case n.kind != scalar:
		return d.errorAt(n.place, "%s must be one value, not %s", label, n.describe())
	}
	if err := setScalar(v, n.text); err != nil {
		if n.text == "" {
			return d.errorAt(n.place, "%s has no value", label)
		}
		return d.errorAt(n.place, "%s: %s %w", label, n.describe(), err)
	}
	return nil
}

func composite(v reflect.Value) bool {
	return v.Kind() == reflect.Struct || v.Kind() == reflect.Map || v.Kind() == reflect.Slice
}

func (n *node) describe() string {
	const shown = 60
	switch runes := []rune(n.text); {
	case n.kind == list:
		return "a list"
	case n.kind == mapping:
		return "keys with values"
	case len(runes) > shown:
		return strconv.Quote(string(runes[:shown]) + "...")
	}
	return strconv.Quote(n.text)
}

// ownError places an error of a type's own reader, and rewords those that name Go's functions.
func (d *Doc) ownError(n *node, label string, err error) error {
	if err == nil {
		return nil
	}
	if placed, ok := errors.AsType[*Error](err); ok {
		return placed
	}
	if number, ok := errors.AsType[*strconv.NumError](err); ok {
		return d.errorAt(n.place, "%s: %q is not a number that fits here", label, number.Num)
	}
	if moment, ok := errors.AsType[*time.ParseError](err); ok {
		return d.errorAt(n.place, "%s: %q is not a time such as %s", label, moment.Value,
			time.Date(2026, 1, 31, 9, 30, 0, 0, time.UTC).Format(moment.Layout))
	}
	return d.errorAt(n.place, "%s: %w", label, err)
}

func (d *Doc) decodeList(n *node, label string, v reflect.Value) error {
	items := n.asList()
	made := reflect.MakeSlice(v.Type(), len(items), len(items))
	for i, item := range items {
		if err := d.decode(item, label, made.Index(i)); err != nil {
			return err
		}
	}
	v.Set(made)
	return nil
}

func (d *Doc) decodeMap(n *node, v reflect.Value) error {
	if v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	seen := make(map[any]bool, len(n.entries))
	for _, e := range n.entries {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if err := d.decode(e.key, "a key", key); err != nil {
			return err
		}
		if seen[key.Interface()] {
			return d.errorAt(e.key.place, "the key %q is given twice, in another spelling", e.key.text)
		}
		seen[key.Interface()] = true
		if err := d.decode(e.value, e.key.text, value); err != nil {
			return err
		}
		v.SetMapIndex(key, value)
	}
	return nil
}
