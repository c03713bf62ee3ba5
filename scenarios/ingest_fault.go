package scenarios

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/fixtures/provider"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios/taps"
)

// mostPassings ends a sweep of a pipeline that keeps on writing what it has already stored.
const mostPassings = 16

// aim binds a fault to the next update, so that a poll cannot use it up.
func (w *ingestWorld) aim(f Fault, fault *chaos.Fault) error {
	if _, optional := optionalLinks()[f.Link]; optional && !w.connected(f.Link) {
		return skipped(fmt.Sprintf("the pipeline never connected to %s", f.Link))
	}
	fault.Of = taps.Of(int(w.offered.Load()) + 1)
	switch {
	case f.Do == history.ActionStatus:
		failure := providerFailure(f)
		fault.Act = func(call chaos.Fixture) string {
			call.(*pageCall).failure = failure
			return fmt.Sprintf("the provider answered %d %s in place of the page", failure.Status, failure.Code)
		}
	case f.Do == history.ActionKill && slices.Contains([]string{taps.AtCommit, taps.AtPublish, taps.AtOffsetCommit}, f.At):
		// The link holds the message by now. Passing it on would make this a kill after the point.
		w.injector.Arm(chaos.Fault{Link: f.pointLink(), At: f.At, Of: fault.Of, On: f.On, Nth: f.Nth, Times: fault.Times,
			Action: history.ActionReset, Optional: true, Detail: "to lose the killed process's last message"})
	}
	return nil
}

// connected reports whether the pipeline uses a link. Only a first update can show that it does not.
func (w *ingestWorld) connected(link history.Link) bool {
	if w.served.Load() == 0 {
		return true
	}
	ctx, cancel := context.WithTimeout(w.life, steadyFor)
	defer cancel()
	_, err := w.recorder.Await(ctx, 0, func(e history.Event) bool {
		opened, ok := e.Fact.(history.Opened)
		return ok && opened.Link == link
	})
	return err == nil
}

func providerFailures() []*provider.Failure {
	return []*provider.Failure{provider.Mutation(), provider.LoginRequired(), provider.RateLimit(), provider.Outage()}
}

// providerFailure returns the error that `do: status` names, or nil. Only 400 needs a result.
func providerFailure(f Fault) *provider.Failure {
	for _, failure := range providerFailures() {
		if failure.Status == f.Status && (failure.Code == f.Result || f.Result == "" && f.Status != http.StatusBadRequest) {
			return failure
		}
	}
	return nil
}

// pageCall is a sync call at one of the provider's points.
type pageCall struct{ failure *provider.Failure }

// Delay implements chaos.Fixture.
func (*pageCall) Delay(d time.Duration) { time.Sleep(d) }

func (w *ingestWorld) announce(r *http.Request, page provider.Page) *provider.Failure {
	points, call := []string{AtPage}, &pageCall{}
	if page.Page > 1 {
		points = append(points, AtNextPage)
	}
	for _, update := range page.Updates {
		w.mu.Lock()
		w.marks.Add(update, w.ids[update], page.Cursor)
		w.served.Store(max(w.served.Load(), int64(update)))
		w.mu.Unlock()
		for _, at := range points {
			w.reached(history.Reached{Link: history.LinkProvider, At: at, Update: update})
			w.injector.Reach(chaos.Point{Link: history.LinkProvider, At: at, Of: taps.Of(update), Peer: r.RemoteAddr, Fixture: call})
		}
	}
	return call.failure
}

// waiting returns the faults that were armed since the last calm, and have neither fired nor been healed.
func (w *ingestWorld) waiting() (faults []history.Armed) {
	for _, event := range w.recorder.Events()[w.calm:] {
		switch fact := event.Fact.(type) {
		case history.Armed:
			faults = append(faults, fact)
		case history.Fired:
			faults = slices.DeleteFunc(faults, func(a history.Armed) bool { return a.Fault == fact.Fault })
		case history.Healed:
			faults = slices.DeleteFunc(faults, func(a history.Armed) bool { return a.Link == fact.Link })
		}
	}
	return faults
}

// awaitPoints waits for the armed faults to fire, and reports whether all did. A pipeline that
// gets everything right without passing a fault's point does not have that point.
func (w *ingestWorld) awaitPoints(ctx context.Context) (bool, error) {
	if len(w.waiting()) == 0 {
		w.awaitFired(ctx)
		return true, nil
	}
	var last progress
	w.watch(ctx, func(now progress) bool {
		last = now
		waiting := w.waiting()
		// A consumer may commit its offsets on a timer, seconds after its work.
		onTimer := w.kafka.Grouped() && slices.ContainsFunc(waiting, func(a history.Armed) bool { return a.At == taps.AtOffsetCommit })
		return len(waiting) == 0 || now.steady && !onTimer
	})
	missed := w.waiting()
	for _, fault := range missed {
		if last.Whole && !fault.Optional && !w.unavoidable(fault) {
			return false, skipped(fmt.Sprintf("the pipeline took in the update without coming to %q on the %s link",
				fault.At, Fault{Link: fault.Link, At: fault.At}.pointLink()))
		}
		delete(w.unfired, fault.Fault)
	}
	w.awaitFired(ctx) // for faults that fire several times
	return len(missed) == 0, nil
}

// awaitOvertaking waits for the last update to be committed and, if events are read, published. A
// pipeline that commits one update at a time never gets there, and must not pass as if it had.
func (w *ingestWorld) awaitOvertaking(ctx context.Context) error {
	update := int(w.offered.Load())
	reaches := func(at string) bool {
		ctx, cancel := context.WithTimeout(ctx, w.inputs.Timeouts.Settle/2)
		defer cancel()
		_, err := w.recorder.Await(ctx, w.calm, func(e history.Event) bool {
			point, ok := e.Fact.(history.Reached)
			return ok && point.At == at && point.Update == update
		})
		return err == nil
	}
	if !reaches(chaos.AtCommitted) {
		return skipped("the pipeline committed no other update while one was held up")
	}
	if w.inputs.Ingest.Events {
		reaches(taps.AtPublished) // a correct publisher may wait for the commit that is held
	}
	return nil
}

// unavoidable reports that a fault waits for a commit, and that none was seen. Rows have reached
// the ledger, so the tap was blind, as it is to TLS; that must not pass for "does not apply".
func (w *ingestWorld) unavoidable(fault history.Armed) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for point := range w.passings {
		if point.At == fault.At {
			return false
		}
	}
	return fault.At == taps.AtCommit || fault.At == chaos.AtCommitted
}

// sweep gives every round the same shape: the last round's hold posts, and a new hold comes.
func (w *ingestWorld) sweep(ctx context.Context, f Fault) error {
	first := w.offered.Load()
	hold := func(round int) Purchase {
		return Purchase{As: fmt.Sprintf("hold_%d", first+int64(round)), Amount: fmt.Sprintf("%d.00", 320+round), Pending: true}
	}
	if err := w.update(ctx, Update{Add: []Purchase{hold(0)}}); err != nil {
		return err
	}
	for fired := true; fired && f.Nth < mostPassings; {
		f.Nth++
		f.Optional = f.Nth > 1
		posting := Purchase{As: fmt.Sprintf("posting_%d", first+int64(f.Nth)), Amount: fmt.Sprintf("%d.82", 345+f.Nth), Replaces: hold(f.Nth - 1).As}
		err := w.arm(w, f)
		if err == nil {
			err = w.offer(ctx, Update{Add: []Purchase{posting, hold(f.Nth)}})
		}
		if err == nil {
			fired, err = w.awaitPoints(ctx)
		}
		if err == nil {
			err = w.settle(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
