// Package terminal shows a run as it goes, and its report at the end: live on a terminal, and as
// plain lines anywhere else.
package terminal

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// Progress prints a line for each scenario that ends. On a terminal it also keeps a status line.
type Progress struct {
	out     io.Writer
	columns int // zero off a terminal
	total   int
	start   time.Time
	stop    chan struct{}
	ticking sync.WaitGroup

	mu      sync.Mutex
	done    int
	running []string
}

// NewProgress follows a run of so many scenarios.
func NewProgress(out io.Writer, total int) *Progress {
	p := &Progress{out: out, total: total, start: time.Now(), stop: make(chan struct{})}
	if file, ok := out.(*os.File); ok && os.Getenv("CI") == "" && os.Getenv("TERM") != "dumb" {
		p.columns, _, _ = term.GetSize(int(file.Fd())) // fails, leaving zero, for a file or a pipe
	}
	if p.columns > 0 {
		p.ticking.Go(p.tick)
	}
	return p
}

func (p *Progress) tick() {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-p.stop:
			return
		case <-ticker.C:
			p.mu.Lock()
			status := fmt.Sprintf("%d/%d done, %d running, %.1f s  %s", p.done, p.total, len(p.running),
				time.Since(p.start).Seconds(), strings.Join(p.running[:min(len(p.running), 4)], ", "))
			p.clear()
			_, _ = lipgloss.Fprint(p.out, lipgloss.NewStyle().Faint(true).MaxWidth(p.columns-1).Render(status))
			p.mu.Unlock()
		}
	}
}

func (p *Progress) clear() {
	if p.columns > 0 {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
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
	line := fmt.Sprintf("%s %-38s %5.1f s  %s", word, h.Inputs.Scenario, h.Duration().Seconds(), plain.Line(gist))
	if p.columns > 0 {
		line = lipgloss.NewStyle().MaxWidth(p.columns).Render(line)
	}
	p.clear()
	_, _ = lipgloss.Fprintln(p.out, line)
}

// Close removes the status line.
func (p *Progress) Close() {
	close(p.stop)
	p.ticking.Wait()
	p.clear()
}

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
