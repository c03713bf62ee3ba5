// Package daemon runs the hub as a process: on real sockets, from flags and a configuration file.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/indoubt/indoubt/relay"
	"github.com/indoubt/indoubt/relay/admin"
	"github.com/indoubt/indoubt/relay/journal"
	"github.com/indoubt/indoubt/relay/journal/disk"
	"github.com/indoubt/indoubt/relay/journal/postgres"
	"github.com/indoubt/indoubt/relay/logqueue"
)

// Flags are the command line. What they leave at zero comes from the file, or is the default.
type Flags struct {
	Config   string
	Listen   string
	Admin    string
	Core     string
	State    string
	Journal  string
	Timeouts relay.Timeouts
}

// Run serves until ctx ends, with its log as JSON lines in out.
func Run(ctx context.Context, flags Flags, out io.Writer) (err error) {
	s, err := load(flags)
	if err != nil {
		return err
	}
	// Go ends a process that writes to a standard stream whose reader has gone, unless it takes the signal.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	defer signal.Stop(brokenPipe)
	queue := logqueue.New(out)
	defer queue.Close()
	log := slog.New(slog.NewJSONHandler(queue, nil))
	j, err := s.openJournal(ctx, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, j.Close()) }()
	r, err := relay.New(s.config, j, new(net.Dialer).DialContext, log)
	if err != nil {
		return err
	}
	if s.admin != "" {
		stop, err := serveAdmin(s.admin, admin.Attach(r), log)
		if err != nil {
			return fmt.Errorf("admin: %w", err)
		}
		defer stop()
	}
	// The port opens last, because an open port is taken for readiness.
	ln, err := net.Listen("tcp", s.listen)
	if err != nil {
		return err
	}
	return r.Serve(ctx, ln)
}

type store interface {
	journal.Journal
	io.Closer
}

func (s settings) openJournal(ctx context.Context, log *slog.Logger) (store, error) {
	if s.journal != "" {
		return postgres.Open(ctx, s.journal)
	}
	return disk.Open(filepath.Join(s.state, "journal"), log)
}

// serveAdmin returns the function that stops it. After that, no page is reading the journal.
func serveAdmin(address string, pages http.Handler, log *slog.Logger) (stop func(), err error) {
	ln, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	log.Info("admin.started", "listen", ln.Addr().String())
	var running sync.WaitGroup
	server := &http.Server{
		Handler: pages, ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				running.Add(1)
			case http.StateClosed:
				running.Done()
			}
		},
	}
	running.Go(func() {
		if err := server.Serve(ln); !errors.Is(err, http.ErrServerClosed) {
			log.Error("admin.failed", "error", err.Error())
		}
	})
	return func() {
		_ = server.Close()
		running.Wait()
	}, nil
}
