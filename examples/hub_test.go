package examples_test

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/relay/wire"
)

var hubKills = flag.Int("kills", 5, "how often TestHubSurvivesKillsUnderLoad kills the hub")

// hubTargetFile returns the example's target file in a checkout whose bin/ has the binary.
func hubTargetFile(t testing.TB) string {
	t.Helper()
	checkout := t.TempDir()
	example := filepath.Join(checkout, "examples", "hub")
	must(t, os.CopyFS(example, os.DirFS("hub")))
	must(t, os.Mkdir(filepath.Join(checkout, "bin"), 0o755))
	must(t, os.Symlink(binary(t), filepath.Join(checkout, "bin", "indoubt")))
	return filepath.Join(example, "target.yaml")
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestHubPassesAsACommand(t *testing.T) {
	skipped := runCommand(t, hubTargetFile(t)).exits(exitPass).report().with("skipped")
	// That one is for another kind of core.
	if !slices.Equal(skipped, []string{"error-after-commit"}) {
		t.Errorf("it skipped %v", skipped)
	}
}

// serveBank runs core banking for as long as the test, and returns the variables that point at it.
func serveBank(t testing.TB) (*corebank.Bank, target.Vars) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	bank := corebank.New(corebank.Config{Format: wire.StandardCore()})
	var serving sync.WaitGroup
	serving.Go(func() { _ = bank.Serve(t.Context(), ln) })
	t.Cleanup(serving.Wait)
	host, port, _ := net.SplitHostPort(ln.Addr().String())
	return bank, target.Vars{target.CoreHost: host, target.CorePort: port, target.CoreURL: "http://" + ln.Addr().String()}
}

func startRelay(t testing.TB, file string, core target.Vars) *target.Instance {
	t.Helper()
	system, err := target.Load(file)
	must(t, err)
	instance, err := system.Start(t.Context(), target.Surroundings{Vars: core})
	must(t, err)
	t.Cleanup(instance.Stop)
	return instance
}

// teller is a channel with one connection, which it makes again after an error.
type teller struct {
	addr   string
	format wire.Format
	conn   net.Conn
	in     *bufio.Reader
	out    []byte
}

func (c *teller) ask(req wire.Request) (reply wire.Reply, err error) {
	if c.conn == nil {
		if c.conn, err = net.Dial("tcp", c.addr); err != nil {
			return reply, err
		}
		c.in = bufio.NewReader(c.conn)
	}
	if c.out, err = c.format.AppendRequest(c.out[:0], req); err == nil {
		_, err = c.conn.Write(c.out)
	}
	if err == nil {
		reply, err = c.format.ReadReply(c.in, req)
	}
	if err != nil || reply.Close {
		c.hangUp()
	}
	return reply, err
}

func (c *teller) hangUp() {
	if c.conn != nil {
		c.conn.Close()
		c.conn = nil
	}
}

// numbered returns the nth transfer. Its key is scattered as a GUID is, which costs a journal most.
func numbered(n uint64) wire.Request {
	return wire.Request{
		Op: wire.OpTransfer, Key: fmt.Sprintf("%016x%016x", n*0x9e3779b97f4a7c15, n), Channel: "ATM", SentAt: time.Now(),
		Transfer: wire.Transfer{From: "11022233344455", To: "99088877766655", Amount: 1000, Currency: "KRW", Memo: "rent"},
	}
}

// pursue resends and looks up in turn until it has a definite answer. It reports whether it had to.
func (c *teller) pursue(ctx context.Context, req wire.Request) (wire.Reply, bool) {
	for try := 0; ctx.Err() == nil; try++ {
		next := req
		if try%2 == 0 && try > 0 {
			next = wire.Request{Op: wire.OpLookup, Key: req.Key, Channel: req.Channel, SentAt: req.SentAt}
		}
		reply, err := c.ask(next)
		if err == nil && reply.Code != wire.CodeUnknown {
			return reply, try > 0
		}
		if err != nil {
			time.Sleep(5 * time.Millisecond) // the hub is down
		}
	}
	return wire.Reply{}, true
}

func TestHubSurvivesKillsUnderLoad(t *testing.T) {
	const tellers = 32
	bank, core := serveBank(t)
	hub := startRelay(t, hubTargetFile(t), core)
	type outcome struct {
		req     wire.Request
		reply   wire.Reply
		pursued bool
	}
	outcomes := make([][]outcome, tellers)
	load, stopLoad := context.WithCancel(t.Context())
	defer stopLoad()
	answered := make(chan struct{}, 1)
	var sending sync.WaitGroup
	for i := range outcomes {
		sending.Go(func() {
			c := &teller{addr: hub.Addr(), format: wire.StandardChannel()}
			defer c.hangUp()
			for n := uint64(i); load.Err() == nil; n += tellers {
				req := numbered(n)
				reply, pursued := c.pursue(t.Context(), req)
				outcomes[i] = append(outcomes[i], outcome{req, reply, pursued})
				select {
				case answered <- struct{}{}:
				default:
				}
			}
		})
	}
	for kill := range *hubKills {
		for range 50 + kill*37%100 {
			<-answered
		}
		must(t, hub.Restart(t.Context()))
	}
	stopLoad()
	sending.Wait()

	c := &teller{addr: hub.Addr(), format: wire.StandardChannel()}
	defer c.hangUp()
	stats, codes, cut := bank.Stats(), map[wire.Code]int{}, 0
	for _, own := range outcomes {
		for _, o := range own {
			codes[o.reply.Code]++
			counts := stats.ByGUID[o.req.Key]
			if counts.Calls > 1 || (counts.Postings == 1) != (o.reply.Code == wire.CodeOK) {
				t.Errorf("%s was answered %s, and the core has %+v", o.req.Key, o.reply.Code, counts)
			}
			if o.pursued {
				cut++
			}
			if again, err := c.ask(o.req); again.Code != o.reply.Code || again.Receipt != o.reply.Receipt {
				t.Errorf("%s was answered %+v, and later %+v, %v", o.req.Key, o.reply, again, err)
			}
		}
	}
	t.Logf("%d kills cut %d transfers; the answers were %v", *hubKills, cut, codes)
	if cut == 0 || bank.Stats().Postings != codes[wire.CodeOK] {
		t.Errorf("the core has %d postings", bank.Stats().Postings)
	}
}
