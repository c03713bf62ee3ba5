package relay

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/indoubt/indoubt/relay/journal"
	"github.com/indoubt/indoubt/relay/wire"
)

// lookup answers with a decision or "unknown". A recorded E902 is no answer, since a resend may be
// on its way. Voiding is safe beside any hub's live call: the target takes one of the two first,
// and gives both the same decision.
func (h *Hub) lookup(ctx context.Context, key string) wire.Reply {
	entry, found, err := h.Journal.Get(ctx, key)
	if err != nil {
		h.journalFailed(key, err)
		return wire.Reply{Code: wire.CodeUnknown}
	}
	if entry.State == journal.Decided {
		return wire.Reply{Code: entry.Code, Receipt: entry.Receipt}
	}
	targets := []string{entry.Target}
	if !found {
		targets = slices.Sorted(maps.Keys(h.Callers))
	}
	answer, _ := h.settle(ctx, key, targets)
	return answer
}

// settle seeks the last word on a key from the targets that may have it, and records it.
func (h *Hub) settle(ctx context.Context, key string, targets []string) (wire.Reply, error) {
	answer := wire.Reply{Code: wire.CodeVoided}
	for _, target := range targets {
		reply, err := h.inquire(ctx, target, key)
		if err != nil || !isDecision(reply.Code) {
			return wire.Reply{Code: wire.CodeUnknown}, err
		}
		if reply.Code != wire.CodeVoided {
			answer = wire.Reply{Code: reply.Code, Receipt: reply.Receipt}
		}
		if reply.Code == wire.CodeOK {
			break
		}
	}
	h.decide(ctx, key, answer)
	h.log.Info(LogSettled, "key", key, "code", answer.Code)
	return answer, nil
}

// inquire voids, which also reports an earlier decision. A target that has no void can still
// report one, though its "not found" settles nothing.
func (h *Hub) inquire(ctx context.Context, target, key string) (wire.Reply, error) {
	if h.Callers[target] == nil {
		h.log.Error(logCallFailed, "key", key, "target", target, "error", "the target is no longer configured")
		return wire.Reply{}, ErrNotSent
	}
	req := wire.Request{Op: wire.OpVoid, Key: key, SentAt: time.Now()}
	reply, err := h.call(ctx, target, req)
	if errors.Is(err, wire.ErrInexpressible) {
		req.Op = wire.OpLookup
		return h.call(ctx, target, req)
	}
	return reply, err
}

// settleOverdue settles the keys whose claimant has long given up, whichever hub that was. It
// makes one call at a time, so that a backlog does not crowd out transfers.
func (h *Hub) settleOverdue(ctx context.Context) {
	unreachable := map[string]bool{}
	err := journal.EachInDoubt(ctx, h.Journal, func(e journal.Entry) bool {
		if !unreachable[e.Target] && time.Since(e.Deadline) >= h.config.Settle.After {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), h.config.Timeouts.Budget)
			defer cancel()
			// Other trouble may be this key's alone, and must not hold up the rest for ever.
			_, err := h.settle(ctx, e.Key, []string{e.Target})
			unreachable[e.Target] = errors.Is(err, ErrNotSent) || errors.Is(err, ErrBusy)
		}
		return ctx.Err() == nil
	})
	if err != nil && ctx.Err() == nil {
		h.log.Error(logJournalFailed, "error", err.Error())
	}
}

func (h *Hub) expire(ctx context.Context) {
	dropped, err := h.Journal.Expire(ctx, time.Now().Add(-h.config.Retention))
	if dropped > 0 {
		h.log.Info(logExpired, "entries", dropped)
	}
	if err != nil && ctx.Err() == nil {
		h.log.Error(logJournalFailed, "error", err.Error())
	}
}
