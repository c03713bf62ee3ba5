package relay

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/indoubt/indoubt/relay/wire"
)

// The messages that tools read, which never change. No line holds an account, a memo, or a
// target's text.
const (
	LogStarted = "relay.started"
	// LogReceived has key, op and, for a transfer, amount and currency.
	LogReceived = "relay.received"
	// LogCalled has key, op and target. It is written with a connection in hand, just before the
	// request leaves.
	LogCalled = "relay.called"
	// LogAnswered has key, op, code and ms.
	LogAnswered = "relay.answered"
	// LogSettled has key and code: a lookup or the settler got the target's last word.
	LogSettled = "relay.settled"
)

// The messages for operators.
const (
	logStopped       = "relay.stopped"
	logMalformed     = "relay.malformed"
	logCallFailed    = "relay.call_failed"
	logUnwritable    = "relay.reply_unwritable"
	logAcceptFailed  = "relay.accept_failed"
	logJournalFailed = "journal.failed"
	logExpired       = "journal.expired"
)

func logReceived(ctx context.Context, log *slog.Logger, req wire.Request) {
	attrs := []slog.Attr{
		slog.String("key", req.Key), slog.String("op", string(req.Op)),
		slog.Int64("amount", req.Transfer.Amount), slog.String("currency", req.Transfer.Currency),
	}
	if req.Op != wire.OpTransfer {
		attrs = attrs[:2]
	}
	log.LogAttrs(ctx, slog.LevelInfo, LogReceived, attrs...)
}

// cause words a call's error without the values that a format's own errors may quote.
func cause(err error) string {
	if flaw, ok := errors.AsType[*wire.Malformed](err); ok {
		return fmt.Sprintf("unreadable reply: %s at byte %d", flaw.Field, flaw.Offset)
	}
	if errors.Is(err, wire.ErrInexpressible) {
		return "the target's format cannot express the request"
	}
	return err.Error()
}
