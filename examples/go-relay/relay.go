// Package gorelay is a small relay on net/http. It knows nothing of indoubt: its tests simulate it.
package gorelay

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

const largestBody = 64 << 10

// Relay passes transfers on to core banking. It answers 200 for posted, 422 or 500 for failed,
// 503 for not sent and 504 for unknown.
type Relay struct {
	CoreURL   string
	Transport http.RoundTripper
	// Timeout covers a whole call.
	Timeout time.Duration
}

func (r Relay) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	transfer, err := io.ReadAll(http.MaxBytesReader(w, req.Body, largestBody))
	if err != nil {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	// A deadline error does not say when it fired. Only "there never was a connection" is certain.
	var connected atomic.Bool
	ctx := httptrace.WithClientTrace(context.Background(), &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	status, reply, err := r.call(ctx, req.Header.Get("X-GUID"), transfer)
	var decision struct{ Result string }
	decided := err == nil && json.Unmarshal(reply, &decision) == nil && decision.Result != ""
	switch {
	case !connected.Load():
		w.WriteHeader(http.StatusServiceUnavailable)
	case decided && (status == http.StatusOK && decision.Result == "OK" || status == http.StatusUnprocessableEntity):
		w.WriteHeader(status)
		_, _ = w.Write(reply) // the channel may have left
	case status == http.StatusBadRequest || status == http.StatusInternalServerError:
		w.WriteHeader(http.StatusInternalServerError)
	default:
		w.WriteHeader(http.StatusGatewayTimeout)
	}
}

// call uses the transport, since a client would follow a redirect with a second POST.
func (r Relay) call(ctx context.Context, guid string, transfer []byte) (status int, reply []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.CoreURL+"/v1/transfers", bytes.NewReader(transfer))
	if err != nil {
		return 0, nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("X-GUID", guid)
	resp, err := r.Transport.RoundTrip(req)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	reply, err = io.ReadAll(io.LimitReader(resp.Body, largestBody))
	return resp.StatusCode, reply, err
}
