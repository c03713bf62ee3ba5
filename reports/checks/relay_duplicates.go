package checks

import (
	"fmt"
	"slices"

	"github.com/indoubt/indoubt/reports/history"
)

func (f *findings) duplicateTransfer(t *trace, in *intent) {
	if len(in.postings) < 2 {
		return
	}
	risked := t.risked(in)
	total := 0
	for _, n := range risked {
		total += n
	}
	under := map[string]int{}
	surplus := slices.IndexFunc(in.postings, func(c *call) bool {
		under[c.Key]++
		return t.keys[c.Key] != nil && under[c.Key] > max(risked[c.Key], 1)
	})
	if surplus < 0 && len(in.postings) > total {
		surplus = max(total, 1)
	}
	posted := fmt.Sprintf("%s was posted %s.", in, times(len(in.postings)))
	if surplus >= 0 {
		f.violate(DuplicateTransfer, in.name, posted+" "+howRepeated(in, in.postings[surplus]))
		return
	}
	first, second := in.attempts[0], in.attempts[1]
	how := "under a new key"
	if first.Key == second.Key {
		how = "under the same key, to a relay that does not claim that this is safe,"
	}
	f.notes = append(f.notes, Violation{Check: ChannelResend, Subject: in.name, Message: fmt.Sprintf(
		"%s The channel sent it again %s %s. That makes a duplicate on any relay.", posted, how, afterAnswer(first, second))})
}

// risked counts, by key, the postings that the channel knowingly risked: one for each attempt that
// it was never told had moved no money. A relay that claims resend makes that one for each key.
func (t *trace) risked(in *intent) map[string]int {
	risked := map[string]int{}
	for _, r := range in.requests {
		switch {
		case r.denied() && t.speaksForKey(r):
			risked[r.Key] = 0
		case r.denied() || r.Op != history.OpTransfer:
		case t.in.Claims(history.FeatureResend):
			risked[r.Key] = 1
		default:
			risked[r.Key]++
		}
	}
	return risked
}

// howRepeated tells how the call that repeated an intent came about.
func howRepeated(in *intent, second *call) string {
	var earlier, latest *request
	for _, r := range in.requests {
		if r.sent.index < second.received.index && (r.Op == history.OpTransfer || r.denied()) {
			earlier, latest = latest, r
		}
	}
	// Under a key of the channel's, only the attempts with that key can account for the call.
	ownReference := !slices.ContainsFunc(in.attempts, func(r *request) bool { return r.Key == second.Key })
	sent := count(in.attempts, func(r *request) bool {
		return r.sent.index < second.received.index && (ownReference || r.Key == second.Key)
	})
	called := count(in.calls, func(c *call) bool {
		return c.received.index <= second.received.index && (ownReference || c.Key == second.Key)
	})
	switch {
	case earlier == nil || called > sent:
		again := "The relay called core banking again" + sinceFault(second, in.calls[0])
		switch {
		case latest == nil || latest.answer == nil:
			return again + ", and never answered."
		case latest.ended.index < second.received.index:
			return again + ", when it had already answered " + latest.code() + "."
		}
		return again + ", and then answered " + latest.code() + "."
	case earlier.denied():
		return fmt.Sprintf("The relay answered %s, which says that no money moved, so the channel sent it again.", earlier.code())
	}
	what := "it"
	if earlier.Key == latest.Key {
		what = "the same key"
	}
	return fmt.Sprintf("The channel sent %s again %s, and the relay called core banking again.", what, afterAnswer(earlier, latest))
}

func (f *findings) duplicateCall(t *trace, in *intent) {
	if t.in.Relay.Dedupes || unexcusedCalls(in) <= len(in.attempts) {
		return
	}
	f.violate(DuplicateCall, in.name, fmt.Sprintf("%s reached core banking %s, and the channel sent it %s. %s",
		in, times(len(in.calls)), times(len(in.attempts)), howRepeated(in, in.calls[min(len(in.attempts), len(in.calls)-1)])))
}

// unexcusedCalls leaves out each call that the core declared unprocessed and that was then retried.
// The last call excuses nothing: it was made before its reply was known.
func unexcusedCalls(in *intent) int {
	if len(in.calls) == 0 {
		return 0
	}
	return 1 + count(in.calls[:len(in.calls)-1], func(c *call) bool { return c.reply == nil || !c.reply.Unprocessed })
}
