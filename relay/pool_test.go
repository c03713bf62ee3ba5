package relay_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/indoubt/indoubt/relay"
	"github.com/indoubt/indoubt/relay/wire"
)

func response(status int, body string) string {
	return fmt.Sprintf("HTTP/1.1 %d X\r\nLocation: /\r\nContent-Length: %d\r\n\r\n%s", status, len(body), body)
}

const postedBody = `{"result":"OK","transaction_id":"T000000000000001","balance":5,"posted_at":"2026-03-01T09:00:00Z"}`

func TestWhatEachReplyMeans(t *testing.T) {
	posted := response(200, postedBody)
	for reply, want := range map[string]wire.Code{
		posted: wire.CodeOK,
		response(422, `{"result":"INSUFFICIENT_FUNDS"}`): wire.CodeInsufficientFunds,
		response(422, `{"result":"ACCOUNT_NOT_FOUND"}`):  wire.CodeAccountNotFound,
		response(422, `{"result":"LIMIT_EXCEEDED"}`):     wire.CodeLimitExceeded,
		response(422, `{"result":"FROZEN"}`):             wire.CodeRejected,
		response(422, `{"result":"VOIDED"}`):             wire.CodeVoided,
		response(400, ""):                                wire.CodeTargetError,
		response(500, "oops"):                            wire.CodeTargetError,
		response(200, `{"result":"PENDING"}`):            wire.CodeUnknown,
		response(202, ""):                                wire.CodeUnknown,
		response(307, ""):                                wire.CodeUnknown,
		response(404, ""):                                wire.CodeUnknown,
		response(503, ""):                                wire.CodeUnknown,
		"":                                               wire.CodeUnknown,
		"junk\r\n\r\n":                                   wire.CodeUnknown,
		posted[:len(posted)-1]:                           wire.CodeUnknown,
		// The balance does not fit the channel's field.
		response(200, strings.Replace(postedBody, ":5,", ":1000000000000000,", 1)): wire.CodeUnknown,
	} {
		simulate(t, func(w *world) {
			calls := 0
			w.scriptCore(func(conn net.Conn, _ wire.Request) {
				calls++
				_, _ = io.WriteString(conn, reply)
			})
			w.start()
			if got := w.ask(transfer(1)).Code; got != want || calls != 1 {
				w.t.Errorf("%q: got %s after %d calls, want %s", reply, got, calls, want)
			}
		})
	}
}

func TestAnEndlessReplyIsUnknown(t *testing.T) {
	for _, endless := range []struct {
		start, more string
		gap         time.Duration
	}{
		{"HTTP/1.1 200 OK\r\n", "X: y\r\n", 0},
		{"HTTP/1.1 200 OK\r\n\r\n", strings.Repeat(" ", 4096), 0},
		{"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n", "400\r\n" + strings.Repeat(" ", 1024) + "\r\n", 0},
		{"", "HTTP/1.1 100 Continue\r\n\r\n", 0},
		{"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n", " ", 300 * time.Millisecond},
	} {
		simulate(t, func(w *world) {
			w.scriptCore(func(conn net.Conn, _ wire.Request) {
				for _, err := io.WriteString(conn, endless.start+endless.more); err == nil; _, err = io.WriteString(conn, endless.more) {
					time.Sleep(endless.gap)
				}
			})
			w.start()
			w.want(transfer(1), wire.CodeUnknown)
			time.Sleep(time.Second)
		})
	}
}

func TestAConnectTimeoutIsNotSent(t *testing.T) {
	simulate(t, func(w *world) {
		w.dial = newPipes().dial
		w.start()
		began := time.Now()
		w.want(transfer(1), wire.CodeNotSent)
		if took := time.Since(began); took != w.config.Timeouts.Connect {
			w.t.Errorf("it took %v", took)
		}
	})
}

func TestAStalledHandshakeIsNotSent(t *testing.T) {
	simulate(t, func(w *world) {
		w.config.Targets[relay.CoreTarget] = relay.Target{Format: wire.StandardCore(), MaxCalls: 1, TLS: &tls.Config{ServerName: "core"}}
		w.dial = func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			go func() { _, _ = io.Copy(io.Discard, far) }()
			return near, nil
		}
		w.start()
		w.want(transfer(1), wire.CodeNotSent)
	})
}

func TestAConnectionIsReusedUntilItHasIdledLong(t *testing.T) {
	simulate(t, func(w *world) {
		dials, dial := 0, w.dial
		w.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			dials++
			return dial(ctx, network, address)
		}
		w.start()
		for n, gap := range []time.Duration{0, 0, 29 * time.Second, 30 * time.Second, time.Hour} {
			time.Sleep(gap)
			w.want(transfer(n), wire.CodeOK)
		}
		if dials != 3 {
			w.t.Errorf("%d connections were made", dials)
		}
	})
}

func TestAnIdleConnectionThatWentWrongIsNotUsed(t *testing.T) {
	posted := response(200, postedBody)
	for name, writes := range map[string][]string{
		"closed":             {posted},
		"second reply":       {posted, posted},
		"two replies in one": {posted + posted},
	} {
		simulate(t, func(w *world) {
			w.scriptCore(func(conn net.Conn, _ wire.Request) {
				for _, bytes := range writes {
					_, _ = io.WriteString(conn, bytes)
				}
				if name != "closed" {
					if _, err := bufio.NewReader(conn).Peek(1); err == nil {
						w.t.Errorf("%s: the connection was used again", name)
					}
				}
			})
			w.start()
			w.want(transfer(1), wire.CodeOK)
			synctest.Wait()
			w.want(transfer(2), wire.CodeOK)
		})
	}
}
