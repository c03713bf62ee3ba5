// Package incident finds double transfers and false answers in logs, and writes the scenario that
// makes each happen again. It turns every payment into a history, which the checks then judge.
package incident

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

// DefaultWindow is how soon an equal payment must follow to count as the same one sent again.
const DefaultWindow = 10 * time.Minute

// Options are what the logs cannot tell.
type Options struct {
	// Window defaults to DefaultWindow.
	Window time.Duration
	// Target, if set, says what the relay promises and whether its core deduplicates.
	Target *target.Target
	// KeepIdentifiers shows accounts, keys and memos as they were logged.
	KeepIdentifiers bool
}

// Sender is who sent a payment again.
type Sender string

// The senders. Nobody is for a false answer that nobody acted on.
const (
	Nobody     Sender = ""
	ByChannel  Sender = "the channel"
	ByRelay    Sender = "the relay"
	ByRecovery Sender = "the relay's recovery after a restart"
	ByUnknown  Sender = "not known"
)

// Finding is one payment that broke a check, or may have.
type Finding struct {
	// Checks has the gravest first.
	Checks []checks.Name
	Sender Sender
	// Doubt says why the logs do not prove it. It is empty for an incident.
	Doubt string
	// At and Place are those of the payment's first line.
	At    time.Time
	Place string

	payment *thread
}

// RelayBlamed reports whether the finding is held against the relay.
func (f Finding) RelayBlamed() bool {
	return f.Doubt == "" && f.Sender != ByUnknown && f.Checks[0] != checks.ChannelResend
}

// Result is all that an import found.
type Result struct {
	Logs     *logs.Set
	Payments int
	// Unjudged counts the payments of which the logs show too little to say anything.
	Unjudged int
	// Findings has the incidents in order of time, then the suspects.
	Findings  []Finding
	Incidents int
	// Gaps say where the logs are too thin to rule an incident out. Notes say what was assumed.
	Gaps, Notes []string

	options Options
	survey  survey
	aliases aliases
}

// Verdict is Fail with an incident, and Pass only if the logs would have shown one.
func (r *Result) Verdict() checks.Verdict {
	switch {
	case r.Incidents > 0:
		return checks.Fail
	case len(r.Findings)+len(r.Gaps) > 0:
		return checks.Inconclusive
	}
	return checks.Pass
}

// Find judges every payment in the logs. It corrects the records' times where clocks differ.
func Find(set *logs.Set, options Options) *Result {
	options.Window = cmp.Or(options.Window, DefaultWindow)
	r := &Result{Logs: set, Notes: slices.Clone(set.Notes), options: options, aliases: newAliases(set, options.KeepIdentifiers)}
	keys := groupByKey(set)
	if shifts := estimateClocks(keys); len(shifts) > 0 {
		r.Notes = append(r.Notes, applyClocks(set, shifts)...)
		keys = groupByKey(set)
	}
	r.survey = surveyOf(set)
	threads := r.survey.threadsOf(keys)
	threads = adoptReferences(threads, options.Window)
	payments := r.survey.link(threads, options.Window)
	r.Payments = len(payments)
	for _, p := range payments {
		r.survey.inspect(p)
	}
	for _, p := range payments {
		if !p.eventful() {
			continue
		}
		if c := r.examine(p); len(c.violations) > 0 {
			r.Findings = append(r.Findings, c.finding(set))
			if c.doubt == "" {
				r.Incidents++
			}
		}
	}
	r.Findings = append(r.Findings, r.lateResends(payments)...)
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(min(len(a.Doubt), 1), min(len(b.Doubt), 1)), a.At.Compare(b.At))
	})
	gaps, notes := r.survey.report(set)
	r.Gaps, r.Notes = gaps, append(r.Notes, notes...)
	r.Unjudged = r.survey.unjudged()
	return r
}

// Name returns a name for the finding's files and scenario, from its time in UTC and its check.
func (f Finding) Name() string {
	return fmt.Sprintf("%s-%s", f.At.Format("2006-01-02-150405"), f.Checks[0])
}

func timeOf(at int64) time.Time { return time.Unix(0, at).UTC() }
