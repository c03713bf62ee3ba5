package logs

import (
	"bufio"
	"encoding/json"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// eachLine passes on the lines that are not blank.
func (r *reader) eachLine(in io.Reader, use func(line int, text string) error) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 64<<10), 2*MaxLineBytes)
	for line := 1; lines.Scan(); line++ {
		if text := lines.Text(); strings.TrimSpace(text) != "" {
			if err := use(line, text); err != nil {
				return err
			}
		}
	}
	return lines.Err()
}

func (r *reader) readText(in io.Reader) error {
	return r.eachLine(in, func(line int, text string) error {
		for i := range r.dialect.Lines {
			p := &r.dialect.Lines[i]
			if !strings.Contains(text, p.literal) {
				continue
			}
			if groups := p.regexp.FindStringSubmatch(text); groups != nil {
				values := row{colEvent: p.Event, colOp: p.Op}
				for group, c := range p.columns {
					if c != noColumn && groups[group] != "" {
						values[c] = groups[group]
					}
				}
				return r.take(line, &values, func() string { return text })
			}
		}
		r.skip(line, text, "no pattern matches it", false)
		return nil
	})
}

func (r *reader) readJSON(in io.Reader) error {
	const spellings = 10_000
	spelled := map[string]column{}
	var nested row
	for c, name := range columnNames() {
		if path := r.dialect.Fields[name]; strings.Contains(path, ".") {
			nested[c] = path
		}
	}
	return r.eachLine(in, func(line int, text string) error {
		// An array with an object on each line reads as well.
		object := strings.Trim(text, " \t,[]\ufeff\x1e")
		switch {
		case object == "":
			r.file.Routine++
			return nil
		case object[0] != '{' || !validJSON(object):
			r.skip(line, text, "it is not a whole JSON object", strings.Contains(object, `":`) || object[0] == '{')
			return nil
		}
		var values row
		gjson.Parse(object).ForEach(func(name, value gjson.Result) bool {
			c, known := spelled[name.Str]
			if !known {
				if c = r.columnOf(name.Str); len(spelled) < spellings {
					spelled[strings.Clone(name.Str)] = c
				}
			}
			if c != noColumn && values[c] == "" {
				values[c] = textOf(value)
			}
			return true
		})
		for c, path := range nested {
			if path != "" && values[c] == "" {
				values[c] = textOf(gjson.Get(object, path))
			}
		}
		return r.take(line, &values, func() string { return text })
	})
}

// validJSON refuses nesting beyond encoding/json's limit. gjson is faster, but recurses without one.
func validJSON(text string) bool {
	const deepest = 10_000
	if len(text) <= deepest {
		return gjson.Valid(text)
	}
	return json.Valid([]byte(text))
}

// textOf returns a number as it was written, since gjson would pass it through a float.
func textOf(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}

func (r *reader) columnOf(name string) column {
	if c, known := r.columns[fold(name)]; known {
		return c
	}
	return noColumn
}
