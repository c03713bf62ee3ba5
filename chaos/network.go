// Package chaos breaks network links at chosen protocol points. Every byte of a link runs through
// an embedded Toxiproxy, and a fault is a toxic that is applied to one message of one connection.
package chaos

import (
	"context"
	"net"
)

// Network is where a world's listeners and connections live: loopback, or memory in virtual time.
type Network interface {
	// Listen listens on an address. An empty address picks a free one.
	Listen(addr string) (net.Listener, error)
	// Dial connects. Each connection has a local address of its own, which is how a link knows it.
	Dial(ctx context.Context, addr string) (net.Conn, error)
	// Port makes a link's listener.
	Port() (Port, error)
}

// Port is a listener that can stop taking connections while it keeps its address. Accept waits
// through such a time. If its connections have SetLinger, they can be reset.
type Port interface {
	net.Listener
	// Refuse returns once connects are seen to be refused.
	Refuse() error
	// Blackhole returns once connects are seen to hang.
	Blackhole() error
	// Open takes connections again.
	Open() error
}

// Loopback is the real network on 127.0.0.1.
type Loopback struct{}

// Listen implements Network.
func (Loopback) Listen(addr string) (net.Listener, error) {
	if addr == "" {
		addr = "127.0.0.1:0"
	}
	return net.Listen("tcp", addr)
}

// Dial implements Network.
func (Loopback) Dial(ctx context.Context, addr string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", addr)
}

// Port implements Network.
func (Loopback) Port() (Port, error) { return newSocketPort() }
