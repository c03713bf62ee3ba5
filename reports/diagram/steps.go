package diagram

import (
	"fmt"
	"time"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// lane is one party to a history. A step with no lane concerns them all.
type lane string

const (
	channel  lane = "Channel"
	relay    lane = "Relay"
	core     lane = "Core banking"
	provider lane = "Provider"
	pipeline lane = "Pipeline"
	postgres lane = "PostgreSQL"
	kafka    lane = "Kafka"
	redis    lane = "Redis"
)

// tone is how a step stands out, and its class in the style sheet.
type tone string

const (
	reply tone = "reply"
	money tone = "money"
	fault tone = "fault"
	alarm tone = "alarm"
)

// step is one row of a diagram. The zero step is an event that is not drawn.
type step struct {
	from, to lane
	label    string
	tone     tone
	// named marks a step about something that a violation names.
	named    bool
	inferred bool
	at       time.Duration
	// times counts equal steps in a row, which share one row.
	times int
}

// steps describes every event that is worth a row.
func steps(h history.History, opts Options) []step {
	named := map[string]bool{}
	for _, subject := range opts.Subjects {
		named[subject] = true
	}
	var describe func(index int, fact history.Fact) step
	w := world{target: relay}
	if h.Inputs.Kind == history.KindIngest {
		w.target, describe = pipeline, newIngestSteps(named).describe
	} else {
		describe = newRelaySteps(h, named).describe
	}
	var all []step
	for i, event := range h.Events {
		s := describe(i, event.Fact)
		if s.label == "" {
			s = w.describe(event.Fact)
		}
		s.at, s.times, s.inferred = event.At, 1, opts.Inferred[i]
		switch last := len(all) - 1; {
		case s.label == "":
		case last >= 0 && s.repeats(all[last]):
			all[last].times++
		default:
			all = append(all, s)
		}
	}
	return all
}

// repeats reports a step that adds only to a count. Calls and postings always get their own row.
func (s step) repeats(before step) bool {
	return (s.tone == fault || s.tone == reply) && s.label == before.label && s.from == before.from && s.to == before.to && s.inferred == before.inferred
}

// world describes the facts that both kinds of system share.
type world struct {
	target lane
	broken bool
}

func (w *world) describe(fact history.Fact) step {
	switch f := fact.(type) {
	case history.Fired:
		from, to := w.ends(f.Link)
		if f.Action == history.ActionKill {
			return step{} // Killed follows
		}
		w.broken = true
		return step{from: from, to: to, tone: fault, label: fmt.Sprintf("Fault (%s): %s", f.Action, f.Evidence)}
	case history.Healed:
		if w.broken {
			w.broken = false
			return step{label: "Faults healed"}
		}
	case history.Killed:
		return step{from: w.target, to: w.target, tone: fault, label: "Killed" + worker(f.Worker)}
	case history.Started:
		if f.Restart {
			return step{from: w.target, to: w.target, label: "Restarted" + worker(f.Worker)}
		}
	case history.Watched:
		return step{label: "No further call in " + plain.Duration(f.Quiet) + " of watching"}
	case history.Aborted:
		return step{tone: alarm, label: "Stopped: " + f.Reason}
	}
	return step{}
}

func (w *world) ends(link history.Link) (from, to lane) {
	far := map[history.Link]lane{
		history.LinkChannel: channel, history.LinkCore: core, history.LinkProvider: provider, history.LinkWebhook: provider,
		history.LinkPostgres: postgres, history.LinkKafka: kafka, history.LinkRedis: redis,
	}
	return w.target, far[link]
}

func worker(number int) string {
	if number == 0 {
		return ""
	}
	return fmt.Sprintf(" (worker %d)", number)
}

// choose returns the places of at most limit steps, in order. Each kind of step that matters has a
// share of its own, so that a flood of one kind cannot crowd out another.
func choose(all []step, limit int) []int {
	picked, left := make([]bool, len(all)), limit
	pick := func(share int, wanted func(i int) bool) {
		for i := 0; i < len(all) && share > 0 && left > 0; i++ {
			if !picked[i] && wanted(i) {
				picked[i], share, left = true, share-1, left-1
			}
		}
	}
	pick(max(1, limit/6), func(i int) bool { return all[i].tone == alarm })
	pick(max(1, limit/6), func(i int) bool { return all[i].tone == fault })
	pick(limit/2, func(i int) bool { return all[i].named })
	pick(2, func(i int) bool { return i >= len(all)-2 })
	anchors := places(picked)
	for distance := 1; distance <= limit && left > 0; distance++ {
		for _, anchor := range anchors {
			for _, i := range []int{anchor - distance, anchor + distance} {
				// The last steps are anchors only to be shown. What leads up to them matters least.
				if anchor < len(all)-2 && i >= 0 && i < len(all) && !picked[i] && left > 0 {
					picked[i], left = true, left-1
				}
			}
		}
	}
	pick(left, func(int) bool { return true })
	return places(picked)
}

func places(picked []bool) []int {
	var at []int
	for i, is := range picked {
		if is {
			at = append(at, i)
		}
	}
	return at
}
