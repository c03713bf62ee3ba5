package terminal

import (
	"fmt"
	"io"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// Search shows the progress of explore.
type Search struct {
	screen
	stage              string
	schedules, failing int
}

// NewSearch follows a search.
func NewSearch(out io.Writer) *Search {
	s := &Search{stage: "a healthy run"}
	s.open(out, func() string { return fmt.Sprintf("%s: %d schedules, %d failing", s.stage, s.schedules, s.failing) })
	return s
}

// Update takes the latest counts.
func (s *Search) Update(stage string, schedules, failing int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.schedules == 0 && s.stage != stage {
		s.line("searching")
	}
	s.stage, s.schedules, s.failing = stage, schedules, failing
}

// Close prints what the search covered, and what it did not.
func (s *Search) Close(run history.Run) {
	s.close()
	for _, stage := range run.Search.Stages {
		of := ""
		if stage.Total > 0 {
			of = fmt.Sprintf(" of %d", stage.Total)
		}
		fmt.Fprintf(s.out, "%-17s %d%s\n", stage.Name, stage.Ran, of)
	}
	for _, note := range run.Notes {
		fmt.Fprintln(s.out, plain.Line(note))
	}
}

// Finding prints where a finding goes.
func (s *Search) Finding(path string, steps, reproduced, trials int) {
	fmt.Fprintf(s.out, "found %s: %s, reproduced in %d of %d runs\n", plain.Line(path), plain.Count(steps, "step"), reproduced, trials)
}
