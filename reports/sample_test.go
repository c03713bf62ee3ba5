package reports_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/attest"
	"github.com/indoubt/indoubt/reports/history"
)

var noon = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

// script writes a relay's history by hand, one event a millisecond.
type script struct {
	history.History
	requests, calls int
}

func newScript(name string) *script {
	return &script{History: history.History{Inputs: history.Inputs{
		Scenario: name, About: "A transfer meets trouble.", Kind: history.KindRelay, Seed: 7, StartedAt: noon,
		Timeouts: history.Timeouts{Connect: time.Second, Read: 2 * time.Second, Answer: 4 * time.Second},
	}}}
}

func (s *script) add(facts ...history.Fact) *script {
	for _, fact := range facts {
		s.Events = append(s.Events, history.Event{At: s.Duration() + time.Millisecond, Fact: fact})
	}
	return s
}

// transfer sends one intent, which the relay passes on once for each posting. A second one follows a reset.
func (s *script) transfer(intent, memo string, postings int) *script {
	s.requests++
	key := fmt.Sprintf("K%031d", s.requests)
	details := history.Transfer{From: "11000000000001", To: "22000000000002", Amount: 50_000, Currency: "KRW", Memo: memo}
	s.add(history.Sent{Request: s.requests, Name: intent, Intent: intent, Op: history.OpTransfer, Key: key, Transfer: details})
	var id string
	for n := range postings {
		if n > 0 {
			s.add(history.Armed{Fault: s.calls, Link: history.LinkCore, At: "committed", Action: history.ActionReset},
				history.Fired{Fault: s.calls, Link: history.LinkCore, At: "committed", Action: history.ActionReset, Evidence: "sent RST"})
		}
		s.calls++
		id = fmt.Sprintf("T%015d", s.calls)
		s.add(history.Received{Call: s.calls, Op: history.OpTransfer, Key: key, Transfer: details},
			history.Posted{Call: s.calls, Key: key, Transfer: details, TransactionID: id},
			history.Replied{Call: s.calls, Code: "0000", Status: 200})
	}
	return s.add(history.Answered{Request: s.requests, Outcome: history.OutcomePosted, Code: "0000", Key: &key, TransactionID: &id})
}

func (s *script) end() history.History {
	return s.add(history.Watched{Quiet: 2 * time.Second}, history.Ended{}).History
}

func passing(name string) history.History { return newScript(name).transfer("rent", "May", 1).end() }
func failing(name string) history.History { return newScript(name).transfer("rent", "May", 2).end() }

func skipped(name string) history.History {
	return newScript(name).add(history.Skipped{Reason: "the target does not claim lookup"}).History
}

func unfired(name string) history.History {
	return newScript(name).add(history.Armed{Fault: 1, Link: history.LinkCore, At: "reply", Action: history.ActionCut}).transfer("rent", "", 1).end()
}

// late has one finding, which rests on the clock: a request is never answered.
func late(name string) history.History {
	s := newScript(name).transfer("warmup", "", 1)
	s.add(history.Sent{Request: 2, Name: "rent", Intent: "rent", Op: history.OpTransfer, Key: "LATE", Transfer: history.Transfer{Amount: 1}})
	s.Events = append(s.Events, history.Event{At: 5 * time.Second, Fact: history.GaveUp{Request: 2, Reason: "timeout", TimedOut: true}})
	return s.end()
}

func confirming(h history.History) history.History {
	h.Inputs.Confirming = true
	return h
}

func waived(name string, lastDay time.Time) history.History {
	h := failing(name)
	for _, check := range []string{"duplicate-transfer", "duplicate-call"} {
		h.Inputs.Waivers = append(h.Inputs.Waivers, history.Waiver{
			Check: check, Scenario: name, Reason: "The retry goes with the next release", Owner: "payments team", Expires: lastDay,
		})
	}
	return h
}

// record makes a run that planned exactly these histories.
func record(histories ...history.History) reports.Record {
	run := history.Run{
		Command: "run", Version: "1.0.0", Seed: 7, StartedAt: noon, EndedAt: noon.Add(9 * time.Second),
		Target: history.Target{Name: "payments-hub", Kind: history.KindRelay, Ref: "hub.yaml", Digest: attest.Digest([]byte("hub"))},
	}
	for _, h := range histories {
		if !h.Inputs.Confirming {
			run.Planned = append(run.Planned, h.Inputs.Scenario)
		}
	}
	return reports.Record{Run: run, Histories: histories}
}

// mixed has a scenario of every sort.
func mixed() reports.Record {
	return record(passing("healthy"), failing("reply-lost"), skipped("lookup"), unfired("cut"),
		waived("old-retry", noon), late("slow"), confirming(passing("slow")))
}

func write(t testing.TB, rec reports.Record, opts reports.Options) string {
	t.Helper()
	dir := t.TempDir()
	_, err := reports.Write(dir, rec, opts)
	must(t, err)
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(data)
}

func put(t testing.TB, dir, name, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
}

func newKey(t testing.TB) *attest.Key {
	t.Helper()
	_, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	key, err := attest.Parse(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	must(t, err)
	return key
}

func verify(t testing.TB, dir string, key *attest.Key) reports.Verification {
	t.Helper()
	v, err := reports.Verify(dir, key)
	must(t, err)
	return v
}

func holds(t testing.TB, dir string, key *attest.Key) reports.Verification {
	t.Helper()
	v := verify(t, dir, key)
	if len(v.Problems) > 0 {
		t.Fatalf("the report does not hold: %q", v.Problems)
	}
	return v
}
