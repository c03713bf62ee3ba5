package daemon

import (
	"bufio"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/fixtures/services/servicetest"
	"github.com/indoubt/indoubt/relay"
	"github.com/indoubt/indoubt/relay/wire"
)

// hub is a running daemon, with the addresses that it logged.
type hub struct {
	t             *testing.T
	listen, admin string
	format        wire.Format
	tls           *tls.Config
}

func start(t *testing.T, flags Flags) hub {
	t.Helper()
	flags.Listen, flags.Admin, flags.State = ":0", ":0", t.TempDir()
	log, out := io.Pipe()
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		if err := Run(t.Context(), flags, out); err != nil {
			t.Error(err)
		}
		_ = out.Close()
	})
	addresses := map[string]string{}
	for lines := json.NewDecoder(log); addresses[relay.LogStarted] == ""; {
		var line struct{ Msg, Listen string }
		must(t, lines.Decode(&line))
		addresses[line.Msg] = line.Listen
	}
	running.Go(func() { _, _ = io.Copy(io.Discard, log) })
	return hub{t: t, listen: addresses[relay.LogStarted], admin: addresses["admin.started"], format: wire.StandardChannel()}
}

// patient keeps a busy machine from turning an answer into E901.
var patient = relay.Timeouts{Connect: 20 * time.Second, Read: 20 * time.Second}

func serveBank(t *testing.T, config corebank.Config, secure *tls.Config) (*corebank.Bank, string) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	if secure != nil {
		ln = tls.NewListener(ln, secure)
	}
	bank := corebank.New(config)
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	serving.Go(func() { _ = bank.Serve(t.Context(), ln) })
	return bank, ln.Addr().String()
}

func transfer(n int) wire.Request {
	return wire.Request{Op: wire.OpTransfer, Key: fmt.Sprintf("%032d", n), SentAt: time.Now(),
		Transfer: wire.Transfer{From: "1", To: "2", Amount: 5, Currency: "KRW"}}
}

// ask returns no code if the exchange fails.
func (h hub) ask(req wire.Request) wire.Code {
	conn, err := net.Dial("tcp", h.listen)
	if err != nil {
		return ""
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(2 * time.Minute))
	if h.tls != nil {
		conn = tls.Client(conn, h.tls)
	}
	message, _ := h.format.AppendRequest(nil, req)
	if _, err := conn.Write(message); err != nil {
		return ""
	}
	reply, _ := h.format.ReadReply(bufio.NewReader(conn), req)
	return reply.Code
}

func (h hub) want(req wire.Request, want wire.Code) {
	h.t.Helper()
	if got := h.ask(req); got != want {
		h.t.Errorf("%s of %s got %q, want %q", req.Op, req.Key, got, want)
	}
}

func (h hub) wantPage(path string, parts ...string) {
	h.t.Helper()
	response, err := http.Get("http://" + h.admin + path)
	must(h.t, err)
	defer func() { _ = response.Body.Close() }()
	page, err := io.ReadAll(response.Body)
	must(h.t, err)
	for _, part := range parts {
		if response.StatusCode != http.StatusOK || !strings.Contains(string(page), part) {
			h.t.Errorf("%s (%s) lacks %q:\n%s", path, response.Status, part, page)
		}
	}
}

