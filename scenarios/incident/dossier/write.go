package dossier

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"regexp"
	"strings"
	"time"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/diagram"
	"github.com/indoubt/indoubt/reports/plain"
	"github.com/indoubt/indoubt/scenarios/incident"
)

// DefaultMost is how many findings get a page and a scenario unless more are asked for.
const DefaultMost = 100

const overviewName, listName = "incidents.html", "incidents.txt"

//go:embed pages.html
var pages string

// Dossier is an import that has been written.
type Dossier struct {
	*incident.Result
	// Cases are the findings that got a page and a scenario.
	Cases []Case

	folder *Folder
}

// Case is a finding in full, and the name of its two files without their endings.
type Case struct {
	incident.Incident
	Stem string
}

// Write gives the first most findings a page and a scenario each, and lists them all.
func (f *Folder) Write(result *incident.Result, most int) (*Dossier, error) {
	d := &Dossier{Result: result, folder: f}
	templates, err := template.New("").Funcs(template.FuncMap{
		"style": reports.Style, "mark": mark, "blame": blame, "number": plain.Number[int], "draw": draw, "sample": result.Sample,
		"redact": result.Redact, "prose": prose,
	}).Parse(pages)
	if err != nil {
		return d, err
	}
	page := func(name, kind string, data any) error {
		var html bytes.Buffer
		if err := templates.ExecuteTemplate(&html, kind, data); err != nil {
			return err
		}
		return f.write(name, html.Bytes())
	}
	namesakes := map[string]int{}
	for _, finding := range result.Findings[:min(most, len(result.Findings))] {
		stem := f.freeStem(finding.Name(), namesakes)
		d.Cases = append(d.Cases, Case{result.Explain(finding, stem), stem})
	}
	for _, c := range d.Cases {
		scenario, err := c.Replay.Marshal()
		if err == nil {
			err = f.write(c.Stem+".yaml", scenario)
		}
		if err == nil {
			err = page(c.Stem+".html", "incident", struct {
				Case
				All *Dossier
			}{c, d})
		}
		if err != nil {
			return d, err
		}
	}
	if err := f.write(listName, d.list()); err != nil {
		return d, err
	}
	return d, page(overviewName, "overview", d)
}

// freeStem numbers a name that this import has used, or that somebody's file has.
func (f *Folder) freeStem(name string, namesakes map[string]int) string {
	for {
		stem := name
		if namesakes[name]++; namesakes[name] > 1 {
			stem = fmt.Sprintf("%s-%d", name, namesakes[name])
		}
		if !f.taken(stem+".yaml") && !f.taken(stem+".html") {
			return stem
		}
	}
}

// list has a line for every finding, however many there are, and then the result.
func (d *Dossier) list() []byte {
	var out bytes.Buffer
	out.WriteString("# finding\ttime\tchecks\tsent again by\tfirst line\n")
	for _, f := range d.Findings {
		fmt.Fprintf(&out, "%s\t%s\t%s\t%s\t%s\n", strings.ToLower(mark(f)), f.At.Format(time.RFC3339), checkNames(f), f.Sender, d.Redact(f.Place))
	}
	fmt.Fprintf(&out, "# %s\n", d.Summary())
	return out.Bytes()
}

func checkNames(f incident.Finding) string {
	names := make([]string, len(f.Checks))
	for i, check := range f.Checks {
		names[i] = string(check)
	}
	return strings.Join(names, ",")
}

// prose escapes a sentence, and sets what it has between backticks as code.
func prose(text string) template.HTML {
	return template.HTML(backticks.ReplaceAllString(template.HTMLEscapeString(text), "<code>$1</code>"))
}

var backticks = regexp.MustCompile("`([^`]*)`")

// Began is the time of the payment's first line, to the second if the logs have that.
func (c Case) Began() string {
	return c.At.Format("2 January 2006, ") + plain.Clock(c.At, max(c.Grain, time.Second))
}

func draw(c Case) template.HTML {
	return diagram.Draw(c.History, diagram.Options{Start: c.History.Inputs.StartedAt, Grain: c.Grain, Inferred: c.Supposed})
}

func mark(f incident.Finding) string {
	if f.Doubt != "" {
		return "SUSPECT"
	}
	return "INCIDENT"
}

// blame says who sent the payment again, and whose fault that is.
func blame(f incident.Finding) string {
	var words string
	switch f.Sender {
	case incident.Nobody:
	case incident.ByUnknown:
		return "Who sent it again is not known."
	default:
		if words = "Sent again by " + string(f.Sender) + ". "; f.Doubt != "" {
			words = "Possibly sent again by " + string(f.Sender) + ". "
		}
	}
	switch {
	case f.Doubt != "":
		return words + "The logs do not prove it."
	case f.RelayBlamed():
		return words + "The relay is at fault."
	}
	return words + "The relay is not blamed."
}

// Outlook says what a run of the scenario should show.
func (c Case) Outlook() string {
	outlook := "A relay that still has the fault fails it with " + string(c.Checks[0]) + ", and a correct one passes."
	if c.Checks[0] == checks.ChannelResend {
		outlook = "A correct relay passes it, with channel-resend as a note. The cure is in the channel: look up before sending again."
	}
	if needs := c.Replay.Scenario.Features(); len(needs) > 0 {
		outlook += fmt.Sprintf(" The target file must claim %v, or it is skipped.", needs)
	}
	return outlook
}

// Summary is the result in one line.
func (d *Dossier) Summary() string {
	found, payments := plain.Count(d.Incidents, "incident"), plain.Count(d.Payments, "payment")
	if d.Incidents == 0 {
		found = "No incident"
	}
	if suspects := len(d.Findings) - d.Incidents; suspects > 0 {
		found += " and " + plain.Count(suspects, "suspect")
	}
	if d.Verdict() == checks.Inconclusive {
		payments += ", but these logs cannot rule one out"
	}
	if d.Unjudged > 0 {
		payments += ". " + plain.Count(d.Unjudged, "payment") + " could not be judged"
	}
	return found + " in " + payments + "."
}

// Unwritten is the number of findings that have no page.
func (d *Dossier) Unwritten() int { return len(d.Findings) - len(d.Cases) }
