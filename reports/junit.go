package reports

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/folder"
	"github.com/indoubt/indoubt/reports/plain"
)

// GitLab refuses a JUnit file of 30 MB, so only the first failures bring the target's output.
const (
	junitOutputs     = 200
	junitOutputBytes = 8 << 10
	junitRemarks     = 3
)

type junitTotals struct {
	Name     string  `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Time     float64 `xml:"time,attr"`
}

type junitFile struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTotals
	Timestamp  string          `xml:"timestamp,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    float64       `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Out     *junitProblem `xml:"system-out"`
}

type junitProblem struct {
	Message string `xml:"message,attr,omitempty"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",cdata"`
}

func writeJUnit(w io.Writer, rec Record, r Report) error {
	// Jenkins takes what comes before the last dot for a package.
	class := "indoubt." + strings.ReplaceAll(plain.Line(r.Run.Target.Name), ".", "_")
	suite := junitSuite{
		junitTotals: junitTotals{
			Name: class, Failures: r.Counts.Failed, Errors: r.Counts.Inconclusive, Skipped: r.Counts.Skipped,
			Time: float64(r.Run.EndedAt.Sub(r.Run.StartedAt).Milliseconds()) / 1000,
		},
		Timestamp:  r.Run.StartedAt.UTC().Format("2006-01-02T15:04:05"),
		Properties: junitProperties(r),
	}
	outputs, seen := 0, map[string]int{}
	for _, s := range r.Scenarios {
		c := junitCaseOf(class, s)
		// GitLab keeps only the first case of a name.
		if seen[c.Name]++; seen[c.Name] > 1 {
			c.Name = fmt.Sprintf("%s (%d)", c.Name, seen[c.Name])
		}
		if (c.Failure != nil || c.Error != nil) && len(s.Histories) > 0 && outputs < junitOutputs {
			c.Out = &junitProblem{Text: targetOutput(rec.deciding(s), junitOutputBytes)}
			outputs++
		}
		suite.Cases = append(suite.Cases, c)
	}
	// A reader of this file alone must not see all green where the run is no pass.
	if r.Verdict == checks.Inconclusive && r.Counts.Inconclusive == 0 {
		problem := &junitProblem{Message: firstLine(r.Reason), Type: string(r.Verdict), Text: r.Reason}
		suite.Cases = append(suite.Cases, junitCase{Class: class, Name: "(the whole run)", Error: problem})
		suite.Errors++
	}
	suite.Tests = len(suite.Cases)
	data, err := xml.MarshalIndent(junitFile{junitTotals: suite.junitTotals, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n%s\n", xml.Header, folder.Mark, data)
	return err
}

func junitProperties(r Report) []junitProperty {
	properties := []junitProperty{{"Verdict", r.Heading()}}
	for _, p := range particulars(r) {
		properties = append(properties, junitProperty{p.Label, p.Value})
	}
	for i, w := range r.Waivers {
		properties = append(properties, junitProperty{fmt.Sprint("Waiver ", i+1), w.String()})
	}
	return properties
}

func junitCaseOf(class string, s Scenario) junitCase {
	c := junitCase{Class: class, Name: s.Title(), Time: s.Seconds}
	var lines []string
	if s.Reason != "" {
		lines = append(lines, s.Reason)
	}
	shown, more := remarks(s, junitRemarks)
	for _, remark := range shown {
		lines = append(lines, remark.String())
	}
	if more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, in report.json", more))
	}
	if len(s.Waived) > 0 {
		lines = append(lines, "waiver: "+Waiver{s.Waived[0].Waiver, WaiverApplied}.String())
	}
	if s.Again != "" && len(lines) > 0 {
		lines = append(lines, "again: "+s.Again)
	}
	text := strings.Join(lines, "\n")
	switch s.Verdict {
	case checks.Pass:
		if text != "" {
			c.Out = &junitProblem{Text: text}
		}
	case checks.Fail:
		c.Failure = &junitProblem{shown[0].String(), string(shown[0].Check), text}
	case checks.Skipped:
		// Jenkins shows the message, and GitLab the text.
		c.Skipped = &junitProblem{Message: firstLine(s.Reason), Text: s.Reason}
	default:
		c.Error = &junitProblem{firstLine(s.Reason), string(checks.Inconclusive), text}
	}
	return c
}
