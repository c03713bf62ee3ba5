package chaos_test

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"go.uber.org/goleak"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/reports/history"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const core = history.LinkCore

// rig is a link to a server that answers each line with "re " and the line.
type rig struct {
	*WithT
	t        *testing.T
	injector *chaos.Injector
	recorder *history.Recorder
	link     *chaos.Link
	received chan string
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{WithT: NewWithT(t), t: t, recorder: history.NewRecorder(), received: make(chan string, 100)}
	r.injector = chaos.NewInjector(chaos.Loopback{}, r.recorder)
	listener, err := chaos.Loopback{}.Listen("")
	r.Expect(err).NotTo(HaveOccurred())
	r.link, err = r.injector.Open(core, listener.Addr().String, chaos.Exchanges(func(head []byte) string { return string(head[:1]) }))
	r.Expect(err).NotTo(HaveOccurred())
	var serving sync.WaitGroup
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			serving.Go(func() { r.serve(conn) })
		}
	})
	t.Cleanup(func() { r.injector.Close(); listener.Close(); serving.Wait() })
	return r
}

func (r *rig) serve(conn net.Conn) {
	defer conn.Close()
	lines := bufio.NewReader(conn)
	for line, err := lines.ReadString('\n'); err == nil; line, err = lines.ReadString('\n') {
		for _, at := range []string{chaos.AtReceived, chaos.AtCommitted} {
			r.injector.Reach(chaos.Point{Link: core, At: at, Of: line[:1], Peer: conn.RemoteAddr().String()})
		}
		// Only now, or this line's points could take the fault that a test arms for the next.
		r.received <- line
		_, _ = io.WriteString(conn, "re "+line)
	}
}

// next is the next line that the server has handled.
func (r *rig) next() (line string) {
	r.Eventually(r.received).WithTimeout(time.Minute).WithPolling(time.Millisecond).Should(Receive(&line))
	return line
}

type client struct {
	net.Conn
	*bufio.Reader
}

func (r *rig) dial() client {
	conn, err := net.Dial("tcp", r.link.Addr())
	r.Expect(err).NotTo(HaveOccurred())
	r.Expect(conn.SetDeadline(time.Now().Add(time.Minute))).To(Succeed())
	r.t.Cleanup(func() { conn.Close() })
	return client{conn, bufio.NewReader(conn)}
}

func (c client) say(line string) { _, _ = io.WriteString(c.Conn, line+"\n") }

func (c client) ask(line string) (string, error) {
	c.say(line)
	return c.ReadString('\n')
}

func (r *rig) fired() []history.Fired {
	return history.All[history.Fired](history.History{Events: r.recorder.Events()})
}

func (r *rig) awaitFired() {
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	defer cancel()
	_, err := r.recorder.Await(ctx, 0, func(e history.Event) bool { _, ok := e.Fact.(history.Fired); return ok })
	r.Expect(err).NotTo(HaveOccurred())
}

func TestResetAndCloseAreToldApartOnOneLink(t *testing.T) {
	r := newRig(t)
	for _, at := range []string{chaos.AtRequest, chaos.AtReceived, chaos.AtCommitted, chaos.AtReply} {
		for action, want := range map[history.Action]error{history.ActionReset: syscall.ECONNRESET, history.ActionClose: io.EOF} {
			for _, age := range []chaos.Age{chaos.Fresh, chaos.Reused} {
				c := r.dial()
				if age == chaos.Reused {
					r.Expect(c.ask("warm")).To(Equal("re warm\n"))
					r.next()
				}
				r.injector.Arm(chaos.Fault{Link: core, At: at, On: age, Of: "p", Action: action})
				reply, err := c.ask("pay")
				r.Expect(err).To(MatchError(want), "%s at %s on a %s connection", action, at, age)
				r.Expect(reply).To(BeEmpty())
				if at != chaos.AtRequest {
					r.Expect(r.next()).To(Equal("pay\n"))
				}
				r.Expect(r.received).To(BeEmpty())
			}
		}
	}
	r.Expect(r.fired()).To(HaveLen(16))
}

