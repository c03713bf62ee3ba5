package scenarios

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
)

const (
	// steadyFor is how long a pipeline must stay right, since a broken one can be right in passing.
	steadyFor = time.Second
	// The pause between two looks starts short and doubles, so that a quick pipeline is not kept waiting.
	shortestPause = 10 * time.Millisecond
	longestPause  = 100 * time.Millisecond
)

// errBehind ends a scenario whose next update would wake the pipeline, and so cover up what it has lost.
var errBehind = errors.New("the pipeline did not catch up, so the remaining steps were left out")

func (w *ingestWorld) step(ctx context.Context, step Step) error {
	switch {
	case step.Update != nil && !step.Update.Overtake && !step.Update.Unhealed && step.Update == w.scenario.Steps[len(w.scenario.Steps)-1].Update:
		return w.offer(ctx, *step.Update) // finish waits for it
	case step.Update != nil:
		return w.update(ctx, *step.Update)
	case step.Sweep != nil:
		return w.sweep(ctx, *step.Sweep)
	case step.Settle:
		return w.settle(ctx)
	}
	return w.startWorkers(ctx, step.Workers)
}

// offer publishes an update, and sets off its webhooks.
func (w *ingestWorld) offer(ctx context.Context, u Update) error {
	update, p := w.script.compile(u)
	if p != nil {
		return p
	}
	ids := slices.Concat(update.Resent, update.Removed)
	for _, t := range update.Added {
		ids = append(ids, t.ID)
	}
	for _, m := range update.Modified {
		ids = append(ids, m.ID)
	}
	// An event that ran ahead of its commit can be told only while its change is the provider's latest.
	w.observer.Glimpse(ctx)
	w.observer.Expect(update)
	w.mu.Lock()
	w.ids[int(w.offered.Add(1))] = ids
	w.mu.Unlock()
	if _, err := w.provider.Publish(u.item(), update); err != nil {
		return err
	}
	url := "http://" + w.links[history.LinkWebhook].Addr() + w.Target.Ingest.Webhook
	for range u.webhooks() {
		w.background.Go(func() { _ = w.provider.Notify(w.life, u.item(), url) }) // every try is in the history
	}
	return nil
}

func (w *ingestWorld) update(ctx context.Context, u Update) error {
	if err := w.offer(ctx, u); err != nil || u.Background {
		return err
	}
	if u.Overtake {
		return w.awaitOvertaking(ctx)
	}
	if w.disturbedSince(w.calm) {
		if _, err := w.awaitPoints(ctx); err != nil || !u.Unhealed {
			return err
		}
	}
	return w.catchUp(ctx)
}

func (w *ingestWorld) disturbedSince(index int) bool {
	return slices.ContainsFunc(w.recorder.Events()[index:], func(e history.Event) bool {
		switch e.Fact.(type) {
		case history.Armed, history.Killed:
			return true
		}
		return false
	})
}

// catchUp waits for the ledger. Events and budgets get only a little longer: what they lack stays
// lacking, and the scenario has more to show.
func (w *ingestWorld) catchUp(ctx context.Context) error {
	var last progress
	settled := w.watch(ctx, func(now progress) bool {
		last = now
		return now.Whole || now.ledgerFor > 2*w.inputs.Timeouts.Read
	})
	if last.Ledger {
		return nil
	}
	w.recorder.Record(settled)
	if settled.Unreadable != "" {
		return errors.New(settled.Unreadable)
	}
	return errBehind
}

// pacify lets the armed faults fire, heals every link and restarts what was killed.
func (w *ingestWorld) pacify(ctx context.Context) error {
	if !w.disturbedSince(w.calm) {
		return nil
	}
	if _, err := w.awaitPoints(ctx); err != nil {
		return err
	}
	err := w.recover(ctx)
	w.calm = len(w.recorder.Events())
	return err
}

func (w *ingestWorld) settle(ctx context.Context) error {
	if err := w.pacify(ctx); err != nil {
		return err
	}
	return w.catchUp(ctx)
}

