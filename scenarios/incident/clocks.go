package incident

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

// clock is one system's lines in one file.
type clock struct {
	file uint16
	side logs.Side
}

func clockOf(r *logs.Record) clock { return clock{r.File, r.Event.Side()} }

// bounds are, key by key, the least and the most that can be added to a clock's times.
type bounds struct{ least, most []int64 }

// estimateClocks finds the clocks that break cause and effect: nothing arrives before it was sent,
// or is answered "posted" before it arrived. It takes medians, so that an incident cannot set them.
func estimateClocks(keys [][]*logs.Record) map[clock]int64 {
	shifts := map[clock]int64{}
	for _, side := range []logs.Side{logs.Relay, logs.Core} {
		all := map[clock]*bounds{}
		for _, lines := range keys {
			bound(lines, side, shifts, all)
		}
		for c, b := range all {
			least, most := median(b.least), median(b.most)
			switch {
			case least <= 0 && most >= 0:
			case len(b.most) > 0 && least <= most && most-least < int64(time.Second):
				shifts[c] = least + (most-least)/2
			case least > 0:
				shifts[c] = least
			default:
				shifts[c] = most
			}
		}
	}
	return shifts
}

// bound adds what one key says of the clock of a side.
func bound(lines []*logs.Record, side logs.Side, shifts map[clock]int64, all map[clock]*bounds) {
	sent, answered := int64(never), int64(never)
	var first *logs.Record
	for _, r := range lines {
		switch at := r.At + shifts[clockOf(r)]; {
		case r.Event.Side() == side && !r.Lookup:
			first = cmp.Or(first, r)
		case r.Event.Side() >= side:
		case r.Outcome() == history.OutcomePosted:
			answered = min(answered, at+int64(r.Grain()))
		case r.Event <= logs.RelayCalled && !r.Lookup:
			sent = min(sent, at)
		}
	}
	if first == nil || sent == never {
		return
	}
	b := all[clockOf(first)]
	if b == nil {
		b = &bounds{}
		all[clockOf(first)] = b
	}
	// Where a later line fits the request as it stands, the first belongs to one that is not logged.
	if i := slices.IndexFunc(lines, func(r *logs.Record) bool {
		return r.Event == first.Event && !r.Lookup && r.At+int64(r.Grain()) >= sent && r.At <= min(answered, sent+int64(slack))
	}); i >= 0 {
		first = lines[i]
	}
	b.least = append(b.least, sent-first.At-int64(first.Grain()))
	if answered != never {
		b.most = append(b.most, answered-first.At)
	}
}

func median(values []int64) int64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// applyClocks moves the records, and says so for each clock that is out by enough to notice.
func applyClocks(set *logs.Set, shifts map[clock]int64) (notes []string) {
	const noticeable = 10 * time.Millisecond
	for i := range set.Records {
		set.Records[i].At += shifts[clockOf(&set.Records[i])]
	}
	set.Sort()
	for _, c := range slices.SortedFunc(maps.Keys(shifts), func(a, b clock) int { return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.side, b.side)) }) {
		shift, way := time.Duration(shifts[c]), "behind"
		if shift < 0 {
			way = "ahead of"
		}
		if shift.Abs() >= noticeable {
			span, cause := skewWords(shift.Abs())
			notes = append(notes, fmt.Sprintf("The clock of %s in %s seems to be about %s %s its caller's, so its times were moved.%s A map's `zone` or `offset` sets it exactly.",
				c.side, set.Files[c.file].Name, span, way, cause))
		}
	}
	return notes
}
