package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// intentsTold is how many intents get a sentence of their own in a scenario's story.
const intentsTold = 5

func reconcileRelay(rec Record, scenarios []Scenario) reconciliation {
	const intents, attempts, calls, postings, never, once, byChannel, byRelay = 0, 1, 2, 3, 4, 5, 6, 7
	outcomes := []history.Outcome{history.OutcomePosted, history.OutcomeFailed, history.OutcomeNotSent, history.OutcomeUnknown, history.OutcomeSilence, ""}
	labels := []string{"Posted", "Failed", "Not sent", "Unknown", "No answer", "Unreadable"}
	t := reconciliation{
		Head: []string{"Last answer", "Intents", "Attempts", "Calls", "Postings", "Never posted", "Posted once", "Duplicated by the channel", "Duplicated by the relay"},
		About: "An intent is one press of the button, and an attempt is each time that the channel sent it. " +
			"Calls and postings are core banking's own counts, the harness's probes included. A marked figure includes a violation. " +
			"A channel that sends again under a new key causes a duplicate on any relay; some scenarios do that on purpose, and it fails no relay.",
	}
	for _, label := range labels {
		t.row(label)
	}
	for _, s := range scenarios {
		found := checks.Reconcile(rec.deciding(s))
		resent, duplicated := intentsWith(s, checks.ChannelResend), intentsWith(s, checks.DuplicateTransfer)
		misreported := intentsWith(s, checks.FalseSuccess, checks.FalseFailure, checks.FalseNotSent)
		for _, intent := range found.Intents {
			// An outcome that is none of these counts as the last.
			at := slices.Index(outcomes, intent.Requests[len(intent.Requests)-1].Outcome)
			row := t.Rows[(at+len(labels))%len(labels)].Cells
			row[intents].N++
			row[attempts].N += intent.Attempts
			row[calls].N += len(intent.Calls)
			row[postings].N += len(intent.Postings)
			switch name := plain.Line(intent.Name); {
			case len(intent.Postings) == 0:
				row[never].tally(1, misreported[name])
			case len(intent.Postings) == 1:
				row[once].tally(1, misreported[name])
			case resent[name] && !duplicated[name]:
				row[byChannel].N++
			default:
				row[byRelay].tally(1, true)
			}
		}
		t.row("Never requested")[postings].tally(len(found.Unrequested), len(found.Unrequested) > 0)
	}
	t.total()
	return t
}

// intentsWith names the intents of which any of some checks had something to say, waived or not.
func intentsWith(s Scenario, names ...checks.Name) map[string]bool {
	intents := map[string]bool{}
	for _, v := range s.findings() {
		if slices.Contains(names, v.Check) {
			intents[v.Subject] = true
		}
	}
	return intents
}

// relayStory tells what became of each intent, first of those that a violation names.
func relayStory(h history.History, named map[string]bool) []string {
	all := slices.DeleteFunc(checks.Reconcile(h).Intents, func(in checks.Intent) bool { return in.Probe && !named[in.Name] })
	told, more := firstOf(all, intentsTold, func(in checks.Intent) bool { return named[in.Name] })
	var sentences []string
	calls, postings := 0, 0
	for _, intent := range told {
		sentences = append(sentences, intentStory(intent))
		calls, postings = calls-len(intent.Calls), postings-len(intent.Postings)
	}
	if more > 0 {
		for _, intent := range all {
			calls, postings = calls+len(intent.Calls), postings+len(intent.Postings)
		}
		sentences = append(sentences, fmt.Sprintf("%s made %s and %s.",
			plain.Count(more, "more intent"), plain.Count(calls, "call"), plain.Count(postings, "posting")))
	}
	return sentences
}

func intentStory(intent checks.Intent) string {
	const answersTold = 4
	var steps []string
	for i, request := range intent.Requests[:min(len(intent.Requests), answersTold)] {
		verb := "sent again"
		switch {
		case request.Op == history.OpLookup:
			verb = "looked up"
		case i == 0:
			verb = "sent"
		}
		answer := fmt.Sprintf("answered %s (%s)", request.Code, request.Outcome.Words())
		switch request.Outcome {
		case history.OutcomeSilence:
			answer = "not answered"
		case "":
			answer = "answered unreadably"
		}
		steps = append(steps, verb+" and "+answer)
	}
	if more := len(intent.Requests) - answersTold; more > 0 {
		steps = append(steps, "followed by "+plain.Count(more, "more request"))
	}
	subject := "“" + plain.Clip(intent.Name, maxTitle) + "”"
	if intent.Attempts > 0 {
		subject += " (" + checks.Money(intent.Transfer) + ")"
	}
	calls, postings := plain.Count(len(intent.Calls), "call"), plain.Count(len(intent.Postings), "posting")
	return fmt.Sprintf("%s was %s. Core banking received %s and made %s.", subject, strings.Join(steps, ", then "), calls, postings)
}