func TestTheHubOutlivesTheReaderOfItsLog(t *testing.T) {
	const stateVariable = "INDOUBT_TEST_HUB_STATE"
	if state := os.Getenv(stateVariable); state != "" {
		ctx, stop := context.WithCancel(t.Context())
		stop()
		must(t, Run(ctx, Flags{Listen: ":0", Core: "http://127.0.0.1:1", State: state}, os.Stderr))
		return
	}
	t.Parallel()
	reader, log, err := os.Pipe()
	must(t, err)
	must(t, reader.Close())
	defer func() { _ = log.Close() }()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env, child.Stderr = append(os.Environ(), stateVariable+"="+t.TempDir()), log
	if out, err := child.Output(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestAdminPages(t *testing.T) {
	t.Parallel()
	_, core := serveBank(t, corebank.Config{Format: wire.StandardCore(), Announce: func(_ string, call *corebank.Call) {
		if call.Request.Key == transfer(2).Key {
			call.Answer(corebank.Odd{Reply: wire.Reply{Status: http.StatusBadGateway}})
		}
	}}, nil)
	h := start(t, Flags{Core: "http://" + core, Timeouts: patient})
	h.want(transfer(1), wire.CodeOK)
	h.want(transfer(2), wire.CodeUnknown)
	h.wantPage("/healthz", "ok")
	h.wantPage("/in-doubt", `{"key":"`+transfer(2).Key+`","target":"core","attempt":1,`)
	h.wantPage("/metrics", `hub_answers_total{code="0000",op="transfer"} 1`, `hub_answers_total{code="E901",op="transfer"} 1`,
		`hub_answer_seconds_count{op="transfer"} 2`, `hub_calls_in_progress{target="core"} 0`, "hub_in_doubt 0")
}

func TestTheExampleRoutesEachCodeToItsTarget(t *testing.T) {
	t.Parallel()
	core, coreAddress := serveBank(t, corebank.Config{Format: wire.StandardCore()}, nil)
	const examplePath = "../../examples/hub/hub.yaml"
	s, err := load(Flags{Config: examplePath, State: "unused"})
	must(t, err)
	cards, cardsAddress := serveBank(t, corebank.Config{Format: s.config.Targets["cards"].Format}, nil)
	cards.SetStanding("1", corebank.Empty)
	example, err := os.ReadFile(examplePath)
	must(t, err)
	timeouts := patient
	timeouts.Budget, timeouts.Channel = time.Minute, time.Hour
	flags := Flags{Config: configFile(t, strings.Replace(string(example), "127.0.0.1:8081", cardsAddress, 1)), Core: "http://" + coreAddress, Timeouts: timeouts}
	h := start(t, flags)
	h.format = s.config.Channel
	card := transfer(2)
	card.Route = "CRD00001"
	h.want(transfer(1), wire.CodeOK)
	h.want(card, wire.CodeInsufficientFunds)
	h.want(wire.Request{Op: wire.OpLookup, Key: transfer(3).Key, SentAt: time.Now()}, wire.CodeVoided)
	if core.Stats().Calls != 1 || cards.Stats().Calls != 1 {
		t.Errorf("core has %+v and cards %+v", core.Stats(), cards.Stats())
	}
}

// selfSigned writes cert.pem and key.pem, and returns TLS that shows and demands that certificate.
func selfSigned(t *testing.T, dir string) *tls.Config {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	must(t, os.WriteFile(filepath.Join(dir, "cert.pem"), certPEM, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(certPEM)
	return &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: private}},
		RootCAs:      trusted, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert, ServerName: "127.0.0.1",
	}
}

func TestMutualTLSOnBothSides(t *testing.T) {
	t.Parallel()
	config := configFile(t, `tls: {cert: cert.pem, key: key.pem, client_ca: cert.pem}
targets: {core: {tls: {ca: cert.pem, cert: cert.pem, key: key.pem}}}`)
	mutual := selfSigned(t, filepath.Dir(config))
	bank, core := serveBank(t, corebank.Config{Format: wire.StandardCore()}, mutual)
	h := start(t, Flags{Config: config, Core: "https://" + core, Timeouts: patient})
	h.tls = mutual
	h.want(transfer(1), wire.CodeOK)
	h.want(transfer(2), wire.CodeOK)
	h.tls = &tls.Config{RootCAs: mutual.RootCAs, ServerName: mutual.ServerName}
	h.want(transfer(3), "")

	distrustful := start(t, Flags{Core: "https://" + core, Timeouts: patient})
	distrustful.want(transfer(4), wire.CodeNotSent)
	if got := bank.Stats().Calls; got != 2 {
		t.Errorf("the core had %d calls", got)
	}
}

func TestTwoHubsOnOnePostgreSQL(t *testing.T) {
	t.Parallel()
	held := transfer(1000)
	arrived := make(chan struct{})
	holding, release := context.WithCancel(t.Context())
	defer release()
	bank, core := serveBank(t, corebank.Config{Format: wire.StandardCore(), Announce: func(at string, call *corebank.Call) {
		if at == corebank.AtReceived && call.Request.Op == wire.OpTransfer && call.Request.Key == held.Key {
			close(arrived)
			<-holding.Done()
		}
	}}, nil)
	flags := Flags{Core: "http://" + core, Journal: servicetest.Postgres(t), Timeouts: patient}
	hubs := []hub{start(t, flags), start(t, flags)}

	const keys = 50
	var channels sync.WaitGroup
	for n := range keys {
		for _, h := range hubs {
			channels.Go(func() {
				if code := h.ask(transfer(n)); code != wire.CodeOK && code != wire.CodeUnknown {
					t.Errorf("transfer %d got %q", n, code)
				}
			})
		}
		channels.Wait()
		hubs[n%2].want(transfer(n), wire.CodeOK)
	}

	lookup := wire.Request{Op: wire.OpLookup, Key: held.Key, SentAt: time.Now()}
	channels.Go(func() { hubs[0].want(held, wire.CodeOK) })
	select {
	case <-arrived:
	case <-time.After(time.Minute):
		t.Error("the held transfer never reached the core")
	}
	hubs[1].want(held, wire.CodeUnknown)
	hubs[1].want(lookup, wire.CodeUnknown)
	release()
	channels.Wait()
	hubs[1].want(lookup, wire.CodeOK)
	if got := bank.Stats().Counts; got != (corebank.Counts{Calls: keys + 1, Postings: keys + 1}) {
		t.Errorf("the core has %+v", got)
	}
}
