// Package terminal shows a run as it goes, and its report at the end: live on a terminal, and as
// plain lines anywhere else.
package terminal

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// Progress prints a line for each scenario that ends. On a terminal it also keeps a status line.
type Progress struct {
	screen
	done    int
	running []string
}

// NewProgress follows a run of so many scenarios.
func NewProgress(out io.Writer, total int) *Progress {
	p := &Progress{}
	p.open(out, func() string {
		return fmt.Sprintf("%d of %d done, waiting for %s", p.done, total, plain.Line(strings.Join(p.running[:min(len(p.running), 4)], ", ")))
	})
	return p
}

// Started notes a scenario that has begun.
func (p *Progress) Started(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = append(p.running, name)
}

// Finished prints a scenario's line.
func (p *Progress) Finished(h history.History, j checks.Judgement) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.running, h.Inputs.Scenario); i >= 0 {
		p.running = slices.Delete(p.running, i, i+1)
	}
	word, gist := label(j.Verdict), gist(j)
	if j.NeedsConfirming() && !h.Inputs.Confirming {
		word, gist = paint("again", lipgloss.Yellow), gist+", which a busy machine could cause: it will run again, alone"
	} else {
		p.done++
	}
	p.line(fmt.Sprintf("%s %-38s %5.1f s  %s", word, plain.Line(h.Inputs.Scenario), h.Duration().Seconds(), plain.Line(gist)))
}

// Close removes the status line.
func (p *Progress) Close() { p.close() }

// gist is what a scenario's line says after its name and time.
func gist(j checks.Judgement) string {
	const shown = 2
	var parts []string
	for _, v := range slices.Concat(j.Violations, j.Notes) {
		if !slices.Contains(parts, string(v.Check)) {
			parts = append(parts, string(v.Check))
		}
	}
	for _, w := range j.Waived {
		parts = append(parts, string(w.Check)+" (waived)")
	}
	if j.Verdict == checks.Fail {
		return strings.Join(parts, ", ")
	} else if j.Verdict != checks.Pass {
		reason, _, _ := strings.Cut(j.Reason, "\n")
		return reason
	}
	for i, c := range j.Comparisons {
		if i == shown {
			parts = append(parts, fmt.Sprintf("and %d more", len(j.Comparisons)-shown))
			break
		}
		parts = append(parts, c.Subject+": "+c.Observed)
	}
	return strings.Join(parts, "; ")
}
