package logs

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// maxRowBytes bounds a row whose quoted cells hold line breaks. encoding/csv has no limit of its own.
const maxRowBytes = 2 * MaxLineBytes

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
	room := &io.LimitedReader{R: in}
	rows := newCSV(room, h.separator)
	swallows := func(line int) error {
		return fmt.Errorf("%s:%d: a quote is not closed, and swallows the lines after it", r.file.Name, h.line+line)
	}
	for line := 0; ; {
		room.N = maxRowBytes
		cells, err := rows.Read()
		flaw, flawed := errors.AsType[*csv.ParseError](err)
		switch {
		case flawed && flaw.Line > flaw.StartLine:
			return swallows(flaw.StartLine)
		case room.N == 0:
			return fmt.Errorf("%s:%d: no row ends in the %d MiB after this line", r.file.Name, h.line+line, maxRowBytes>>20)
		case errors.Is(err, io.EOF):
			return nil
		case flawed:
			r.skip(h.line+flaw.Line, strings.Join(cells, string(h.separator)), "a quote is out of place", true)
			continue
		case err != nil:
			return err
		}
		line, _ = rows.FieldPos(0)
		if slices.ContainsFunc(cells, h.holdsRows) {
			return swallows(line)
		}
		if err := r.takeCells(h.line+line, cells, h); err != nil {
			return err
		}
	}
}

// holdsRows reports a cell that has a row's worth of separators for each line break. In a file that
// does not quote its values, a stray quote and another further down the column make such a cell.
func (h header) holdsRows(cell string) bool {
	breaks := strings.Count(cell, "\n")
	return breaks > 0 && strings.Count(cell, string(h.separator)) == breaks*(len(h.columns)-1)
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