// finish follows a fault with a probe. It shows that the pipeline still works, and it queues up
// behind whatever is being retried or read again, so that a late duplicate comes out first. The
// probe's webhook would also rescue a lost job, which is why the pipeline must be right before it.
func (w *ingestWorld) finish(ctx context.Context) error {
	if err := w.pacify(ctx); err != nil {
		return err
	}
	probing, whole := w.disturbedSince(0), false
	settled := w.watch(ctx, func(now progress) bool {
		whole = now.Whole
		if w.glance { // a poll, or a first sync, can be ahead of the webhook's answer
			return whole && webhookAccepted(history.History{Events: w.recorder.Events()})
		}
		return now.steady || whole && probing
	})
	if w.wiretap != nil {
		w.wiretap.topics = w.observer.Topics(ctx)
	}
	if probing && whole {
		for _, item := range slices.Sorted(maps.Keys(w.script.currencies)) {
			probe := Purchase{As: "probe_" + item, Amount: "1", Currency: w.script.currencies[item]}
			if err := w.offer(ctx, Update{Item: item, Add: []Purchase{probe}}); err != nil {
				return err
			}
		}
		settled = w.watch(ctx, func(now progress) bool { return now.steady })
	}
	if ctx.Err() == nil {
		w.recorder.Record(settled)
	}
	return nil
}

// progress is what one look says of the pipeline.
type progress struct {
	checks.Standing
	// ledgerFor is how long the ledger has been right, and steady that everything has for steadyFor.
	ledgerFor time.Duration
	steady    bool
}

// streak times a condition over successive looks.
type streak struct{ since time.Time }

func (s *streak) length(holds bool, now time.Time) time.Duration {
	if !holds || s.since.IsZero() {
		s.since = now
	}
	length := now.Sub(s.since)
	if !holds {
		s.since = time.Time{}
	}
	return length
}

// watch looks at the pipeline until enough says so, its time to settle has run out, or it has
// failed beyond repair.
func (w *ingestWorld) watch(ctx context.Context, enough func(progress) bool) history.Settled {
	var (
		ledger, whole, broken streak
		standing              checks.Standing
		judged                int
	)
	// A waiver may cover the violation that is certain, and the others are then still to be found.
	waived := slices.ContainsFunc(w.inputs.Waivers, func(v history.Waiver) bool { return v.Scenario == w.inputs.Scenario })
	for wait := shortestPause; ; wait = min(2*wait, longestPause) {
		asked := time.Now()
		err := w.observer.Look(ctx)
		events := w.recorder.Events()
		if len(events) != judged {
			standing, judged = checks.Stand(history.History{Inputs: w.inputs, Events: events}), len(events)
		}
		settled := history.Settled{Waited: max(asked.Sub(w.began)-lastUpset(events), 0)}
		settled.Expired = settled.Waited >= w.inputs.Timeouts.Settle
		now := progress{Standing: standing}
		if err != nil {
			now.Ledger, now.Whole, settled.Unreadable = false, false, err.Error()
		}
		now.ledgerFor, now.steady = ledger.length(now.Ledger, asked), whole.length(now.Whole, asked) >= steadyFor
		hopeless := broken.length(now.Broken && !waived, asked) >= steadyFor
		// A pipeline that came right at the last moment still gets to show that it stays right.
		if enough(now) || settled.Expired && (!now.Whole || now.steady) || hopeless || ctx.Err() != nil || w.crashed() != nil {
			return settled
		}
		pause(ctx, wait)
	}
}

// lastUpset returns the time of the last update, fault, restart or accepted webhook. A fault lasts until it is healed.
func lastUpset(events []history.Event) (at time.Duration) {
	faulted := map[history.Link]bool{}
	for _, event := range events {
		switch fact := event.Fact.(type) {
		case history.Updated, history.Started:
			at = event.At
		case history.Fired:
			at, faulted[fact.Link] = event.At, true
		case history.Healed:
			if faulted[fact.Link] {
				at, faulted[fact.Link] = event.At, false
			}
		case history.Notified:
			if fact.Status == http.StatusOK {
				at = event.At
			}
		}
	}
	return at
}
