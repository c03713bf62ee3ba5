package history

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"
)

const (
	// maxLine is far above the longest real line, which is the plan of a much repeated run.
	maxLine = 256 << 20
	// Decoding is most of the time of a verify, so every core takes batches of lines. Several each
	// keep the cores busy while the next are being read.
	batchBytes     = 512 << 10
	batchesPerCore = 6
)

var errMalformed = errors.New("the event is cut short or malformed")

// Read reads what Write wrote, in this release or an earlier one.
func Read(r io.Reader) (Run, []History, error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	if !lines.Scan() {
		return Run{}, nil, cmp.Or(lines.Err(), errors.New("the file is empty"))
	}
	run, err := readRun(lines.Bytes())
	if err != nil {
		return Run{}, nil, fmt.Errorf("line 1: %w", err)
	}
	var all collector
	batches, done := make([]batch, batchesPerCore*runtime.GOMAXPROCS(0)), 1
	for more := true; more; {
		var decoding sync.WaitGroup
		for i := range batches {
			more = batches[i].fill(lines)
			decoding.Go(batches[i].decode)
		}
		decoding.Wait()
		for i := range batches {
			for _, e := range batches[i].entries {
				done++
				if err := all.add(e); err != nil {
					return Run{}, nil, fmt.Errorf("line %d: %w", done, err)
				}
			}
		}
	}
	if err := lines.Err(); err != nil {
		return Run{}, nil, fmt.Errorf("line %d: %w", done+1, err)
	}
	return run, all.finish(), nil
}

func readRun(data []byte) (Run, error) {
	var line runLine
	err := json.Unmarshal(data, &line)
	switch {
	case line.Format > Format:
		err = fmt.Errorf("format %d needs a later release of indoubt", line.Format)
	case err == nil && line.Format < 1:
		err = errors.New("not the start of a history")
	}
	return unescapeIf(line.Escaped, line.Run), err
}

// entry is one decoded line: a scenario's inputs, an event, or what is wrong with it.
type entry struct {
	inputs *Inputs
	event  Event
	err    error
}

// collector puts entries together. It keeps a history's events in blocks until it has them all,
// because growing one slice to a million would leave several times its size as garbage.
type collector struct {
	histories []History
	blocks    [][]Event
	block     []Event
}

func (c *collector) add(e entry) error {
	const blockEvents = 4096
	switch {
	case e.err != nil:
		return e.err
	case e.inputs != nil:
		c.histories = append(c.finish(), History{Inputs: *e.inputs})
	case len(c.histories) == 0:
		return errors.New("an event comes before any scenario's inputs")
	case len(c.block) == blockEvents:
		c.blocks, c.block = append(c.blocks, c.block), append(make([]Event, 0, blockEvents), e.event)
	default:
		c.block = append(c.block, e.event)
	}
	return nil
}

// finish gives the last history its events.
func (c *collector) finish() []History {
	if len(c.histories) > 0 {
		c.histories[len(c.histories)-1].Events = slices.Concat(append(c.blocks, c.block)...)
	}
	c.blocks, c.block = nil, c.block[:0]
	return c.histories
}

// batch is some lines of a file, and one goroutine's means of decoding them.
type batch struct {
	text    []byte
	entries []entry

	decoders map[string]decoder
	strings  pool
	// One json.Decoder reads every fact from source, since each Unmarshal would allocate its own state.
	source bytes.Reader
	facts  *json.Decoder
}

// fill takes the next lines, and reports whether more may follow.
func (b *batch) fill(lines *bufio.Scanner) bool {
	b.text = b.text[:0]
	for len(b.text) < batchBytes && lines.Err() == nil && lines.Scan() {
		b.text = append(append(b.text, lines.Bytes()...), '\n')
	}
	return len(b.text) >= batchBytes
}

func (b *batch) decode() {
	if b.decoders == nil {
		b.decoders, b.strings, b.facts = map[string]decoder{}, pool{}, json.NewDecoder(&b.source)
		for _, d := range decoders() {
			b.decoders[d.zero.Event()] = d
		}
	}
	clear(b.strings)
	b.entries = b.entries[:0]
	for line := range bytes.Lines(b.text) {
		var e entry
		if rest, ok := bytes.CutPrefix(line[:len(line)-1], []byte(openAt)); ok {
			e.event, e.err = b.event(rest)
		} else {
			e.inputs, e.err = readInputs(line)
		}
		if b.entries = append(b.entries, e); e.err != nil {
			return
		}
	}
}

func readInputs(data []byte) (*Inputs, error) {
	var line inputsLine
	if err := json.Unmarshal(data, &line); err != nil {
		return nil, err
	}
	if line.Inputs == nil {
		return nil, errors.New("neither an event nor a scenario's inputs")
	}
	return unescapeIf(line.Escaped, line.Inputs), nil
}

func (b *batch) event(data []byte) (Event, error) {
	digits, data, _ := bytes.Cut(data, []byte(openEvent))
	name, data, _ := bytes.Cut(data, []byte(openFact))
	data, escaped := bytes.CutSuffix(data, []byte(closeExact))
	closed := escaped
	if !escaped {
		data, closed = bytes.CutSuffix(data, []byte("}"))
	}
	at, err := strconv.ParseInt(string(digits), 10, 64)
	if err != nil || !closed {
		return Event{}, errMalformed
	}
	d, known := b.decoders[string(name)]
	if !known {
		return Event{}, fmt.Errorf("this release of indoubt knows no event %.60q", name)
	}
	b.source.Reset(data)
	fact, err := d.decode(b.fillFact)
	return Event{time.Duration(at), unescapeIf(escaped, fact)}, err
}

// fillFact decodes all of source, and nothing but a fact.
func (b *batch) fillFact(into any) error {
	end := b.facts.InputOffset() + b.source.Size()
	if err := b.facts.Decode(into); err != nil {
		return err
	}
	if b.facts.InputOffset() != end {
		return errMalformed
	}
	b.strings.share(reflect.ValueOf(into).Elem())
	return nil
}
