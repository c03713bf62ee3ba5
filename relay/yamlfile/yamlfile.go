// Package yamlfile is the strict reader of every YAML file that a user writes. The Go type that
// receives a value decides what the value means, so 0000 stays a code and 0100 is a hundred. Every
// error reads "file:line:col: cause".
//
// A key is a field's yaml tag, or else its json tag or its name in lower case. A list also takes
// one bare value. A type may read itself with UnmarshalYAML(func(any) error) error or with
// UnmarshalText; a struct with UnmarshalText may also be written as a mapping. Fields that the
// file does not name keep the values they had.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"strconv"
	"strings"
)

// Limits on one file.
const (
	MaxBytes = 4 << 20
	MaxDepth = 64
	// MaxKeys is the most keys in one mapping.
	MaxKeys = 5000
	// MaxPath is the most bytes in a key and the keys above it.
	MaxPath = 1000
	// MaxEmpty is the most keys and list items without a value.
	MaxEmpty = 1000
	// MaxAliased is the most values that aliases may repeat.
	MaxAliased = 100_000
)

// Error is a fault at a place in a file.
type Error struct {
	File         string
	Line, Column int
	Cause        error
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %v", e.File, e.Line, e.Column, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

// Doc is a file that was read. It places the errors of later validation.
type Doc struct {
	name string
	root *node
}

// Load reads the file at path into the value that into points to.
func Load(path string, into any) (*Doc, error) {
	data, err := readBounded(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return Parse(path, data, into)
}

func readBounded(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	return data, errors.Join(err, file.Close())
}

// Parse reads data into the value that into points to. Errors call the file name.
func Parse(name string, data []byte, into any) (*Doc, error) {
	doc := &Doc{name: name}
	var err error
	if doc.root, err = doc.parse(data); err != nil {
		return nil, err
	}
	if err := doc.decodeInto(doc.root, "the file", into); err != nil {
		return nil, err
	}
	return doc, nil
}

func (d *Doc) decodeInto(n *node, label string, into any) error {
	pointer := reflect.ValueOf(into)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return d.errorAt(n.place, "%s has nowhere to be stored", label)
	}
	return d.decode(n, label, pointer.Elem())
}

// Name returns the file's name.
func (d *Doc) Name() string { return d.name }

// Has reports whether the file holds a path such as "$.steps[2].fault".
func (d *Doc) Has(path string) bool {
	_, exact := d.find(path)
	return exact
}

// Errorf returns an error at a path such as "$.steps[2].fault.do", or at the nearest parent of it
// that the file holds.
func (d *Doc) Errorf(path, format string, args ...any) error {
	at, _ := d.find(path)
	return d.errorAt(at, format, args...)
}

// Wrap places err at path. An error with a method YAMLPath() string, which returns a path such as
// ".outcomes[1].is", is placed that much deeper. Wrap returns nil for nil.
func (d *Doc) Wrap(path string, err error) error {
	if err == nil {
		return nil
	}
	var deeper interface{ YAMLPath() string }
	if errors.As(err, &deeper) {
		path += deeper.YAMLPath()
	}
	return d.Errorf(path, "%w", err)
}

func (d *Doc) errorAt(at place, format string, args ...any) error {
	return &Error{File: d.name, Line: at.line, Column: at.column, Cause: fmt.Errorf(format, args...)}
}

func (d *Doc) find(path string) (at place, exact bool) {
	n, at := d.root, d.root.place
	for rest := strings.TrimPrefix(path, "$"); rest != ""; {
		var child *node
		var childAt place
		if rest[0] == '[' {
			child, rest = n.item(rest)
		} else {
			child, childAt, rest = n.member(strings.TrimPrefix(rest, "."))
		}
		if child == nil {
			return at, false
		}
		// A list or mapping is best shown by its key, since it may begin lines later.
		if child.kind == scalar || childAt == (place{}) {
			childAt = child.place
		}
		n, at = child, childAt
	}
	return at, true
}

// item follows the "[2]" at the start of path.
func (n *node) item(path string) (child *node, rest string) {
	number, rest, _ := strings.Cut(path[1:], "]")
	items := n.asList()
	if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < len(items) {
		return items[i], rest
	}
	return nil, rest
}

// member follows the longest key at the start of path, since a key may hold dots.
func (n *node) member(path string) (child *node, keyAt place, rest string) {
	for _, e := range n.entries {
		after, ok := strings.CutPrefix(path, e.key.text)
		if ok && (after == "" || after[0] == '.' || after[0] == '[') && (child == nil || len(after) < len(rest)) {
			child, keyAt, rest = e.value, e.key.place, after
		}
	}
	return child, keyAt, rest
}
