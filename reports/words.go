package reports

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/plain"
)

// This file has the wording that the page, the summary and JUnit share.

// maxMessage bounds a message outside report.json, in characters.
const maxMessage = 600

func verdictWord(v checks.Verdict) string { return strings.ToUpper(string(v)) }

// Heading gives the verdict in capitals, with whatever narrows it.
func (r Report) Heading() string {
	heading := verdictWord(r.Verdict)
	if limits := r.qualifiers(); len(limits) > 0 {
		heading += " (" + strings.Join(limits, ", ") + ")"
	}
	return heading
}

// qualifiers are what keeps a pass from being whole and clean. Any of them makes it WARNED.
func (r Report) qualifiers() []string {
	var limits []string
	if r.Run.Shard.Count > 1 {
		limits = append(limits, fmt.Sprintf("part %d of %d", r.Run.Shard.Index, r.Run.Shard.Count))
	}
	if left := len(r.Run.Unselected); left > 0 {
		chosen := len(slices.Compact(slices.Sorted(slices.Values(r.Run.Planned))))
		limits = append(limits, plain.Number(chosen)+" of "+plain.Count(chosen+left, "scenario"))
	}
	if len(r.Run.Files) > 0 {
		limits = append(limits, "scenario files only")
	}
	if r.Run.Search != nil {
		limits = append(limits, "partial search")
	}
	if r.Run.Incomplete != "" {
		limits = append(limits, "incomplete")
	}
	if r.Run.Simulated {
		limits = append(limits, "simulated")
	}
	if r.Counts.Waived > 0 {
		limits = append(limits, "with waivers")
	}
	return limits
}

// Tally counts what the run judged. A search keeps few of its schedules as scenarios, so it counts
// the schedules.
func (r Report) Tally() string {
	if r.Schedules == nil {
		return r.Counts.String()
	}
	tally := plain.Count(*r.Schedules, "schedule") + ", " + plain.Count(r.Counts.Failed, "finding")
	if r.Counts.Inconclusive+r.Counts.Waived > 0 {
		tally += fmt.Sprintf(", %d inconclusive, %d waived", r.Counts.Inconclusive, r.Counts.Waived)
	}
	return tally
}

// Statement says what the run saw, and how much was left out of it by choice.
func (r Report) Statement() string {
	if left := len(r.Run.Unselected); left > 0 {
		return r.seen() + " The run left out " + plain.Count(left, "scenario") + "."
	}
	return r.seen()
}

func (r Report) seen() string {
	judged := plain.Count(r.Counts.Passed+r.Counts.Failed, "scenario")
	if r.Schedules != nil {
		judged = plain.Count(*r.Schedules, "schedule")
	}
	switch {
	case r.Verdict == checks.Fail && r.Schedules != nil:
		return fmt.Sprintf("A search of %s ended with %s.", judged, plain.Count(r.Counts.Failed, "finding"))
	case r.Verdict == checks.Fail:
		return fmt.Sprintf("A guarantee was broken in %s of the %s judged.", plain.Number(r.Counts.Failed), judged)
	case r.Verdict != checks.Pass:
		return plain.Sentence(plain.Clip(firstLine(r.Reason), maxMessage)) + " This is not a pass."
	case r.Counts.Waived > 0:
		return fmt.Sprintf("In the %s judged, the only violations seen are under a waiver.", judged)
	}
	return fmt.Sprintf("No violation was seen in the %s judged.", judged)
}

const unrecorded = "not recorded"

// Missing reports that the run does not have this particular.
func (p particular) Missing() bool { return p.Value == unrecorded }

// particular is one labelled line of what identifies a run.
type particular struct {
	Label, Value string
	// Link is Value again if it is a web address. Code marks a value to compare digit by digit.
	Link string
	Code bool
}

func particulars(r Report) []particular {
	run, origin := r.Run, r.Run.Origin
	whose := "not a built-in system"
	if run.Target.Builtin {
		whose = "a system built into indoubt"
	}
	commit := origin.Commit
	if origin.Modified {
		commit += ", with uncommitted changes"
	}
	target := run.Target.Name
	if run.Target.Ref != target {
		target += " (" + run.Target.Ref + ")"
	}
	tool := fmt.Sprintf("indoubt %s, version %s", run.Command, run.Version)
	if run.Merged > 0 {
		tool += ", merged from " + plain.Count(run.Merged, "shard")
	}
	var signer string
	if r.Signer != nil {
		signer = r.Signer.Fingerprint
	}
	all := []particular{
		{Label: "Target", Value: target + ", " + whose},
		{Label: "Digest", Value: run.Target.Digest, Code: true},
		{Label: "Digest of", Value: plain.List(run.Target.Digested, 8)},
		{Label: "Commit", Value: commit, Code: true},
		{Label: "Change", Value: origin.Change, Link: link(origin.Change)},
		{Label: "Operator", Value: origin.Operator},
		{Label: "CI run", Value: origin.CIURL, Link: link(origin.CIURL)},
		{Label: "Started", Value: utc(run.StartedAt)},
		{Label: "Ended", Value: utc(run.EndedAt) + ", after " + plain.Duration(run.EndedAt.Sub(run.StartedAt))},
		{Label: "Seed", Value: fmt.Sprint(run.Seed), Code: true},
		{Label: "Tool", Value: tool},
		{Label: "Signing key", Value: cmp.Or(signer, "not signed"), Code: signer != ""},
	}
	for i, p := range all {
		all[i].Value, all[i].Code = cmp.Or(plain.Clip(plain.Line(p.Value), maxMessage), unrecorded), p.Code && p.Value != ""
	}
	return all
}

func utc(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }

// link returns text that is a web address, and nothing for any other.
func link(text string) string {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http") || plain.Line(text) != text {
		return ""
	}
	return text
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// Print writes the verdict and what it is a verdict on, for a terminal.
func (r Report) Print(w io.Writer) {
	fmt.Fprintf(w, "The run's verdict is %s. %s\n  %s\n", r.Heading(), r.Statement(), r.Tally())
	for _, p := range particulars(r) {
		if !p.Missing() {
			fmt.Fprintf(w, "  %-12s %s\n", p.Label, p.Value)
		}
	}
	for _, waiver := range r.Waivers {
		fmt.Fprintf(w, "  %-12s %s\n", "Waiver", waiver)
	}
	for _, gap := range r.NotTested {
		fmt.Fprintf(w, "  %-12s %s\n", "Not tested", gap)
	}
}
