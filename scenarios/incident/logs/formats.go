package logs

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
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
		case object[0] != '{' || !gjson.Valid(object):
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

// header is the row of a CSV file that names its columns.
type header struct {
	line      int
	separator rune
	columns   []column
}

// headerIn reports whether a line is a header: it names a time and, unless the map does, an event.
func (r *reader) headerIn(line int, text string) (header, bool) {
	for _, separator := range ",;\t|" {
		names, _ := newCSV(strings.NewReader(text), separator).Read() // a line that is not CSV has none
		h := header{line: line, separator: separator}
		for _, name := range names {
			h.columns = append(h.columns, r.columnOf(name))
		}
		has := func(c column) bool { return slices.Contains(h.columns, c) }
		if (has(colTime) || has(colDate)) && (has(colEvent) || has(colMessage) || r.dialect.Event != "") {
			return h, true
		}
	}
	return header{}, false
}

func newCSV(in io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(in)
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord, rows.TrimLeadingSpace = separator, -1, true, separator != '\t'
	return rows
}

func (r *reader) checkHeader(h header) error {
	for c, name := range columnNames() {
		first := slices.Index(h.columns, column(c))
		own, named := r.dialect.Fields[name]
		switch {
		case first < 0 && named:
			return fmt.Errorf("%s:%d: the header has no column %q, which the map gives for the %s", r.file.Name, h.line, own, name)
		case first >= 0 && slices.Contains(h.columns[first+1:], column(c)):
			return fmt.Errorf("%s:%d: two columns give the %s; rename one, or choose it with a map's `fields`", r.file.Name, h.line, name)
		}
	}
	return nil
}

func (r *reader) readCSV(in *bufio.Reader, h header) error {
	if err := r.checkHeader(h); err != nil {
		return err
	}
	for line := 1; line <= h.line; line++ {
		text, _ := in.ReadString('\n') // these lines have been seen
		if text = strings.TrimSpace(text); line < h.line && strings.Trim(text, `,;|" `) != "" {
			r.skip(line, text, "it is above the header", false)
		}
	}
	r.file.Routine++
	r.till.commaGroups = h.separator == ','
	rows := newCSV(in, h.separator)
	for {
		cells, err := rows.Read()
		flaw, flawed := errors.AsType[*csv.ParseError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case flawed && flaw.Line > flaw.StartLine:
			return fmt.Errorf("%s:%d: a quote is not closed, and swallows the lines after it", r.file.Name, h.line+flaw.StartLine)
		case flawed:
			r.skip(h.line+flaw.Line, strings.Join(cells, string(h.separator)), "a quote is out of place", true)
			continue
		case err != nil:
			return err
		}
		line, _ := rows.FieldPos(0)
		if err := r.takeCells(h.line+line, cells, h); err != nil {
			return err
		}
	}
}

func (r *reader) takeCells(line int, cells []string, h header) error {
	text := func() string { return strings.Join(cells, string(h.separator)) }
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) > len(h.columns) {
		r.skip(line, text(), "it has more cells than the header; quote values that hold the separator", true)
		return nil
	}
	var values row
	for i, cell := range cells {
		if c := h.columns[i]; c != noColumn {
			values[c] = cell
		}
	}
	switch when := values[colTime]; {
	case len(cells) == 0:
		return nil
	case when != "" && when[0] > '9' && r.columnOf(when) == colTime:
		r.file.Routine++ // the header again, where files were joined
		return nil
	}
	return r.take(line, &values, text)
}
