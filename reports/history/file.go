package history

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"
)

// Format is the version of history.jsonl and report.json. Generator marks both as indoubt's own.
const (
	Format    = 1
	Generator = "indoubt"
)

// maxLine is far above the longest real line, which is the plan of a much repeated run.
const maxLine = 256 << 20

// An event's line is these pieces in this order, so that a reader passes over its JSON only once.
const (
	openAt     = `{"at_ns":`
	openEvent  = `,"event":"`
	openFact   = `","fact":`
	closeExact = `,"escaped":true}`
)

type runLine struct {
	Format    int    `json:"format"`
	Generator string `json:"generator"`
	Run       Run    `json:"run"`
	Escaped   bool   `json:"escaped,omitempty"`
}

type inputsLine struct {
	Inputs  *Inputs `json:"inputs"`
	Escaped bool    `json:"escaped,omitempty"`
}

// Write writes a run as JSON Lines: the run, then each history's inputs followed by its events.
func Write(w io.Writer, run Run, histories []History) error {
	out := bufio.NewWriterSize(w, 64<<10)
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	run, escaped := escapeInvalid(run)
	if err := lines.Encode(runLine{Format, Generator, run, escaped}); err != nil {
		return err
	}
	for _, h := range histories {
		inputs, escaped := escapeInvalid(h.Inputs)
		if err := lines.Encode(inputsLine{&inputs, escaped}); err != nil {
			return err
		}
		for _, event := range h.Events {
			if err := writeEvent(out, event); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

func writeEvent(out *bufio.Writer, event Event) error {
	fact, escaped := escapeInvalid(event.Fact)
	data, err := json.Marshal(fact)
	if err != nil {
		return err
	}
	end := "}"
	if escaped {
		end = closeExact
	}
	_, err = fmt.Fprintf(out, openAt+"%d"+openEvent+"%s"+openFact+"%s%s\n", event.At, fact.Event(), data, end)
	return err
}

// Read reads what Write wrote, in this release or an earlier one.
func Read(r io.Reader) (Run, []History, error) {
	file := reader{decoders: map[string]decoder{}}
	for _, d := range decoders() {
		file.decoders[d.event] = d
	}
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	read, number := file.readRun, 0
	for lines.Scan() {
		number++
		if err := read(lines.Bytes()); err != nil {
			return Run{}, nil, fmt.Errorf("line %d: %w", number, err)
		}
		if number == 1 {
			read = file.readEntry
		}
	}
	if err := lines.Err(); err != nil {
		return Run{}, nil, fmt.Errorf("line %d: %w", number+1, err)
	}
	if number == 0 {
		return Run{}, nil, errors.New("the file is empty")
	}
	return file.run, file.histories, nil
}

type reader struct {
	decoders  map[string]decoder
	run       Run
	histories []History
}

func (r *reader) readRun(data []byte) error {
	var line runLine
	err := json.Unmarshal(data, &line)
	switch {
	case line.Format > Format:
		return fmt.Errorf("format %d needs a later release of indoubt", line.Format)
	case err != nil:
		return err
	case line.Format < 1:
		return errors.New("not the start of a history")
	}
	r.run = unescapeIf(line.Escaped, line.Run)
	return nil
}

func (r *reader) readEntry(data []byte) error {
	if rest, ok := bytes.CutPrefix(data, []byte(openAt)); ok {
		return r.readEvent(rest)
	}
	var line inputsLine
	if err := json.Unmarshal(data, &line); err != nil {
		return err
	}
	if line.Inputs == nil {
		return errors.New("neither an event nor a scenario's inputs")
	}
	r.histories = append(r.histories, History{Inputs: unescapeIf(line.Escaped, *line.Inputs)})
	return nil
}

func (r *reader) readEvent(data []byte) error {
	if len(r.histories) == 0 {
		return errors.New("an event comes before any scenario's inputs")
	}
	digits, data, _ := bytes.Cut(data, []byte(openEvent))
	name, data, _ := bytes.Cut(data, []byte(openFact))
	data, escaped := bytes.CutSuffix(data, []byte(closeExact))
	closed := escaped
	if !escaped {
		data, closed = bytes.CutSuffix(data, []byte("}"))
	}
	at, err := strconv.ParseInt(string(digits), 10, 64)
	if err != nil || !closed {
		return errors.New("the event is cut short or malformed")
	}
	d, known := r.decoders[string(name)]
	if !known {
		return fmt.Errorf("this release of indoubt knows no event %.60q", name)
	}
	fact, err := d.decode(data)
	if err != nil {
		return err
	}
	h := &r.histories[len(r.histories)-1]
	h.Events = append(h.Events, Event{time.Duration(at), unescapeIf(escaped, fact)})
	return nil
}
