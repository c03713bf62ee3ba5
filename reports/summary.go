package reports

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/indoubt/indoubt/reports/folder"
	"github.com/indoubt/indoubt/reports/plain"
)

// A job summary is read at a glance, and GitHub drops one above 1 MiB.
const (
	summaryScenarios = 25
	summaryRemarks   = 2
)

func writeSummary(w io.Writer, r Report) error {
	var out bytes.Buffer
	c := r.Counts
	fmt.Fprintf(&out, "%s\n## indoubt: %s on %s\n\n%s\n\n", folder.Mark, r.Heading(), markdown(r.Run.Target.Name), markdown(r.Statement()))
	fmt.Fprintf(&out, "| Passed | Failed | Inconclusive | Skipped | Waived |\n|--:|--:|--:|--:|--:|\n| %d | %d | %d | %d | %d |\n",
		c.Passed, c.Failed, c.Inconclusive, c.Skipped, c.Waived)
	listed := 0
	for _, s := range failuresFirst(r.Scenarios) {
		if s.urgency() >= clean {
			break
		}
		if listed++; listed <= summaryScenarios {
			summarizeScenario(&out, s)
		}
	}
	if listed > summaryScenarios {
		fmt.Fprintf(&out, "\nSee report.html for %s like these.\n", plain.Count(listed-summaryScenarios, "more scenario"))
	}
	if len(r.Waivers) > 0 {
		out.WriteString("\n### Waivers\n\n")
	}
	for _, waiver := range r.Waivers {
		fmt.Fprintf(&out, "- %s\n", markdown(waiver.String()))
	}
	out.WriteString("\n### Not tested\n\n")
	for _, gap := range r.NotTested {
		fmt.Fprintf(&out, "- %s\n", markdown(gap))
	}
	out.WriteString("\n### The run\n\n| | |\n|---|---|\n")
	for _, p := range particulars(r) {
		fmt.Fprintf(&out, "| %s | %s |\n", p.Label, markdown(p.Value))
	}
	_, err := out.WriteTo(w)
	return err
}

func summarizeScenario(out io.Writer, s Scenario) {
	fmt.Fprintf(out, "\n### %s %s\n\n", verdictWord(s.Verdict), markdown(s.Title()))
	if s.Reason != "" {
		fmt.Fprintf(out, "- %s\n", markdown(plain.Sentence(firstLine(s.Reason))))
	}
	shown, more := remarks(s, summaryRemarks)
	for _, remark := range shown {
		fmt.Fprintf(out, "- %s\n", markdown(remark.String()))
	}
	if more > 0 {
		fmt.Fprintf(out, "- and %d more, in report.json\n", more)
	}
	if s.Again != "" {
		// The command is one line that starts with a word, so it cannot close the fence.
		fmt.Fprintf(out, "\n```sh\n%s\n```\n", s.Again)
	}
}

// markup is what GitHub or GitLab would act on within a line, or at the start of a list item.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~#!$@{}]|://|www\\.|^[-+=]|^\\d+[.)]")

// markdown makes text show as it is.
func markdown(text string) string {
	return markup.ReplaceAllStringFunc(plain.Clip(strings.TrimSpace(plain.Line(text)), 2*maxMessage), func(found string) string {
		last := len(found) - 1
		return found[:last] + `\` + found[last:]
	})
}
