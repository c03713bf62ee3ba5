package relay

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"log/slog"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/indoubt/indoubt/relay/journal"
	"github.com/indoubt/indoubt/relay/wire"
)

// Hub is the Handler that sends each transfer at most once, and says no more than it knows.
type Hub struct {
	Journal journal.Journal
	// Callers has one entry for each target, by name.
	Callers map[string]Caller

	config Config
	log    *slog.Logger
}

// Handle implements Handler.
func (h *Hub) Handle(ctx context.Context, req wire.Request) wire.Reply {
	switch {
	case !storable(req.Key):
		return wire.Reply{Code: wire.CodeMalformed}
	case req.Op == wire.OpTransfer:
		return h.transfer(ctx, req)
	case req.Op == wire.OpLookup:
		return h.lookup(ctx, req.Key)
	}
	return wire.Reply{Code: wire.CodeNoRoute}
}

// maxKey is the most bytes in a key, well within what PostgreSQL can index.
const maxKey = 256

// storable reports whether every kind of journal can hold a key.
func storable(key string) bool {
	return len(key) <= maxKey && utf8.ValidString(key) && !strings.Contains(key, "\x00")
}

func (h *Hub) transfer(ctx context.Context, req wire.Request) wire.Reply {
	target, routed := h.config.route(req.Route)
	if !routed {
		return wire.Reply{Code: wire.CodeNoRoute}
	}
	now, details := time.Now(), digest(req)
	if req.SentAt.Year() <= 1 {
		// It is absent, or has no year, as in MMDDhhmmss. That must not count as older than the journal.
		req.SentAt = now
	}
	entry, claimed, err := h.Journal.Claim(ctx, journal.Claim{
		Key: req.Key, Details: details, Target: target, SentAt: req.SentAt, At: now, Deadline: now.Add(h.config.Timeouts.Budget),
	})
	if err != nil {
		// Nothing left now, but this may be a resend of a transfer that did.
		h.journalFailed(req.Key, err)
		return wire.Reply{Code: wire.CodeUnknown}
	}
	if !claimed {
		return resendAnswer(entry, details)
	}
	reply, err := h.call(ctx, target, wire.Request{
		Op: wire.OpTransfer, Key: req.Key, Transfer: req.Transfer, Channel: req.Channel, SentAt: req.SentAt,
	})
	answer := wire.Reply{Code: transferCode(reply, err), Receipt: reply.Receipt}
	// An answer is true whether or not it can be recorded. If not, the key stays in doubt.
	switch {
	case isDecision(answer.Code):
		h.decide(ctx, req.Key, answer)
	case answer.Code != wire.CodeUnknown:
		if err := h.Journal.Release(ctx, req.Key, entry.Attempt, answer.Code, time.Now()); err != nil {
			h.journalFailed(req.Key, err)
		}
	}
	return answer
}

func resendAnswer(entry journal.Entry, details journal.Digest) wire.Reply {
	switch {
	case entry.Attempt == 0 && entry.Code == wire.CodeOK:
		// Only a lookup knows of this posting, and it cannot tell whether the details are these.
		return wire.Reply{Code: wire.CodeUnknown}
	case entry.Attempt > 0 && entry.Details != details:
		return wire.Reply{Code: wire.CodeKeyReused}
	}
	return wire.Reply{Code: entry.Code, Receipt: entry.Receipt}
}

// transferCode is what a channel may conclude from a call.
func transferCode(reply wire.Reply, err error) wire.Code {
	switch {
	case errors.Is(err, ErrBusy):
		return wire.CodeBusy
	case errors.Is(err, ErrNotSent):
		return wire.CodeNotSent
	case errors.Is(err, wire.ErrInexpressible):
		return wire.CodeMalformed
	case err != nil:
		return wire.CodeUnknown
	case isDecision(reply.Code):
		return reply.Code
	case reply.Code == wire.CodeTargetError, reply.Code == wire.CodeBadRequest, reply.Code.Outcome() == wire.NotSent:
		// The request did arrive, so even a refusal to take it up is not "not sent".
		return wire.CodeTargetError
	}
	return wire.CodeUnknown
}

// isDecision reports whether a target's code speaks for the key for good, and not for one call.
func isDecision(code wire.Code) bool {
	switch code {
	case wire.CodeOK, wire.CodeInsufficientFunds, wire.CodeAccountNotFound, wire.CodeLimitExceeded,
		wire.CodeRejected, wire.CodeVoided:
		return true
	}
	return false
}

func (h *Hub) call(ctx context.Context, target string, req wire.Request) (wire.Reply, error) {
	reply, err := h.Callers[target].Call(ctx, req)
	switch {
	case errors.Is(err, wire.ErrInexpressible) && req.Op != wire.OpTransfer:
		// Many targets have no void or lookup. That is no news.
	case err != nil:
		h.log.Warn(logCallFailed, "key", req.Key, "op", req.Op, "target", target, "error", cause(err))
	case reply.Code == "":
		h.log.Warn(logCallFailed, "key", req.Key, "op", req.Op, "target", target,
			"error", "the code table does not list the reply", "status", reply.Status)
	}
	return reply, err
}

func (h *Hub) decide(ctx context.Context, key string, reply wire.Reply) {
	if err := h.Journal.Decide(ctx, key, journal.Decision{Code: reply.Code, Receipt: reply.Receipt, At: time.Now()}); err != nil {
		h.journalFailed(key, err)
	}
}

func (h *Hub) journalFailed(key string, err error) {
	h.log.Error(logJournalFailed, "key", key, "error", err.Error())
}

// digest is stored, so it must never change. The rest of the header may differ in a resend.
func digest(req wire.Request) journal.Digest {
	t := req.Transfer
	fields := binary.BigEndian.AppendUint64(make([]byte, 0, 128), uint64(t.Amount))
	for _, text := range [...]string{req.Route, t.From, t.To, t.Currency, t.Memo} {
		fields = append(binary.AppendUvarint(fields, uint64(len(text))), text...)
	}
	sum := sha256.Sum256(fields)
	return journal.Digest(sum[:])
}
