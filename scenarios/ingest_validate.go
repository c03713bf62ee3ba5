package scenarios

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios/taps"
)

// Limits on a pipeline's scenario.
const (
	MaxUpdates   = 1000
	MaxPurchases = 100_000
	MaxWebhooks  = 100
	MaxWorkers   = 8
)

// The names that the harness makes up have an underscore, so these cannot meet them.
var plainName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,39}$`)

func nameProblem(path, name string) *problem {
	if !plainName.MatchString(name) {
		return problemf(path, "a name has 1 to 40 lower-case letters, digits and hyphens, unlike %q", name)
	}
	return nil
}

func (k ingestKind) validate(s Scenario) *problem {
	script, updates, unaimed := newScript(), 0, -1
	for i, step := range s.Steps {
		if p := k.stepProblem(script, step); p != nil {
			return p.under(fmt.Sprintf(".steps[%d]", i))
		}
		if step.Update != nil || step.Sweep != nil {
			updates, unaimed = updates+1, -1
		} else if step.Fault != nil && step.Fault.At != chaos.AtNow {
			unaimed = i
		}
	}
	switch {
	case updates == 0 || updates > MaxUpdates:
		return problemf(".steps", "a pipeline's scenario needs from 1 to %d updates", MaxUpdates)
	case unaimed >= 0:
		return problemf(fmt.Sprintf(".steps[%d]", unaimed), "a fault is aimed at the next update, and none follows this one")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Expect)) {
		e, path := s.Expect[name], ".expect."+name
		counts := slices.Concat(e.Rows, e.Events)
		switch {
		case script.named[name] == nil:
			return problemf(path, "no update adds a transaction named %q", name)
		case len(counts) == 0 || slices.Min(counts) < 0 || len(e.Outcome)+len(e.Code)+len(e.Calls)+len(e.Postings)+len(e.Before) > 0:
			return problemf(path, "a pipeline's expectation has rows, events or both, as counts from 0")
		}
	}
	return nil
}

func (k ingestKind) stepProblem(script *script, step Step) *problem {
	switch {
	case step.Update != nil:
		if p := step.Update.problem(); p != nil {
			return p.under(".update")
		}
		_, p := script.compile(*step.Update)
		return p.under(".update")
	case step.Fault != nil:
		return ingestFaultProblem(*step.Fault).under(".fault")
	case step.Sweep != nil:
		f := *step.Sweep
		if f.Nth != 0 || f.Times != 0 || f.Optional || f.At == chaos.AtNow {
			return problemf(".sweep", "a sweep takes link, at and do, and counts the passings of its point itself")
		}
		return cmp.Or(f.problem(k.links()), ingestFaultProblem(f),
			oneOf(".do", "action for a sweep", f.Do, history.ActionReset, history.ActionClose, history.ActionKill)).under(".sweep")
	case step.Workers < 0 || step.Workers > MaxWorkers:
		return problemf(".workers", "there are from 1 to %d workers", MaxWorkers)
	case step.Await != nil && !step.Await.Fired:
		return problemf(".await", "a pipeline's scenario awaits only \"fired\"; `settle: true` waits for the ledger")
	}
	return nil
}

func (u Update) problem() *problem {
	switch {
	case len(u.Add)+len(u.Modify)+len(u.Remove)+len(u.Resend) == 0 && u.Purchases == 0:
		return problemf("", "an update needs add, modify, remove, resend or purchases")
	case u.Purchases < 0 || u.Purchases > MaxPurchases:
		return problemf(".purchases", "an update has at most %d purchases", MaxPurchases)
	case u.Overtake && u.Background:
		return problemf(".overtake", "overtake waits, so it does not go with background")
	case u.Unhealed && (u.Background || u.Overtake):
		return problemf(".unhealed", "unhealed waits for the ledger, so it goes with neither background nor overtake")
	case u.PageSize < 0:
		return problemf(".page_size", "a page has at least 1 change")
	case u.webhooks() < 0 || u.webhooks() > MaxWebhooks:
		return problemf(".webhooks", "an update has from 0 to %d webhooks", MaxWebhooks)
	}
	for i, purchase := range u.Add {
		if p := nameProblem(fmt.Sprintf(".add[%d]", i), purchase.As); p != nil {
			return p
		}
	}
	return nameProblem(".item", u.item())
}

// The provider's points. A page is about to be written; a next page is any but its update's first.
const (
	AtPage     = "page"
	AtNextPage = "next-page"
)

// IngestPoints returns the protocol points that lie on one of a pipeline's links.
func IngestPoints(link history.Link) []string {
	switch link {
	case history.LinkProvider:
		return []string{AtPage, AtNextPage}
	case history.LinkPostgres:
		return []string{taps.AtCommit, chaos.AtCommitted}
	case history.LinkKafka:
		return []string{taps.AtPublish, taps.AtPublished, taps.AtFetched, taps.AtOffsetCommit}
	}
	return []string{chaos.AtRequest, chaos.AtReply}
}

// pointLink returns the link that a pipeline's fault waits on, which need not be the one that it breaks.
func (f Fault) pointLink() history.Link {
	for _, link := range []history.Link{history.LinkProvider, history.LinkPostgres, history.LinkKafka} {
		if slices.Contains(IngestPoints(link), f.At) {
			return link
		}
	}
	return f.Link
}

func ingestFaultProblem(f Fault) *problem {
	points := slices.Concat(IngestPoints(f.Link), IngestPoints(history.LinkProvider), IngestPoints(history.LinkPostgres), IngestPoints(history.LinkKafka), []string{chaos.AtNow})
	slices.Sort(points)
	if p := cmp.Or(
		oneOf(".at", "point for the "+string(f.Link)+" link", f.At, slices.Compact(points)...),
		oneOf(".do", "action", f.Do, append(linkActions(), history.ActionStatus)...),
	); p != nil {
		return p
	}
	wholeLink := f.Do.ShutsPort() || f.Do == history.ActionKill || f.Do == history.ActionReset || f.Do == history.ActionClose
	switch {
	case f.Of != "":
		return problemf(".of", "a pipeline's fault takes no `of`: it is aimed at the next update")
	case f.Body != "" || f.RetryAfter != "":
		return problemf(".do", "the provider's errors take only status and result")
	case f.Do == history.ActionStatus && (f.Link != history.LinkProvider || f.pointLink() != f.Link || f.At == chaos.AtNow):
		return problemf(".at", "the provider performs `do: status`, so it needs `link: provider` and `at: page` or `at: next-page`")
	case f.Do == history.ActionStatus && providerFailure(f) == nil:
		return problemf(".status", "the provider's errors are status 429, status 500, and status 400 with the result %s or %s",
			providerFailures()[0].Code, providerFailures()[1].Code)
	case !wholeLink && (f.At == chaos.AtNow || f.pointLink() != f.Link):
		return problemf(".at", "`do: %s` acts on a message, so it needs a point on the %s link: one of %q", f.Do, f.Link, IngestPoints(f.Link))
	}
	return nil
}
