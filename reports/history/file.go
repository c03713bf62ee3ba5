package history

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
)

// Format is the version of history.jsonl and report.json. Generator marks both as indoubt's own.
const (
	Format    = 1
	Generator = "indoubt"
)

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
