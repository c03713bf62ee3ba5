package terminal

import (
	"fmt"
	"image/color"
	"io"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/plain"
)

// Summary prints each scenario that needs attention, with the way to see it again, then the verdict.
func Summary(out io.Writer, report reports.Report) {
	var b strings.Builder
	for _, s := range report.Scenarios {
		failed := s.Verdict == checks.Fail
		// An incomplete run has one reason for all that it left undone, which the verdict gives.
		doubtful := s.Verdict == checks.Inconclusive && report.Run.Incomplete == ""
		if !failed && !doubtful && len(s.Notes)+len(s.Waived) == 0 {
			continue
		}
		word := "NOTE"
		if failed || doubtful {
			word = strings.ToUpper(string(s.Verdict))
		}
		fmt.Fprintf(&b, "\n%s %s\n", paint(word, colourOf(s.Verdict)), s.Title())
		list(&b, s, s.Violations)
		list(&b, s, s.Notes)
		for _, w := range s.Waived {
			fmt.Fprintf(&b, "  %s (waived): %s\n", w.Check, w.Message)
		}
		if doubtful {
			fmt.Fprintf(&b, "  %s\n", strings.ReplaceAll(s.Reason, "\n", "\n  "))
		}
		if (failed || doubtful) && s.Again != "" {
			fmt.Fprintf(&b, "  again: %s\n", s.Again)
		}
	}
	for _, w := range report.Waivers {
		fmt.Fprintf(&b, "\nwaiver: %s\n", w)
	}
	run := report.Run
	fmt.Fprintf(&b, "\n%s %s: %s, in %.1f s\n", paint(report.Heading(), colourOf(report.Verdict)), plain.Line(run.Target.Name),
		report.Tally(), run.EndedAt.Sub(run.StartedAt).Seconds())
	if report.Reason != "" {
		fmt.Fprintf(&b, "  %s\n", strings.ReplaceAll(report.Reason, "\n", "\n  "))
	}
	_, _ = lipgloss.Fprint(out, b.String())
}

func list(b *strings.Builder, s reports.Scenario, violations []checks.Violation) {
	const shown = 8
	for _, v := range violations[:min(len(violations), shown)] {
		doubt := ""
		if s.Unconfirmed(v) {
			doubt = " (unconfirmed)"
		}
		fmt.Fprintf(b, "  %s%s: %s\n", v.Check, doubt, v.Message)
	}
	if len(violations) > shown {
		fmt.Fprintf(b, "  and %d more, in report.json\n", len(violations)-shown)
	}
}

func label(v checks.Verdict) string {
	words := map[checks.Verdict]string{checks.Pass: "pass ", checks.Fail: "FAIL ", checks.Skipped: "skip ", checks.Inconclusive: "DOUBT"}
	return paint(words[v], colourOf(v))
}

func colourOf(v checks.Verdict) color.Color {
	switch v {
	case checks.Pass:
		return lipgloss.Green
	case checks.Fail:
		return lipgloss.Red
	case checks.Skipped:
		return lipgloss.BrightBlack
	}
	return lipgloss.Yellow
}

func paint(text string, c color.Color) string {
	return lipgloss.NewStyle().Foreground(c).Bold(true).Render(text)
}
