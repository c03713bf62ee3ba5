package link_test

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/indoubt/indoubt/ingest/link"
)

func TestOnlyWaitsCountAgainstTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		dialer := link.Dialer{Timeout: time.Second, Dial: func(context.Context, string, string) (net.Conn, error) { return near, nil }}
		conn, _ := dialer.DialContext(t.Context(), "tcp", "db:5432")
		time.Sleep(time.Hour)
		go func() { _, _ = far.Write([]byte{1}) }()
		if _, err := conn.Read(make([]byte, 1)); err != nil {
			t.Fatalf("after an idle hour: %v", err)
		}

		_ = conn.SetDeadline(time.Now().Add(time.Minute))
		start := time.Now()
		if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) || time.Since(start) != time.Second {
			t.Errorf("a silent peer gave %v after %s", err, time.Since(start))
		}
		if _, err := far.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			t.Errorf("the peer sees %v, not a closed connection", err)
		}
	})
}

func TestDialingIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dialer := link.Dialer{Timeout: time.Second, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}}
		if _, err := dialer.DialContext(t.Context(), "tcp", "db:5432"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}
