package sim_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"runtime"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/chaos/sim"
)

type tcpConn interface {
	net.Conn
	CloseWrite() error
	SetLinger(seconds int) error
}

// script does something with a connection and its port, and notes every result.
type script struct {
	network        chaos.Network
	port           chaos.Port
	client, server tcpConn
	notes          []string
}

var address = regexp.MustCompile(`[\d.]+:\d+`)

func (s *script) note(data string, err error) {
	var timeout net.Error
	note := fmt.Sprintf("%q %v timeout=%v", data, err, errors.As(err, &timeout) && timeout.Timeout())
	for _, known := range []error{io.EOF, net.ErrClosed, context.Canceled} {
		note += fmt.Sprint(" ", errors.Is(err, known))
	}
	s.notes = append(s.notes, address.ReplaceAllString(note, "ADDR"))
}

// rest lets packets arrive. There is no event to wait for: which one comes is what is being compared.
func (*script) rest() { time.Sleep(100 * time.Millisecond) }

func (s *script) read(c net.Conn) {
	buf := make([]byte, 4)
	n, err := c.Read(buf)
	s.note(string(buf[:n]), err)
}

func (s *script) write(c net.Conn, text string) {
	_, err := io.WriteString(c, text)
	s.note("", err)
	s.rest()
}

func (s *script) close(c io.Closer) { s.note("", c.Close()); s.rest() }

func (s *script) reset(c tcpConn) { s.note("", c.SetLinger(0)); s.close(c) }

func (s *script) dial(patience time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := s.network.Dial(ctx, s.port.Addr().String())
	if s.note("", err); err == nil {
		conn.Close()
	}
}

func play(network chaos.Network, steps func(*script)) ([]string, error) {
	port, err := network.Port()
	if err != nil {
		return nil, err
	}
	defer func() { _ = port.Close() }()
	client, err := network.Dial(context.Background(), port.Addr().String())
	if err != nil {
		return nil, err
	}
	defer client.Close()
	server, err := port.Accept()
	if err != nil {
		return nil, err
	}
	defer server.Close()
	// A read that nothing answers must fail the test, not hang it.
	defer time.AfterFunc(time.Minute, func() { client.Close(); server.Close() }).Stop()
	s := &script{network: network, port: port, client: client.(tcpConn), server: server.(tcpConn)}
	steps(s)
	return s.notes, nil
}

func scripts() map[string]func(*script) {
	return map[string]func(*script){
		"writes join and reads split": func(s *script) {
			s.write(s.client, "abc")
			s.write(s.client, "def")
			s.read(s.server)
			s.read(s.server)
		},
		"FIN follows the data":    func(s *script) { s.write(s.server, "ab"); s.close(s.server); s.read(s.client); s.read(s.client) },
		"RST follows the data":    func(s *script) { s.write(s.server, "ab"); s.reset(s.server); s.read(s.client); s.read(s.client) },
		"RST is reported once":    func(s *script) { s.reset(s.server); s.read(s.client); s.read(s.client); s.write(s.client, "a") },
		"a write meets RST":       func(s *script) { s.reset(s.server); s.write(s.client, "a"); s.write(s.client, "b"); s.read(s.client) },
		"a write after FIN":       func(s *script) { s.close(s.server); s.write(s.client, "a"); s.read(s.client); s.write(s.client, "b") },
		"closing on unread bytes": func(s *script) { s.write(s.client, "a"); s.close(s.server); s.read(s.client) },
		"use after close":         func(s *script) { s.close(s.client); s.read(s.client); s.write(s.client, "a"); s.close(s.client) },
		"half close": func(s *script) {
			s.note("", s.client.CloseWrite())
			s.read(s.server)
			s.write(s.server, "ab")
			s.read(s.client)
			s.write(s.client, "a")
		},
		"a close ends a read": func(s *script) { time.AfterFunc(time.Millisecond, func() { s.client.Close() }); s.read(s.client) },
		"a deadline passes and is lifted": func(s *script) {
			s.note("", s.client.SetDeadline(time.Now().Add(time.Millisecond)))
			s.read(s.client)
			s.write(s.server, "a")
			s.read(s.client)
			s.write(s.client, "a")
			s.note("", s.client.SetDeadline(time.Time{}))
			s.read(s.client)
		},
		"a deadline reaches a read under way": func(s *script) {
			time.AfterFunc(time.Millisecond, func() { _ = s.client.SetReadDeadline(time.Now().Add(time.Millisecond)) })
			s.read(s.client)
		},
		"refused, then open": func(s *script) {
			s.note("", s.port.Refuse())
			s.dial(time.Minute)
			s.note("", s.port.Open())
			s.dial(time.Minute)
		},
		// No rest here, in which another test could be given the port.
		"a closed port refuses": func(s *script) { s.note("", s.port.Close()); s.dial(time.Minute) },
		"a connect hangs":       func(s *script) { s.note("", s.port.Blackhole()); s.dial(100 * time.Millisecond) },
		"a hanging connect outlasts the heal": func(s *script) {
			s.note("", s.port.Blackhole())
			time.AfterFunc(100*time.Millisecond, func() { _ = s.port.Open() })
			s.dial(time.Minute)
		},
	}
}

func TestResultsAndErrorsAreThoseOfLinux(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the simulated network follows Linux")
	}
	for name, steps := range scripts() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			want, err := play(chaos.Loopback{}, steps)
			g.Expect(err).NotTo(HaveOccurred())
			var got []string
			g.Expect(sim.Simulation{}.Run(t.Context(), func(_ context.Context, n *sim.Network) { got, err = play(n, steps) })).To(Succeed())
			g.Expect(got, err).To(Equal(want))
		})
	}
}

func TestAHangingConnectFollowsTheRetransmits(t *testing.T) {
	for healAfter, want := range map[time.Duration]time.Duration{time.Second / 2: time.Second, 4 * time.Second: 7 * time.Second, time.Hour: 127 * time.Second} {
		var took time.Duration
		var err error
		g := NewWithT(t)
		g.Expect(sim.Simulation{}.Run(t.Context(), func(ctx context.Context, n *sim.Network) {
			port, _ := n.Port()
			_ = port.Blackhole()
			defer time.AfterFunc(healAfter, func() { _ = port.Open() }).Stop()
			began := time.Now()
			_, err = n.Dial(ctx, port.Addr().String())
			took = time.Since(began)
		})).To(Succeed())
		g.Expect(took).To(BeNumerically("~", want, 2*time.Millisecond))
		g.Expect(os.IsTimeout(err)).To(Equal(healAfter == time.Hour))
	}
}

func TestAnAddressHasOneListenerAtATime(t *testing.T) {
	var taken, freed error
	g := NewWithT(t)
	g.Expect(sim.Simulation{}.Run(t.Context(), func(_ context.Context, n *sim.Network) {
		first, _ := n.Listen("")
		_, taken = n.Listen(first.Addr().String())
		first.Close()
		_, freed = n.Listen(first.Addr().String())
	})).To(Succeed())
	g.Expect(taken).To(MatchError(ContainSubstring("address already in use")))
	g.Expect(freed).NotTo(HaveOccurred())
}

func TestGoroutinesThatRemainTakeNothingFromARun(t *testing.T) {
	NewWithT(t).Expect(sim.Simulation{}.Run(t.Context(), func(context.Context, *sim.Network) {
		go func() { select {} }()
	})).To(Succeed())
}
