// Package link puts one time limit on every wait of an outgoing connection.
package link

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"time"
)

// DialFunc opens a connection, as net.Dialer's DialContext does.
type DialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// Dialer is how the pipeline reaches everything outside it.
type Dialer struct {
	Dial    DialFunc
	Timeout time.Duration
}

// DialContext opens a connection that closes itself when one read or write takes longer than Timeout.
// Client libraries have waits that no setting reaches (pgx lingers 15 s over a broken connection,
// and keeps its place in the pool meanwhile), so the limit sits below them.
func (d Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, d.Timeout)
	defer cancel()
	conn, err := d.Dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &boundedConn{conn, d.Timeout}, nil
}

// WithTLS is DialContext under TLS, or DialContext itself when config is nil.
func (d Dialer) WithTLS(config *tls.Config) DialFunc {
	if config == nil {
		return d.DialContext
	}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		named := config.Clone()
		var err error
		if named.ServerName, _, err = net.SplitHostPort(address); err != nil {
			return nil, err
		}
		conn, err := d.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return tls.Client(conn, named), nil
	}
}

// boundedConn uses timers because the deadlines belong to the library above.
type boundedConn struct {
	net.Conn
	timeout time.Duration
}

func (c *boundedConn) Read(p []byte) (int, error)  { return c.bounded(c.Conn.Read, p) }
func (c *boundedConn) Write(p []byte) (int, error) { return c.bounded(c.Conn.Write, p) }

func (c *boundedConn) bounded(transfer func([]byte) (int, error), p []byte) (int, error) {
	timer := time.AfterFunc(c.timeout, func() { _ = c.Close() })
	n, err := transfer(p)
	if !timer.Stop() && err != nil {
		err = fmt.Errorf("%s was silent for %s: %w", c.RemoteAddr(), c.timeout, os.ErrDeadlineExceeded)
	}
	return n, err
}