func TestFaultTakesOnlyItsOwnMessages(t *testing.T) {
	r := newRig(t)
	r.injector.Arm(chaos.Fault{Link: core, At: chaos.AtCommitted, Of: "p", Nth: 2, Times: 2, Action: history.ActionClose})
	var lost []string
	for _, line := range []string{"p1", "ask", "p2", "ask", "p3", "p4"} {
		if _, err := r.dial().ask(line); err != nil {
			lost = append(lost, line)
		}
	}
	r.Expect(lost).To(Equal([]string{"p2", "p3"}))
}

func TestFaultForReusedConnectionPassesOverFreshOnes(t *testing.T) {
	r := newRig(t)
	r.injector.Arm(chaos.Fault{Link: core, At: chaos.AtCommitted, On: chaos.Reused, Action: history.ActionReset})
	r.Expect(r.dial().ask("pay")).To(Equal("re pay\n"))
	r.Expect(r.fired()).To(BeEmpty())
	r.Expect(history.All[history.Unsuited](history.History{Events: r.recorder.Events()})).To(HaveLen(1))
}

func TestCutPassesExactlyItsBytes(t *testing.T) {
	r := newRig(t)
	for bytes, want := range map[int]string{0: "", 4: "re p", -2: "re paymen"} {
		r.injector.Arm(chaos.Fault{Link: core, At: chaos.AtReply, Action: history.ActionCut, Bytes: bytes})
		reply, err := r.dial().ask("payment")
		r.Expect(err).To(MatchError(io.EOF))
		r.Expect(reply).To(Equal(want))
	}
	r.Expect(r.fired()).To(HaveLen(3))
}

func TestCutBeyondTheMessageDoesNotFire(t *testing.T) {
	r := newRig(t)
	r.injector.Arm(chaos.Fault{Link: core, At: chaos.AtReply, Action: history.ActionCut, Bytes: 10})
	c := r.dial()
	r.Expect(c.ask("pay")).To(Equal("re pay\n"))
	r.Expect(c.ask("pay")).To(Equal("re pay\n"))
	r.Expect(r.fired()).To(BeEmpty())
}

func TestHeldRequestArrivesAfterItsClientHasGone(t *testing.T) {
	for _, fault := range []chaos.Fault{{Action: history.ActionStall, Bytes: 2}, {Action: history.ActionLatency, For: time.Hour}} {
		t.Run(string(fault.Action), func(t *testing.T) {
			r := newRig(t)
			fault.Link, fault.At = core, chaos.AtRequest
			r.injector.Arm(fault)
			c := r.dial()
			c.say("pay")
			r.awaitFired()
			c.Close()
			r.Expect(r.dial().ask("other")).To(Equal("re other\n"))
			r.Expect(r.next()).To(Equal("other\n"))
			// Not even a port that shuts may lose it.
			r.injector.Arm(chaos.Fault{Link: core, At: chaos.AtConnecting, Action: history.ActionRefuse})
			r.Expect(r.received).To(BeEmpty())
			r.injector.Heal()
			r.Expect(r.next()).To(Equal("pay\n"))
		})
	}
}

func TestSlowFaultsLoseNothing(t *testing.T) {
	r := newRig(t)
	line := strings.Repeat("x", 200)
	for _, fault := range []chaos.Fault{
		{Action: history.ActionSlice, Bytes: 8}, {Action: history.ActionBandwidth, Rate: 10}, {Action: history.ActionLatency, For: 20 * time.Millisecond},
	} {
		fault.Link, fault.At = core, chaos.AtReply
		r.injector.Arm(fault)
		start := time.Now()
		r.Expect(r.dial().ask(line)).To(Equal("re " + line + "\n"))
		r.Expect(time.Since(start)).To(BeNumerically(">=", 15*time.Millisecond), "%s had no effect", fault.Action)
	}
}

func TestShutPortRefusesOrHangsUntilHealed(t *testing.T) {
	r := newRig(t)
	for action, want := range map[history.Action]OmegaMatcher{
		history.ActionRefuse:    MatchError(syscall.ECONNREFUSED),
		history.ActionBlackhole: Satisfy(os.IsTimeout),
	} {
		idle := r.dial()
		r.Expect(idle.ask("warm")).To(Equal("re warm\n"))
		r.injector.Arm(chaos.Fault{Link: core, At: chaos.AtConnecting, Action: action})
		_, err := idle.ReadByte()
		r.Expect(err).To(MatchError(io.EOF))
		for range 3 {
			patience := 30 * time.Millisecond
			if action == history.ActionRefuse {
				patience = time.Minute
			}
			_, err = net.DialTimeout("tcp", r.link.Addr(), patience)
			r.Expect(err).To(want)
		}
		r.injector.Heal(core)
		r.Expect(r.dial().ask("pay")).To(Equal("re pay\n"))
	}
	r.Expect(r.link.Opened()).To(Equal(4))
}

