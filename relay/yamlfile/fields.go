package yamlfile

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// field is a key of a struct, and the way to it through inlined structs.
type field struct {
	key   string
	index []int
}

func fieldsOf(t reflect.Type) []field {
	var own, inlined []field
	for f := range t.Fields() {
		key, options, _ := strings.Cut(cmp.Or(f.Tag.Get("yaml"), f.Tag.Get("json")), ",")
		inner := f.Type
		if inner.Kind() == reflect.Pointer && f.IsExported() {
			inner = inner.Elem()
		}
		switch {
		case key == "-":
		case inner.Kind() == reflect.Struct && (f.Anonymous && key == "" || strings.Contains(options, "inline")):
			for _, sub := range fieldsOf(inner) {
				inlined = append(inlined, field{sub.key, slices.Concat(f.Index, sub.index)})
			}
		case f.IsExported():
			own = append(own, field{cmp.Or(key, strings.ToLower(f.Name)), f.Index})
		}
	}
	return append(own, inlined...)
}

func (f field) in(v reflect.Value) reflect.Value {
	for _, i := range f.index {
		if v.Kind() == reflect.Pointer {
			if v.IsNil() {
				v.Set(reflect.New(v.Type().Elem()))
			}
			v = v.Elem()
		}
		v = v.Field(i)
	}
	return v
}

func (d *Doc) decodeStruct(n *node, v reflect.Value) error {
	fields := fieldsOf(v.Type())
	for _, e := range n.entries {
		i := slices.IndexFunc(fields, func(f field) bool { return f.key == e.key.text })
		if i < 0 {
			keys := make([]string, len(fields))
			for i, f := range fields {
				keys[i] = f.key
			}
			return d.errorAt(e.key.place, "unknown key %s; %s", e.key.describe(), Suggest(e.key.text, keys))
		}
		if err := d.decode(e.value, e.key.text, fields[i].in(v)); err != nil {
			return err
		}
	}
	return nil
}

// Suggest returns the end of a message about a wrong word: the known word nearest to it or, when
// none is near, all of them.
func Suggest[S ~string](word S, known []S) string {
	if len(known) == 0 {
		return "none is allowed here"
	}
	var nearest S
	least := max(1, len(word)/3) + 1
	names := make([]string, len(known))
	for i, candidate := range known {
		names[i] = string(candidate)
		if len(word) > 2*len(candidate)+2 {
			continue
		}
		if n := edits(strings.ToLower(string(word)), strings.ToLower(names[i])); n < least {
			nearest, least = candidate, n
		}
	}
	if nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "the choices are " + strings.Join(names, ", ")
}

// edits counts the insertions, deletions, changes and swaps of neighbours between two words.
func edits(a, b string) int {
	cost := make([][]int, len(a)+1)
	for i := range cost {
		cost[i] = make([]int, len(b)+1)
		for j := range cost[i] {
			if i == 0 || j == 0 {
				cost[i][j] = i + j
				continue
			}
			change := cost[i-1][j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			cost[i][j] = min(change, cost[i-1][j]+1, cost[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				cost[i][j] = min(cost[i][j], cost[i-2][j-2]+1)
			}
		}
	}
	return cost[len(a)][len(b)]
}
