package logs

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/indoubt/indoubt/relay/yamlfile"
	"github.com/indoubt/indoubt/reports/history"
)

// Map says how to read logs that do not have the standard columns. The zero Map says nothing.
type Map struct {
	Logs []Dialect `yaml:"logs"`
}

// Dialect is how some of the files are written.
type Dialect struct {
	// Files are patterns for a file's name or path. None means every file.
	Files   []string `yaml:"files"`
	Charset string   `yaml:"charset"`

	Time   string        `yaml:"time"`
	Dates  string        `yaml:"dates"`
	Year   int           `yaml:"year"`
	Zone   string        `yaml:"zone"`
	Offset time.Duration `yaml:"offset"`

	DecimalMark string `yaml:"decimal_mark"`
	Decimals    *int   `yaml:"decimals"`

	// Fields gives the log's own name for a column, and Events our name for one of the log's events.
	Fields map[string]string `yaml:"fields"`
	Events map[string]string `yaml:"events"`
	// Event is the event of every row.
	Event    string                       `yaml:"event"`
	Lines    []Pattern                    `yaml:"lines"`
	Outcomes map[history.Outcome][]string `yaml:"outcomes"`

	zone    *time.Location
	charset encoding.Encoding
}

// Pattern reads one kind of line of a text log. Its groups are named for the columns.
type Pattern struct {
	Match string `yaml:"match"`
	Event string `yaml:"event"`
	Op    string `yaml:"op"`

	regexp  *regexp.Regexp
	columns []column // by group
	// literal is in every match, and far cheaper to look for.
	literal string
}

// The values of Dialect.Dates, and the event of lines that do not matter.
const (
	dayFirst   = "day_first"
	monthFirst = "month_first"
	ignored    = "ignore"
)

// LoadMap reads a map file. Errors give the file, the line and the cause.
func LoadMap(path string) (Map, error) {
	var m Map
	doc, err := yamlfile.Load(path, &m)
	if err != nil {
		return m, err
	}
	if len(m.Logs) == 0 {
		return m, doc.Errorf("$.logs", "a map needs `logs`, a list with an entry for each kind of log")
	}
	for i := range m.Logs {
		if at, err := m.Logs[i].compile(); err != nil {
			return m, doc.Wrap(fmt.Sprintf("$.logs[%d].%s", i, at), err)
		}
	}
	return m, nil
}

// dialectOf returns the index of the first entry that is for a file, or -1.
func (m Map) dialectOf(path string) int {
	return slices.IndexFunc(m.Logs, func(d Dialect) bool {
		return len(d.Files) == 0 || slices.ContainsFunc(d.Files, func(pattern string) bool {
			// A pattern is matched against as many of the path's last parts as it has itself, in any case.
			parts := strings.Split(strings.ToLower(filepath.Clean(path)), "/")
			pattern = strings.ToLower(filepath.Clean(pattern))
			tail := strings.Join(parts[max(0, len(parts)-1-strings.Count(pattern, "/")):], "/")
			whole, _ := filepath.Match(pattern, tail)
			packed, _ := filepath.Match(pattern+".gz", tail)
			return whole || packed
		})
	})
}