func TestPortShutAtNthCallStillAnswersTheOneBefore(t *testing.T) {
	r := newRig(t)
	r.injector.Arm(chaos.Fault{Link: core, At: chaos.AtConnecting, Nth: 3, Action: history.ActionRefuse})
	c := r.dial()
	r.Expect(c.ask("one")).To(Equal("re one\n"))
	r.Expect(c.ask("two")).To(Equal("re two\n"))
	_, err := c.ask("three")
	r.Expect(err).To(HaveOccurred())
	r.Expect(r.received).To(HaveLen(2))
	_, err = net.Dial("tcp", r.link.Addr())
	r.Expect(err).To(MatchError(syscall.ECONNREFUSED))
}

func TestHealEndsAFaultThatIsNotYetInPlace(t *testing.T) {
	r := newRig(t)
	for _, action := range []history.Action{history.ActionStall, history.ActionRefuse} {
		r.injector.Arm(chaos.Fault{Link: core, At: chaos.AtRequest, Act: func(chaos.Fixture) string { r.injector.Heal(); return "healed" }})
		r.injector.Arm(chaos.Fault{Link: core, At: chaos.AtRequest, Action: action})
		for range 2 {
			r.Expect(r.dial().ask("pay")).To(Equal("re pay\n"), "%s", action)
		}
	}
	r.Expect(r.fired()).To(HaveLen(2))
}

func TestShutPortEndsAConnectionThatWasStillBeingMade(t *testing.T) {
	r := newRig(t)
	const name = history.LinkChannel
	var err error
	server := r.link.Addr()
	r.link, err = r.injector.Open(name, func() string {
		r.injector.Arm(chaos.Fault{Link: name, At: chaos.AtConnecting, Action: history.ActionRefuse})
		return server
	}, chaos.Exchanges(func([]byte) string { return "" }))
	r.Expect(err).NotTo(HaveOccurred())
	_, err = r.dial().ReadByte()
	r.Expect(err).To(MatchError(io.EOF))
}

func TestContinueIsNotTheReply(t *testing.T) {
	r := newRig(t)
	const proceed = "HTTP/1.1 100 Continue\r\n\r\n"
	listener, err := chaos.Loopback{}.Listen("")
	r.Expect(err).NotTo(HaveOccurred())
	defer listener.Close()
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		lines := bufio.NewReader(conn)
		for _, answer := range []string{proceed, "HTTP/1.1 200 OK\r\n\r\n"} {
			_, _ = lines.ReadString('\n')
			_, _ = io.WriteString(conn, answer)
		}
	}()
	r.link, err = r.injector.Open(history.LinkChannel, listener.Addr().String, chaos.Exchanges(func([]byte) string { return "transfer" }))
	r.Expect(err).NotTo(HaveOccurred())
	r.injector.Arm(chaos.Fault{Link: history.LinkChannel, At: chaos.AtReply, On: chaos.Fresh, Action: history.ActionCut, Bytes: 12})
	c := r.dial()
	c.say("head")
	r.Expect(c.Peek(len(proceed))).To(BeEquivalentTo(proceed))
	c.say("body")
	r.Expect(io.ReadAll(c.Reader)).To(BeEquivalentTo(proceed + "HTTP/1.1 200"))
}

func TestClientThatStopsSendingGetsItsReply(t *testing.T) {
	r := newRig(t)
	c := r.dial()
	c.say("pay")
	r.Expect(c.Conn.(*net.TCPConn).CloseWrite()).To(Succeed())
	r.Expect(io.ReadAll(c.Reader)).To(BeEquivalentTo("re pay\n"))
}

func TestCloseEndsAStalledConnection(t *testing.T) {
	r := newRig(t)
	r.injector.Arm(chaos.Fault{Link: core, At: chaos.AtReply, Action: history.ActionStall})
	c := r.dial()
	c.say("pay")
	r.awaitFired()
	r.injector.Close()
	_, err := c.ReadByte()
	r.Expect(err).To(MatchError(io.EOF))
}
