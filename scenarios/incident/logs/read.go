package logs

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/indoubt/indoubt/reports/plain"
)

// Limits on one import.
const (
	MaxFiles     = 10_000
	MaxLineBytes = 1 << 20
	// MaxLines is for one file, and MaxRecords for the lines of all files that name an event.
	MaxLines   = 1_000_000_000
	MaxRecords = 20_000_000
	// A header, or the first JSON object, is among the first headLines lines and headBytes bytes.
	headLines = 100
	headBytes = 256 << 10
)

// Read reads log files. It fails if a file is ambiguous, or has no line that can be used.
func Read(ctx context.Context, paths []string, m Map) (*Set, error) {
	if len(paths) > MaxFiles {
		return nil, fmt.Errorf("more than %s logs; join some of them", plain.Number(MaxFiles))
	}
	s := &Set{Files: make([]File, 0, len(paths)), texts: []string{""}, words: map[string]Word{}}
	used := make([]bool, len(m.Logs))
	for _, path := range paths {
		dialect := &Dialect{}
		if i := m.dialectOf(path); i >= 0 {
			dialect, used[i] = &m.Logs[i], true
		}
		if err := newReader(s, plain.Line(path), dialect).readFile(ctx, path); err != nil {
			return nil, err
		}
	}
	for i := range s.Files {
		s.Files[i].SafeName = s.withoutWords(s.Files[i].Name)
	}
	s.words = nil
	for i, d := range m.Logs {
		if !used[i] {
			s.Notes = append(s.Notes, fmt.Sprintf("Entry %d of the map (%s) was used for none of these files.", i+1, strings.Join(d.Files, ", ")))
		}
	}
	for _, f := range s.Files {
		if f.zoneAssumed {
			s.Notes = append(s.Notes, fmt.Sprintf("Times with no zone, as in %s, were read as UTC. A map's `zone` sets another.", f.Name))
			break
		}
	}
	if err := s.settleUnit(); err != nil {
		return nil, err
	}
	s.dropCopies()
	return s, nil
}

// withoutWords hides the parts of a file's name that the logs have as values, since an extract is
// often named for the account or the key that it was searched for.
func (s *Set) withoutWords(name string) string {
	const shortest, mostParts = 4, 8
	parts := nameParts.FindAllStringIndex(name, -1)
	for i, first := range parts {
		for _, last := range slices.Backward(parts[i:min(len(parts), i+mostParts)]) {
			if text := name[first[0]:last[1]]; len(text) >= shortest && (s.words[text] != 0 || s.words[account(text)] != 0) {
				return name[:first[0]] + "…" + s.withoutWords(name[last[1]:])
			}
		}
	}
	return name
}

var nameParts = regexp.MustCompile(`[\pL\pN]+`)

func (s *Set) checkSize() error {
	if len(s.Records) > MaxRecords {
		return fmt.Errorf("the logs have more than %s events; cut them to the hours in question", plain.Number(MaxRecords))
	}
	return nil
}

func (r *reader) readFile(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err == nil {
		err = errors.Join(r.read(ctx, file, strings.HasSuffix(strings.ToLower(path), ".gz")), file.Close())
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", r.file.Name, cause.Err)
	}
	if err == nil && len(r.set.Records) == r.first {
		err = r.nothingRead()
	}
	return err
}

func (r *reader) nothingRead() error {
	f := r.file
	if len(f.Samples) == 0 {
		return fmt.Errorf("%s: it has no line about a transfer", f.Name)
	}
	first := f.Samples[max(0, slices.IndexFunc(f.Samples, func(s Sample) bool { return s.Damaged }))]
	return fmt.Errorf("%s:%d: no line of the file could be read; here, %s", f.Name, first.Line, first.Why)
}

func (r *reader) read(ctx context.Context, raw io.Reader, packed bool) (err error) {
	if packed {
		if raw, err = gzip.NewReader(raw); err != nil {
			return fmt.Errorf("%s: %w", r.file.Name, err)
		}
	}
	decoder := unicode.BOMOverride(cmp.Or(r.dialect.charset, encoding.Nop).NewDecoder())
	in := bufio.NewReaderSize(&lineFeed{ctx: ctx, in: transform.NewReader(raw, decoder), name: r.file.Name, line: 1}, headBytes)
	head, err := in.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if err := r.readAs(string(head), in); err != nil {
		return err
	}
	return r.finish()
}

// readAs picks the format from the start of the file.
func (r *reader) readAs(head string, in *bufio.Reader) error {
	switch {
	case len(r.dialect.Lines) > 0:
		return r.readText(in)
	case strings.TrimSpace(head) == "":
		return fmt.Errorf("%s: the file is empty", r.file.Name)
	case strings.HasPrefix(head, `{"format":`):
		return r.readHistory(in)
	}
	lines := strings.SplitN(head, "\n", headLines+1)
	for i, line := range lines[:min(len(lines), headLines)] {
		if object := strings.TrimLeft(line, " \t[\x1e"); strings.HasPrefix(object, "{") && strings.Contains(object, `"`) {
			return r.readJSON(in)
		}
		if h, found := r.headerIn(i+1, line); found {
			return r.readCSV(in, h)
		}
	}
	if start := strings.TrimSpace(head)[0]; start == '{' || start == '[' && strings.HasPrefix(strings.TrimSpace(strings.TrimSpace(head)[1:]), "{") {
		return fmt.Errorf("%s: its JSON objects spread over several lines; put each on one, as with jq -c '.[]'", r.file.Name)
	}
	if strings.Contains(head, "\x00") {
		return fmt.Errorf("%s: it is not text; save a workbook as CSV, end a gzip file's name in .gz, or give a map's `charset`", r.file.Name)
	}
	return fmt.Errorf("%s: it has neither a JSON object on each line nor a CSV header that names `time` and `event`; describe it with --map", r.file.Name)
}

// lineFeed ends every line with one line feed, and holds the text to the limits.
type lineFeed struct {
	ctx          context.Context
	in           io.Reader
	name         string
	line, length int
	afterReturn  bool
}

func (f *lineFeed) Read(p []byte) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := f.in.Read(p[:min(len(p), MaxLineBytes)])
	if f.afterReturn || bytes.IndexByte(p[:n], '\r') >= 0 {
		n = f.replaceReturns(p[:n])
	}
	rest, _, ended := bytes.Cut(p[:n], []byte{'\n'})
	if f.length += len(rest); f.length > MaxLineBytes {
		return 0, fmt.Errorf("%s:%d: the line is longer than %d MiB", f.name, f.line, MaxLineBytes>>20)
	}
	if ended {
		f.line, f.length = f.line+bytes.Count(p[:n], []byte{'\n'}), n-1-bytes.LastIndexByte(p[:n], '\n')
	}
	switch {
	case f.line > MaxLines:
		err = fmt.Errorf("%s: it has more than %s lines", f.name, plain.Number(MaxLines))
	case err != nil && !errors.Is(err, io.EOF):
		err = fmt.Errorf("%s:%d: %w", f.name, f.line, err)
	}
	return n, err
}

func (f *lineFeed) replaceReturns(p []byte) (n int) {
	for _, c := range p {
		paired := f.afterReturn && c == '\n'
		if f.afterReturn = c == '\r'; f.afterReturn {
			c = '\n'
		}
		if !paired {
			p[n] = c
			n++
		}
	}
	return n
}
