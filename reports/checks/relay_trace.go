package checks

import (
	"slices"

	"github.com/indoubt/indoubt/reports/history"
)

// tracer builds a trace in one pass.
type tracer struct {
	*trace
	byName     map[string]*intent
	byDetails  map[history.Transfer][]*intent
	unindexed  []*intent          // not yet in byDetails, which a relay that passes keys on never needs
	references map[string]*intent // keys that the relay made up
	waiting    map[int]waiting
	received   map[int]*call // lookups and voids too

	faults, cuts, throttles int // how many have fired, to tell whether a request met one
	lasting                 bool
	channelShut, down       bool
	outage                  *outage
	opened                  int
	last                    *history.Event
}

// waiting is a request, and the state of the world when it was sent.
type waiting struct {
	*request
	faults, cuts, throttles int
	outage                  *outage
}

func traceRelay(h history.History) *trace {
	sends := count(h.Events, func(e history.Event) bool {
		_, sent := e.Fact.(history.Sent)
		return sent
	})
	t := tracer{
		trace: &trace{
			in: h.Inputs, intents: make([]*intent, 0, sends), requests: make([]*request, 0, sends), calls: make([]*call, 0, sends),
			keys: make(map[string]*key, sends), postings: make(map[string]*call, sends), untraced: map[string]bool{},
		},
		byName: make(map[string]*intent, sends), byDetails: map[history.Transfer][]*intent{}, references: map[string]*intent{},
		waiting: map[int]waiting{}, received: make(map[int]*call, sends),
	}
	for i, event := range h.Events {
		now := moment{i, event.At}
		switch fact := event.Fact.(type) {
		case history.Sent:
			t.send(fact, now)
		case history.Answered:
			t.end(fact.Request, now, &fact, nil)
		case history.GaveUp:
			t.end(fact.Request, moment{never, now.at}, nil, &fact)
		case history.Received:
			t.receive(fact, now)
		case history.Posted:
			t.post(fact, now)
		case history.Replied:
			t.reply(fact)
		default:
			t.world(&h.Events[i])
		}
	}
	return t.trace
}

func (t *tracer) world(event *history.Event) {
	switch fact := event.Fact.(type) {
	case history.Opened:
		if fact.Link == history.LinkCore {
			t.opened++
			if t.outage != nil {
				t.outage.opened++ // made just before the port shut, and recorded just after
			}
		}
	case history.Fired:
		t.last = event
		t.fire(fact)
	case history.Healed:
		if fact.Link == history.LinkCore {
			t.outage = nil
		} else {
			t.channelShut = false
		}
	case history.Killed:
		t.faults++
		t.cuts++
		t.down, t.lasting = true, true
	case history.Started:
		t.down = false
		if fact.Restart {
			t.last = event
		}
	case history.Skipped:
		t.cuts++ // the world is torn down under the requests that are still open
	case history.Aborted:
		t.aborted = true
	}
}

func (t *tracer) fire(fault history.Fired) {
	t.faults++
	switch fault.Action {
	case history.ActionReset, history.ActionClose, history.ActionCut, history.ActionStatus, history.ActionJunk:
	default:
		t.lasting = true // it may leave a dead or busy connection in the relay's pool
	}
	switch {
	case fault.Link == history.LinkCore:
		if fault.Action.ShutsPort() {
			t.outage = &outage{action: fault.Action, opened: t.opened}
			t.outages = append(t.outages, t.outage)
		}
	case fault.Action == history.ActionSlice || fault.Action == history.ActionBandwidth:
		t.throttles++
	default:
		t.cuts++
		t.channelShut = t.channelShut || fault.Action.ShutsPort()
	}
}

