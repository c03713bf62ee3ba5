package terminal

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"
)

// screen prints lines and, on a terminal, keeps a status line below them.
type screen struct {
	out     io.Writer
	columns int // zero off a terminal
	start   time.Time
	stop    chan struct{}
	ticking sync.WaitGroup
	// mu guards the output, and whatever the status is made from.
	mu sync.Mutex
}

// open starts the status line. status is called with mu held.
func (s *screen) open(out io.Writer, status func() string) {
	s.out, s.start, s.stop = out, time.Now(), make(chan struct{})
	if file, ok := out.(*os.File); ok && os.Getenv("CI") == "" && os.Getenv("TERM") != "dumb" {
		s.columns, _, _ = term.GetSize(int(file.Fd())) // fails, leaving zero, for a file or a pipe
	}
	if s.columns <= 0 {
		return
	}
	s.ticking.Go(func() {
		for ticks := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-s.stop:
				return
			case <-ticks:
				s.mu.Lock()
				s.clear()
				text := fmt.Sprintf("%.1f s, %s", time.Since(s.start).Seconds(), status())
				_, _ = lipgloss.Fprint(s.out, lipgloss.NewStyle().Faint(true).MaxWidth(s.columns-1).Render(text))
				s.mu.Unlock()
			}
		}
	})
}

func (s *screen) clear() {
	if s.columns > 0 {
		fmt.Fprint(s.out, "\r\x1b[K")
	}
}

// line prints a line above the status. The caller holds mu.
func (s *screen) line(text string) {
	s.clear()
	_, _ = lipgloss.Fprintln(s.out, lipgloss.NewStyle().MaxWidth(s.columns).Render(text))
}

func (s *screen) close() {
	close(s.stop)
	s.ticking.Wait()
	s.clear()
}