// compile checks an entry. With an error, it returns the key that is at fault.
func (d *Dialect) compile() (at string, err error) {
	for _, pattern := range d.Files {
		if _, err := filepath.Match(pattern, ""); err != nil {
			return "files", fmt.Errorf("%q is not a pattern such as core-*.log", pattern)
		}
	}
	if d.Charset != "" {
		if d.charset, err = htmlindex.Get(strings.Replace(strings.ToLower(d.Charset), "cp949", "euc-kr", 1)); err != nil {
			return "charset", fmt.Errorf("%q is not a character set such as cp949, shift_jis or windows-1252", d.Charset)
		}
	}
	if d.zone, err = parseZone(d.Zone); err != nil {
		return "zone", err
	}
	if _, err = layoutOf(d.Time, d.Year); err != nil {
		return "time", err
	}
	switch {
	case d.Dates != "" && d.Dates != dayFirst && d.Dates != monthFirst:
		return "dates", unknown("order", d.Dates, []string{dayFirst, monthFirst})
	case d.DecimalMark != "" && d.DecimalMark != "." && d.DecimalMark != ",":
		return "decimal_mark", fmt.Errorf("the decimal mark is \".\" or \",\", not %q", d.DecimalMark)
	case d.Decimals != nil && (*d.Decimals < 0 || *d.Decimals > maxPlaces):
		return "decimals", fmt.Errorf("decimals is from 0 to %d", maxPlaces)
	case d.Offset.Abs() > 366*24*time.Hour:
		return "offset", fmt.Errorf("an offset of %v is more than a year", d.Offset)
	case len(d.Lines) > 0 && len(d.Fields) > 0:
		return "fields", fmt.Errorf("`fields` is for CSV and JSON, and `lines` for text; an entry takes one of them")
	}
	for i := range d.Lines {
		if at, err := d.Lines[i].compile(d.Event); err != nil {
			return fmt.Sprintf("lines[%d].%s", i, at), err
		}
	}
	return d.checkNames()
}

func (d *Dialect) checkNames() (at string, err error) {
	if err := checkEvent(d.Event); err != nil {
		return "event", err
	}
	for _, name := range slices.Sorted(maps.Keys(d.Fields)) {
		if !slices.Contains(columnNames(), name) {
			return "fields." + name, unknown("column", name, columnNames())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.Events)) {
		if err := checkEvent(d.Events[name]); err != nil {
			return "events." + name, err
		}
	}
	known, listed := outcomes(), map[string]history.Outcome{}
	for _, outcome := range slices.Sorted(maps.Keys(d.Outcomes)) {
		if !slices.Contains(known[1:], outcome) {
			return "outcomes." + string(outcome), unknown("outcome", outcome, known[1:])
		}
		for _, code := range d.Outcomes[outcome] {
			if other := listed[foldCode(code)]; other != "" && other != outcome {
				return "outcomes." + string(outcome), fmt.Errorf("the code %q is already listed as %s", code, other)
			}
			listed[foldCode(code)] = outcome
		}
	}
	return "", nil
}

func checkEvent(name string) error {
	if known := append(eventNames(), ignored); name != "" && !slices.Contains(known, name) {
		return unknown("event", name, known)
	}
	return nil
}

func unknown[S ~string](what string, word S, known []S) error {
	return fmt.Errorf("unknown %s %q; %s", what, word, yamlfile.Suggest(word, known))
}

func (p *Pattern) compile(everyEvent string) (at string, err error) {
	if err := checkEvent(p.Event); err != nil {
		return "event", err
	}
	if _, known := parseOp(p.Op); !known {
		return "op", unknown("op", p.Op, []string{"transfer", "lookup"})
	}
	if p.regexp, err = regexp.Compile(p.Match); err != nil {
		return "match", err
	}
	for _, name := range p.regexp.SubexpNames() {
		c := slices.Index(columnNames(), name)
		if c < 0 && name != "" {
			return "match", unknown("group", name, columnNames())
		}
		p.columns = append(p.columns, column(c))
	}
	switch p.Event = cmp.Or(p.Event, everyEvent); {
	case p.Event != ignored && !slices.Contains(p.columns, colTime):
		return "match", fmt.Errorf("the pattern needs a group (?P<time>...)")
	case p.Event == "" && !slices.Contains(p.columns, colEvent):
		return "match", fmt.Errorf("the line needs `event`, or its pattern a group (?P<event>...)")
	}
	tree, _ := syntax.Parse(p.Match, syntax.Perl) // it has compiled
	for _, part := range tree.Sub {
		if tree.Op == syntax.OpConcat && part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase == 0 && len(part.Rune) > len(p.literal) {
			p.literal = string(part.Rune)
		}
	}
	return "", nil
}