func (t *tracer) send(sent history.Sent, now moment) {
	in := t.byName[sent.Intent]
	if in == nil {
		in = &intent{name: sent.Intent}
		t.byName[sent.Intent] = in
		t.intents = append(t.intents, in)
	}
	k, used := t.keys[sent.Key]
	if !used {
		k = &key{}
		t.keys[sent.Key] = k
	}
	r := &request{Sent: sent, intent: in, key: k, sent: now, ended: moment{index: never}, cutOff: t.down || t.channelShut}
	t.requests = append(t.requests, r)
	in.requests = append(in.requests, r)
	t.waiting[sent.Request] = waiting{r, t.faults, t.cuts, t.throttles, t.outage}
	if sent.Op != history.OpTransfer {
		k.lookups++
		return
	}
	if len(in.attempts) == 0 {
		in.transfer = sent.Transfer
		t.unindexed = append(t.unindexed, in)
	}
	if r.resend = slices.Contains(k.intents, in); !r.resend {
		k.intents = append(k.intents, in)
	}
	k.attempts++
	in.attempts = append(in.attempts, r)
	in.open++
}

func (t *tracer) end(number int, now moment, answer *history.Answered, gaveUp *history.GaveUp) {
	w, ok := t.waiting[number]
	if !ok {
		return
	}
	delete(t.waiting, number)
	w.ended, w.answer, w.gaveUp = now, answer, gaveUp
	w.cutOff = w.cutOff || w.cuts != t.cuts
	w.throttled = w.throttles != t.throttles
	w.calm = w.faults == t.faults && !t.lasting
	w.alone = w.key.attempts+w.key.lookups == 1
	if w.outage != nil && w.outage == t.outage {
		w.outage.requests = append(w.outage.requests, w.request)
	}
	if w.Op == history.OpTransfer {
		w.intent.open--
	}
}

func (t *tracer) receive(received history.Received, now moment) {
	c := &call{Received: received, received: now, after: t.last}
	t.received[received.Call] = c
	if received.Op != history.OpTransfer {
		return
	}
	t.calls = append(t.calls, c)
	if c.intent = t.intentOf(received); c.intent != nil {
		c.exact = c.intent.transfer == received.Transfer
		c.intent.calls = append(c.intent.calls, c)
	}
}

// intentOf finds a call's intent by key and details, then by details, then by key.
func (t *tracer) intentOf(received history.Received) *intent {
	var byKey *intent
	if k := t.keys[received.Key]; k != nil {
		for _, byKey = range k.intents {
			if byKey.transfer == received.Transfer {
				return byKey
			}
		}
	}
	for _, in := range t.unindexed {
		t.byDetails[in.transfer] = append(t.byDetails[in.transfer], in)
	}
	t.unindexed = t.unindexed[:0]
	equal := t.byDetails[received.Transfer]
	if len(equal) == 0 {
		return byKey
	}
	// The relay has put a reference of its own in the key's place. Among intents with equal details,
	// give the call to one that is owed a call, so that a surplus shows only where there is one.
	const recent = 256 // keeps the search linear
	equal = equal[max(len(equal)-recent, 0):]
	owed := func(in *intent) bool {
		return len(in.calls) < count(in.attempts, func(r *request) bool { return r.outcome() != history.OutcomeNotSent })
	}
	for _, suits := range []func(*intent) bool{
		func(in *intent) bool { return in.open > 0 && owed(in) },
		func(in *intent) bool { return t.references[received.Key] == in },
		owed,
	} {
		if i := slices.IndexFunc(equal, suits); i >= 0 {
			t.references[received.Key] = equal[i]
			return equal[i]
		}
	}
	return equal[len(equal)-1]
}

func (t *tracer) post(posted history.Posted, now moment) {
	c := t.received[posted.Call]
	if c == nil || c.posted != nil || c.Op != history.OpTransfer {
		// No call accounts for this posting, and it must not go unjudged for that.
		t.receive(history.Received{Call: posted.Call, Op: history.OpTransfer, Key: posted.Key, Transfer: posted.Transfer}, now)
		c = t.received[posted.Call]
	}
	c.posted, c.postedAt = &receipt{posted.TransactionID, posted.Balance}, now
	t.postings[posted.TransactionID] = c
	if c.exact {
		c.intent.postings = append(c.intent.postings, c)
	}
}

func (t *tracer) reply(replied history.Replied) {
	c := t.received[replied.Call]
	if c == nil {
		return
	}
	c.reply = &replied
	if replied.Code == codeOK {
		return
	}
	k := t.keys[c.Key]
	if k == nil {
		t.untraced[replied.Code] = true
		return
	}
	if k.codes == nil {
		k.codes = map[string]bool{}
	}
	k.codes[replied.Code] = true
}
