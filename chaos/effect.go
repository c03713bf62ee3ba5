package chaos

import (
	"fmt"
	"time"

	"github.com/Shopify/toxiproxy/v2/stream"
	"github.com/Shopify/toxiproxy/v2/toxics"

	"github.com/indoubt/indoubt/reports/history"
)

// effect is a fault at work on one message. Only its flow's goroutine uses it.
type effect struct {
	fault  Fault
	healed chan struct{}
	fired  func(evidence string)

	plan     *plan
	seen     int
	recorded bool
}

// plan is how a fault treats a message.
type plan struct {
	toxic toxics.Toxic
	state *toxics.LimitDataToxicState
	// after is the number of bytes that pass untouched. A shorter message never meets the fault.
	after    int
	final    bool // the connection ends once the fault is met
	evidence string
}

// planFor picks the toxic for a fault, given the size of the message's first chunk.
func planFor(f Fault, first int) *plan {
	offset := f.Bytes
	if offset < 0 {
		offset = max(first+offset, 0)
	}
	switch f.Action {
	case history.ActionLatency:
		return &plan{toxic: &toxics.LatencyToxic{Latency: f.For.Milliseconds()}, evidence: fmt.Sprintf("held the message for up to %v", f.For)}
	case history.ActionReset, history.ActionClose:
		return &plan{toxic: &toxics.ResetToxic{}, final: true, evidence: "dropped the message and ended the connection with " + ending(f.Action)}
	case history.ActionCut:
		return &plan{toxic: &toxics.LimitDataToxic{Bytes: int64(offset)}, state: &toxics.LimitDataToxicState{}, after: offset, final: true,
			evidence: fmt.Sprintf("passed %d bytes, dropped the rest and ended the connection with FIN", offset)}
	case history.ActionStall:
		return &plan{toxic: &stallToxic{bytes: offset}, after: offset, evidence: fmt.Sprintf("passed %d bytes and held the rest until the link was healed", offset)}
	case history.ActionSlice:
		// A size of 0 would overflow the slicer's stack.
		size, pause := max(f.Bytes, 1), max(f.For, time.Millisecond)
		return &plan{toxic: &toxics.SlicerToxic{AverageSize: size, Delay: int(pause.Microseconds())},
			evidence: fmt.Sprintf("sent the message in slices of at most %d bytes, %v apart", size, pause)}
	case history.ActionBandwidth:
		rate := max(f.Rate, 1)
		return &plan{toxic: &toxics.BandwidthToxic{Rate: int64(rate)}, evidence: fmt.Sprintf("sent the message at %d KB/s", rate)}
	}
	// An action that no link performs never fires, which makes its scenario inconclusive.
	return nil
}

func ends(a history.Action) bool { return a == history.ActionReset || a == history.ActionClose }

func ending(a history.Action) string {
	if a == history.ActionReset {
		return "RST"
	}
	return "FIN"
}

// through sends a chunk through effects, in order, to emit. It returns the action that ends the
// connection, if one does.
func through(effects []*effect, chunk *stream.StreamChunk, emit func(*stream.StreamChunk)) (endedBy history.Action) {
	if len(effects) == 0 {
		emit(chunk)
		return ""
	}
	final := effects[0].run(chunk, func(c *stream.StreamChunk) {
		if endedBy == "" {
			endedBy = through(effects[1:], c, emit)
		}
	})
	if final && endedBy == "" {
		return effects[0].fault.Action
	}
	return endedBy
}

// run pipes one chunk through the effect's toxic, and reports whether the connection is to end.
func (e *effect) run(chunk *stream.StreamChunk, emit func(*stream.StreamChunk)) bool {
	if e.plan == nil {
		e.plan = planFor(e.fault, len(chunk.Data))
	}
	if e.plan == nil || isClosed(e.healed) {
		emit(chunk)
		return false
	}
	e.seen += len(chunk.Data)
	met := e.seen > e.plan.after
	if met && !e.recorded {
		e.recorded = true
		e.fired(e.plan.evidence)
	}

	in, out := make(chan *stream.StreamChunk, 1), make(chan *stream.StreamChunk)
	in <- chunk
	close(in)
	stub := toxics.NewToxicStub(in, out)
	stub.State = e.plan.state
	if !e.plan.final {
		stub.Interrupt = e.healed
	}
	rest := *chunk
	go func() {
		e.plan.toxic.Pipe(stub)
		stub.Close()
	}()
	for c := range out {
		rest.Data = rest.Data[len(c.Data):]
		emit(c)
	}
	// An interrupted toxic may not have taken the chunk, and bandwidth drops what waits five seconds for emit.
	if len(rest.Data) > 0 && !e.plan.final {
		emit(&rest)
	}
	return met && e.plan.final
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
