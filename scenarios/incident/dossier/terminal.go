package dossier

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/indoubt/indoubt/reports/plain"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

// A terminal shows this many cases in full, and this many lines of each.
const shownCases, shownLines = 10, 30

// Print writes the findings, then the account of the logs, then the result.
func (d *Dossier) Print(w io.Writer) {
	for _, c := range d.Cases[:min(len(d.Cases), shownCases)] {
		d.printCase(w, c)
	}
	if more := len(d.Findings) - min(len(d.Cases), shownCases); more > 0 {
		fmt.Fprintf(w, "%s more: see %s\n", plain.Number(more), d.folder.path(listName))
		if d.Unwritten() > 0 {
			fmt.Fprintf(w, "%s of them have no page or scenario; raise --most for those.\n", plain.Number(d.Unwritten()))
		}
		fmt.Fprintln(w)
	}
	for _, f := range d.Logs.Files {
		fmt.Fprintf(w, "%s: %s\n", f.Name, account(f))
		for _, s := range f.Samples {
			fmt.Fprintf(w, "  %s:%d: %s\n    %s\n", f.Name, s.Line, s.Why, d.Sample(s))
		}
	}
	for _, note := range d.Notes {
		fmt.Fprintln(w, "note:", note)
	}
	for _, path := range d.folder.edited {
		fmt.Fprintf(w, "note: %s is from an earlier import, not this one. It was edited or renamed, so it stays.\n", plain.Line(path))
	}
	for _, gap := range d.Gaps {
		fmt.Fprintln(w, "missing:", gap)
	}
	fmt.Fprintf(w, "\noverview: %s\n%s\n", d.folder.path(overviewName), d.Summary())
}

func account(f logs.File) string {
	text := plain.Count(f.Read, "line") + " used"
	for i, n := range []int{f.Copies, f.Routine, f.Unmatched, len(f.Damaged)} {
		if n > 0 {
			text += ", " + plain.Number(n) + " " + [...]string{"repeated", "routine", "unmatched", "damaged"}[i]
		}
	}
	return text
}

func (d *Dossier) printCase(w io.Writer, c Case) {
	fmt.Fprintf(w, "%s %s\n", mark(c.Finding), c.Stem)
	for _, v := range c.Violations {
		fmt.Fprintf(w, "  %s: %s\n", v.Check, plain.Line(v.Message))
	}
	fmt.Fprintf(w, "  conclusion: %s\n  logged (UTC):\n", blame(c.Finding))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, line := range c.Logged[:min(len(c.Logged), shownLines)] {
		fmt.Fprintf(table, "    %s\t%s\t%s\t%s\t%s\n", line.Clock(), line.Event, line.Key, line.Says, line.Place)
	}
	_ = table.Flush() // nothing can be done if the terminal is gone
	if more := len(c.Logged) - shownLines; more > 0 {
		fmt.Fprintf(w, "    and %s more on the page\n", plain.Number(more))
	}
	for i, items := range [][]string{c.Inferred, c.Lacks()} {
		if len(items) > 0 {
			fmt.Fprintf(w, "  %s:\n", [...]string{"inferred", "missing"}[i])
		}
		for _, item := range items {
			fmt.Fprintf(w, "    %s\n", item)
		}
	}
	fmt.Fprintf(w, "  timeline: %s\n  scenario: %s\n    %s\n\n", d.folder.path(c.Stem+".html"), d.folder.path(c.Stem+".yaml"), c.Outlook())
}

// Lacks returns all that the logs lack for a case, beginning with why it is only a suspect.
func (c Case) Lacks() []string {
	if c.Doubt == "" {
		return c.Missing
	}
	return append([]string{c.Doubt}, c.Missing...)
}
