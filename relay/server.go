package relay

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/indoubt/indoubt/relay/wire"
)

// Handler answers a well-formed request by ctx's deadline.
type Handler interface {
	Handle(ctx context.Context, req wire.Request) wire.Reply
}

// HandlerFunc is a function that is a Handler.
type HandlerFunc func(ctx context.Context, req wire.Request) wire.Reply

// Handle implements Handler.
func (f HandlerFunc) Handle(ctx context.Context, req wire.Request) wire.Reply { return f(ctx, req) }

// Server is the channels' side of a relay. It serves each connection apart.
type Server struct {
	Format  wire.Format
	Handler Handler

	timeouts  Timeouts
	limit     int
	log       *slog.Logger
	open      atomic.Int64
	refused   atomic.Int64
	malformed atomic.Int64
}

// ServerCounts is what a Server sees and its Handler does not.
type ServerCounts struct{ Open, Refused, Malformed int64 }

// Counts returns the connections open now, and the totals since the start.
func (s *Server) Counts() ServerCounts {
	return ServerCounts{s.open.Load(), s.refused.Load(), s.malformed.Load()}
}

// serve accepts until ctx ends or the listener is closed, then answers the requests it has read.
func (s *Server) serve(ctx context.Context, ln net.Listener) error {
	var conns sync.WaitGroup
	defer conns.Wait()
	accepting, stop := context.WithCancel(ctx)
	defer stop()
	conns.Go(func() {
		<-accepting.Done()
		ln.Close()
	})
	for {
		conn, err := ln.Accept()
		switch {
		case err == nil && s.open.Load() >= int64(s.limit):
			s.refused.Add(1)
			conn.Close()
		case err == nil:
			s.open.Add(1)
			conns.Go(func() {
				defer conn.Close()
				defer s.open.Add(-1)
				s.converse(accepting, conn)
			})
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		default:
			// Such as running out of file descriptors, which passes.
			s.log.Error(logAcceptFailed, "error", err.Error())
			pause(ctx, 100*time.Millisecond)
		}
	}
}

func (s *Server) converse(ctx context.Context, conn net.Conn) {
	defer context.AfterFunc(ctx, func() { _ = conn.SetReadDeadline(time.Now()) })()
	// Checking ctx after setting the deadline keeps it from undoing the interruption above.
	within := func(d time.Duration) bool {
		return conn.SetDeadline(time.Now().Add(d)) == nil && ctx.Err() == nil
	}
	in := wire.NewReader(s.Format, conn)
	var out []byte
	for within(s.timeouts.Idle) {
		if _, err := in.Peek(1); err != nil || !within(s.timeouts.Frame) {
			return
		}
		req, err := wire.Receive(s.Format, in, conn)
		flaw, malformed := errors.AsType[*wire.Malformed](err)
		if err != nil && !malformed {
			return
		}
		out = s.answer(out[:0], req, flaw)
		if len(out) == 0 || conn.SetWriteDeadline(time.Now().Add(s.timeouts.Budget)) != nil {
			return
		}
		if _, err := conn.Write(out); err != nil {
			return
		}
		if req.Close || malformed && flaw.Lost {
			// Closing with bytes unread sends a reset, which can overtake the reply.
			if half, ok := conn.(interface{ CloseWrite() error }); ok && half.CloseWrite() == nil && within(time.Second) {
				_, _ = io.Copy(io.Discard, in)
			}
			return
		}
	}
}

// answer appends the reply to a request, or nothing if the format can say nothing true.
func (s *Server) answer(out []byte, req wire.Request, flaw *wire.Malformed) []byte {
	// Neither a shutdown nor a channel that leaves cuts a transfer short.
	ctx, cancel := context.WithTimeout(context.Background(), s.timeouts.Budget)
	defer cancel()
	began := time.Now()
	reply := wire.Reply{Code: wire.CodeMalformed}
	if flaw == nil {
		logReceived(ctx, s.log, req)
		reply = s.Handler.Handle(ctx, req)
	} else {
		s.malformed.Add(1)
		// The reason is left out because it may quote the field.
		s.log.Warn(logMalformed, "key", req.Key, "field", flaw.Field, "offset", flaw.Offset)
	}
	reply.Key, reply.Close = req.Key, req.Close || flaw != nil && flaw.Lost
	message, err := s.Format.AppendReply(out, req, reply)
	if err != nil {
		// Such as a balance too wide for its field. "Unknown" is never false.
		s.log.Error(logUnwritable, "key", req.Key, "code", reply.Code)
		reply = wire.Reply{Code: wire.CodeUnknown, Key: reply.Key, Close: reply.Close}
		if message, err = s.Format.AppendReply(out, req, reply); err != nil {
			return nil
		}
	}
	s.log.LogAttrs(ctx, slog.LevelInfo, LogAnswered, slog.String("key", req.Key), slog.String("op", string(req.Op)),
		slog.String("code", string(reply.Code)), slog.Int64("ms", time.Since(began).Milliseconds()))
	return message
}

// pause waits for d, and reports false if ctx ends first.
func pause(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
