package incident

import (
	"slices"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

// describes reports a line whose details are the payment's. An answer may echo them otherwise.
func describes(r *logs.Record) bool {
	return !r.Lookup && r.Event <= logs.CorePosted && r.Details != logs.Details{}
}

// reused reports a key that one kind of line has with different details. Between systems, details
// may differ by no more than spelling.
func reused(lines []*logs.Record) bool {
	var byEvent [logs.CorePosted + 1]logs.Details
	return slices.ContainsFunc(lines, func(r *logs.Record) bool {
		if !describes(r) {
			return false
		}
		byEvent[r.Event] = filled(byEvent[r.Event], r.Details)
		return !agree(byEvent[r.Event], r.Details)
	})
}

// use is one set of details under a reused key.
type use struct {
	lines   []*logs.Record
	details logs.Details
	// open counts, by side, the requests that have not ended.
	open   [logs.Core + 1]int
	posted bool
	// latest is the place, among the key's lines, of its last one with details.
	latest int
}

// splitByDetails parts the lines of a key that was used for different payments.
func splitByDetails(lines []*logs.Record) (parts [][]*logs.Record) {
	if !reused(lines) {
		return [][]*logs.Record{lines}
	}
	uses := []*use{{}}
	for i, r := range lines {
		var best *use
		for _, u := range uses {
			if (!describes(r) || agree(u.details, r.Details)) && (best == nil || u.fit(r) > best.fit(r)) {
				best = u
			}
		}
		if best == nil {
			best = &use{}
			uses = append(uses, best)
		}
		best.add(r, i)
	}
	for _, u := range uses {
		parts = append(parts, u.lines)
	}
	return parts
}

// fit ranks a use for a line. An answer goes to one that awaits it and whose fate it tells, and
// anything else to the latest.
func (u *use) fit(r *logs.Record) int {
	fit := u.latest
	if r.Event >= logs.RelayAnswered && u.open[r.Event.Side()] > 0 {
		if fit += 2 * MaxPaymentLines; u.posted == (r.Outcome() == history.OutcomePosted) {
			fit += MaxPaymentLines
		}
	}
	return fit
}

func (u *use) add(r *logs.Record, place int) {
	u.lines, u.posted = append(u.lines, r), u.posted || r.Event == logs.CorePosted
	if describes(r) {
		u.details, u.latest = filled(u.details, r.Details), place
	}
	switch r.Event {
	case logs.ChannelSent, logs.RelayReceived:
		u.open[r.Event.Side()]++
	case logs.ChannelAnswered, logs.ChannelGaveUp, logs.RelayAnswered:
		u.open[r.Event.Side()]--
	}
}
