package history

import (
	"reflect"
	"strconv"
	"unicode/utf8"
)

// JSON cannot carry invalid UTF-8, and a history must be judged the same after it was saved: a
// relay that garbles one byte of a memo is a finding. So in a value that has such bytes, every
// string is saved with backslash escapes, and its line says so.

func escapeInvalid[T any](value T) (T, bool) {
	if validText(reflect.ValueOf(value)) {
		return value, false
	}
	return mapText(reflect.ValueOf(value), func(s string) string {
		quoted := strconv.Quote(s)
		return quoted[1 : len(quoted)-1]
	}).Interface().(T), true
}

func unescapeIf[T any](escaped bool, value T) T {
	if !escaped {
		return value
	}
	return mapText(reflect.ValueOf(value), func(s string) string {
		if exact, err := strconv.Unquote(`"` + s + `"`); err == nil {
			return exact
		}
		return s
	}).Interface().(T)
}

func validText(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.String:
		return utf8.ValidString(v.String())
	case reflect.Pointer:
		return validText(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			if !validText(v.Index(i)) {
				return false
			}
		}
	case reflect.Map:
		for key, item := range v.Seq2() {
			if !validText(key) || !validText(item) {
				return false
			}
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanInterface() && !validText(v.Field(i)) {
				return false
			}
		}
	}
	return true
}

// mapText returns a deep copy of v with f applied to every string.
func mapText(v reflect.Value, f func(string) string) reflect.Value {
	out := reflect.New(v.Type()).Elem()
	out.Set(v)
	if v.IsZero() {
		return out
	}
	switch v.Kind() {
	case reflect.String:
		out.SetString(f(v.String()))
	case reflect.Pointer:
		out.Set(mapText(v.Elem(), f).Addr())
	case reflect.Slice:
		out.Set(reflect.MakeSlice(v.Type(), v.Len(), v.Len()))
		for i := range v.Len() {
			out.Index(i).Set(mapText(v.Index(i), f))
		}
	case reflect.Map:
		out.Set(reflect.MakeMap(v.Type()))
		for key, item := range v.Seq2() {
			out.SetMapIndex(mapText(key, f), mapText(item, f))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if out.Field(i).CanSet() {
				out.Field(i).Set(mapText(v.Field(i), f))
			}
		}
	}
	return out
}
