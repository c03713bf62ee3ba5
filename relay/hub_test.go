package relay_test

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/relay"
	"github.com/indoubt/indoubt/relay/journal"
	"github.com/indoubt/indoubt/relay/wire"
)

func TestAResendGetsTheRecordedAnswerEvenAfterARestart(t *testing.T) {
	simulate(t, func(w *world) {
		w.start()
		first := w.want(transfer(1), wire.CodeOK)
		w.stop()
		w.refuses.Store(true)
		time.Sleep(time.Hour)
		w.start()
		for _, req := range []wire.Request{transfer(1), lookup(1)} {
			if again := w.want(req, wire.CodeOK); again.Receipt != first.Receipt {
				w.t.Errorf("%s got %+v, want %+v", req.Op, again.Receipt, first.Receipt)
			}
		}
		w.wantCounts(1, 1)
	})
}

func TestAKeyWithOtherDetailsIsRefused(t *testing.T) {
	simulate(t, func(w *world) {
		w.start()
		w.want(transfer(1), wire.CodeOK)
		for _, change := range []func(*wire.Transfer){
			func(t *wire.Transfer) { t.From = "1" },
			func(t *wire.Transfer) { t.To = "2" },
			func(t *wire.Transfer) { t.From, t.To = t.To, t.From },
			func(t *wire.Transfer) { t.Amount += 1 << 32 },
			func(t *wire.Transfer) { t.Currency = "USD" },
			func(t *wire.Transfer) { t.Memo += "!" },
		} {
			req := transfer(1)
			change(&req.Transfer)
			w.want(req, wire.CodeKeyReused)
		}
		w.wantCounts(1, 1)
	})
}

func TestALateCommitIsUnknownUntilItIsDecided(t *testing.T) {
	simulate(t, func(w *world) {
		w.onTransfer(corebank.AtReceived, func(call *corebank.Call) { call.Delay(4 * time.Second) })
		w.start()
		w.want(transfer(1), wire.CodeUnknown)
		w.refuses.Store(true)
		w.want(transfer(1), wire.CodeUnknown)
		w.want(lookup(1), wire.CodeUnknown)
		w.refuses.Store(false)
		w.want(lookup(1), wire.CodeUnknown)
		time.Sleep(3 * time.Second)
		w.want(lookup(1), wire.CodeOK)
		w.want(transfer(1), wire.CodeOK)
		w.wantCounts(1, 1)
	})
}

func TestAResendAfterNotSentCallsAgain(t *testing.T) {
	simulate(t, func(w *world) {
		w.start()
		w.refuses.Store(true)
		w.want(transfer(1), wire.CodeNotSent)
		w.want(transfer(2), wire.CodeNotSent)
		w.refuses.Store(false)
		w.want(transfer(1), wire.CodeOK)
		w.want(lookup(2), wire.CodeVoided)
		w.want(transfer(2), wire.CodeVoided)
		w.wantCounts(1, 1)
	})
}

func TestALookupOfAnUnseenKeyVoidsItAtTheCore(t *testing.T) {
	simulate(t, func(w *world) {
		w.start()
		w.want(lookup(1), wire.CodeVoided)
		w.stop()
		w.journal = &journal.Memory{}
		w.start()
		w.want(transfer(1), wire.CodeVoided)
		w.wantCounts(1, 0)
	})
}

func TestATransferPastRetentionIsNotSentAgain(t *testing.T) {
	simulate(t, func(w *world) {
		w.config.Retention = time.Hour
		w.start()
		old := transfer(1)
		w.want(old, wire.CodeOK)
		time.Sleep(3 * time.Hour)
		if _, found, _ := w.journal.Get(w.t.Context(), old.Key); found {
			w.t.Fatal("the entry did not expire")
		}
		w.want(old, wire.CodeUnknown)
		w.want(lookup(1), wire.CodeOK)
		w.want(transfer(1), wire.CodeUnknown)
		w.wantCounts(1, 1)
	})
}

func TestATimeWithoutAYearIsNotPastRetention(t *testing.T) {
	simulate(t, func(w *world) {
		format, err := wire.Spec{Header: []wire.Field{
			{Is: wire.RoleKey, Width: 32}, {Is: wire.RoleSentAt, Width: 10, Time: "MMDDhhmmss"}, {Is: wire.RoleResult, Width: 4},
		}, Transfer: wire.Call{Request: []wire.Field{
			{Is: wire.RoleFrom, Width: 14}, {Is: wire.RoleTo, Width: 14}, {Is: wire.RoleAmount, Width: 15}, {Is: wire.RoleCurrency, Width: 3},
		}}}.Channel()
		if err != nil {
			w.t.Fatal(err)
		}
		w.config.Channel, w.config.Retention = format, time.Hour
		w.start()
		w.want(transfer(1), wire.CodeOK)
		time.Sleep(3 * time.Hour)
		w.want(transfer(2), wire.CodeOK)
	})
}

func TestAKeyThatAJournalCannotHoldIsMalformed(t *testing.T) {
	simulate(t, func(w *world) {
		r, err := relay.New(w.config, w.journal, w.dial, slog.New(slog.DiscardHandler))
		if err != nil {
			w.t.Fatal(err)
		}
		w.refuses.Store(true)
		for key, want := range map[string]wire.Code{
			strings.Repeat("k", 256): wire.CodeUnknown, strings.Repeat("k", 257): wire.CodeMalformed,
			"a\x00": wire.CodeMalformed, "a\xff": wire.CodeMalformed,
		} {
			if got := r.Hub.Handle(w.t.Context(), wire.Request{Op: wire.OpLookup, Key: key}).Code; got != want {
				w.t.Errorf("%q got %s, want %s", key, got, want)
			}
		}
	})
}

func TestAVoidCarriesItsTimeOfSending(t *testing.T) {
	simulate(t, func(w *world) {
		format, err := wire.Spec{Void: &wire.Call{
			Path: "/v1/transfers/{key}/void", Request: []wire.Field{{Is: wire.RoleSentAt, JSON: "at"}},
		}}.Core()
		if err != nil {
			w.t.Fatal(err)
		}
		w.config.Targets[relay.CoreTarget] = relay.Target{Format: format, MaxCalls: 1}
		var got wire.Request
		w.scriptCore(func(_ net.Conn, req wire.Request) { got = req })
		w.start()
		w.want(lookup(1), wire.CodeUnknown)
		if !got.SentAt.Equal(time.Now()) {
			w.t.Errorf("the core got %+v", got)
		}
	})
}

func TestAKeyThatCannotBeAskedAboutHoldsUpNoOther(t *testing.T) {
	simulate(t, func(w *world) {
		for _, key := range []string{"..", key(1)} {
			if _, _, err := w.journal.Claim(w.t.Context(), journal.Claim{Key: key, Target: relay.CoreTarget}); err != nil {
				w.t.Fatal(err)
			}
		}
		w.start()
		time.Sleep(time.Minute)
		for key, want := range map[string]wire.Code{"..": wire.CodeUnknown, key(1): wire.CodeVoided} {
			if e, _, _ := w.journal.Get(w.t.Context(), key); e.Code != want {
				w.t.Errorf("%s is %s, want %s", key, e.Code, want)
			}
		}
	})
}

func TestTheSettlerFinishesWhatACrashLeft(t *testing.T) {
	simulate(t, func(w *world) {
		w.onTransfer(corebank.AtCommitted, func(call *corebank.Call) { call.Delay(3 * time.Second) })
		w.start()
		w.want(transfer(1), wire.CodeUnknown)
		w.stop()
		for n, deadline := range map[int]time.Time{2: time.Now(), 3: time.Now().Add(time.Hour)} {
			if _, _, err := w.journal.Claim(w.t.Context(), journal.Claim{Key: key(n), Target: relay.CoreTarget, Deadline: deadline}); err != nil {
				w.t.Fatal(err)
			}
		}
		w.start()
		w.wantCounts(1, 1)
		// The third is another hub's call, which is still within its budget.
		for n, want := range map[int]wire.Code{1: wire.CodeOK, 2: wire.CodeVoided, 3: wire.CodeUnknown} {
			if e, _, _ := w.journal.Get(w.t.Context(), key(n)); e.Code != want {
				w.t.Errorf("transfer %d is %s, want %s", n, e.Code, want)
			}
		}
	})
}

func TestAFullBulkheadRefusesOnlyNewTransfers(t *testing.T) {
	simulate(t, func(w *world) {
		w.config.Targets[relay.CoreTarget] = relay.Target{Format: wire.StandardCore(), MaxCalls: 1}
		w.onTransfer(corebank.AtReceived, func(call *corebank.Call) { call.Delay(time.Second) })
		w.start()
		go w.want(transfer(1), wire.CodeOK)
		synctest.Wait()
		w.want(transfer(2), wire.CodeBusy)
		w.want(transfer(1), wire.CodeUnknown)
		w.want(lookup(1), wire.CodeUnknown)
		time.Sleep(2 * time.Second)
		w.want(transfer(2), wire.CodeOK)
		w.wantCounts(2, 2)
	})
}

func TestALookupOfAnUnseenKeyAsksEveryTarget(t *testing.T) {
	simulate(t, func(w *world) {
		second, back := w.newBank()
		first := w.dial
		w.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			if address == "second:80" {
				return back.dial(ctx, network, address)
			}
			return first(ctx, network, address)
		}
		w.config.Targets["second"] = relay.Target{Address: "second:80", Format: wire.StandardCore(), MaxCalls: 1}
		w.config.Routes = map[string]string{"TRF00001": "second"}
		w.start()
		w.want(transfer(1), wire.CodeOK)
		w.stop()
		w.journal = &journal.Memory{}
		w.config.Routes = map[string]string{"TRF00002": "second"}
		w.start()
		w.want(transfer(2), wire.CodeNoRoute)
		w.want(lookup(1), wire.CodeOK)
		w.wantCounts(0, 0)
		if got := second.Stats().Postings; got != 1 {
			w.t.Errorf("the second target has %d postings", got)
		}
	})
}

func TestALookupsOwnFailureIsNotTheTransfers(t *testing.T) {
	simulate(t, func(w *world) {
		format, err := wire.Spec{Transfer: wire.Call{Outcomes: []wire.Row{
			{Status: []int{200}, Is: wire.Posted}, {Status: []int{422, 500}, Is: wire.Failed},
		}}}.Core()
		if err != nil {
			w.t.Fatal(err)
		}
		w.config.Targets[relay.CoreTarget] = relay.Target{Format: format, MaxCalls: 1}
		w.scriptCore(func(conn net.Conn, req wire.Request) {
			_, _ = conn.Write([]byte(response(map[string]int{key(1): 500, key(2): 422}[req.Key], "{}")))
		})
		w.start()
		w.want(lookup(1), wire.CodeUnknown)
		synctest.Wait()
		w.want(lookup(2), wire.CodeRejected)
	})
}

func TestWithoutAVoidNotFoundSettlesNothing(t *testing.T) {
	simulate(t, func(w *world) {
		format, err := wire.Spec{Void: &wire.Call{None: true}}.Core()
		if err != nil {
			w.t.Fatal(err)
		}
		w.config.Targets[relay.CoreTarget] = relay.Target{Format: format, MaxCalls: 1}
		w.onTransfer(corebank.AtCommitted, func(call *corebank.Call) { call.Delay(3 * time.Second) })
		w.start()
		w.want(lookup(1), wire.CodeUnknown)
		w.want(transfer(1), wire.CodeUnknown)
		time.Sleep(2 * time.Second)
		w.want(lookup(1), wire.CodeOK)
	})
}

// hungJournal never finishes a claim, or else never finishes a decision.
type hungJournal struct {
	journal.Journal
	claims bool
}

func (j hungJournal) Claim(ctx context.Context, c journal.Claim) (journal.Entry, bool, error) {
	if !j.claims {
		return j.Journal.Claim(ctx, c)
	}
	<-ctx.Done()
	return journal.Entry{}, false, ctx.Err()
}

func (hungJournal) Decide(ctx context.Context, _ string, _ journal.Decision) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestNothingIsSentWithoutAClaim(t *testing.T) {
	simulate(t, func(w *world) {
		w.journal = hungJournal{w.journal, true}
		w.start()
		w.want(transfer(1), wire.CodeUnknown)
		w.wantCounts(0, 0)
	})
}

func TestAnAnswerThatCannotBeRecordedIsStillGiven(t *testing.T) {
	simulate(t, func(w *world) {
		w.journal = hungJournal{w.journal, false}
		w.start()
		w.want(transfer(1), wire.CodeOK)
		w.want(transfer(1), wire.CodeUnknown)
		w.wantCounts(1, 1)
	})
}

func TestTheLogTellsTheStoryWithoutSecrets(t *testing.T) {
	simulate(t, func(w *world) {
		w.onTransfer(corebank.AtReceived, func(call *corebank.Call) {
			call.Answer(corebank.Odd{Reply: wire.Reply{Code: wire.CodeTargetError, Text: corebank.InternalText}})
		})
		w.start()
		req := transfer(1)
		w.want(req, wire.CodeTargetError)
		w.exchange(w.connect(), []byte(strings.Replace(string(frame(req)), "March", "Marc\xff", 1)), req)
		w.stop()
		log := w.log.String()
		for _, want := range []string{
			`"msg":"relay.started"`,
			`"msg":"relay.received","key":"` + req.Key + `","op":"transfer","amount":4294967297,"currency":"KRW"}`,
			`"msg":"relay.called","key":"` + req.Key + `","op":"transfer","target":"core"}`,
			`"msg":"relay.answered","key":"` + req.Key + `","op":"transfer","code":"E500","ms":0}`,
			`"code":"E102"`,
		} {
			if strings.Count(log, want) != 1 {
				w.t.Errorf("the log does not have %s once:\n%s", want, log)
			}
		}
		for _, secret := range []string{req.Transfer.From, req.Transfer.To, "Marc", "ORA-"} {
			if strings.Contains(log, secret) {
				w.t.Errorf("the log has %q", secret)
			}
		}
	})
}

func TestBudgetsMustShrinkInward(t *testing.T) {
	for setting, change := range map[string]func(*relay.Timeouts){
		"timeouts.budget":  func(t *relay.Timeouts) { t.Budget = t.Connect + t.Read },
		"timeouts.channel": func(t *relay.Timeouts) { t.Channel = t.Budget },
		"timeouts.read":    func(t *relay.Timeouts) { t.Read = 0 },
	} {
		config := relay.Standard(wire.StandardChannel(), wire.StandardCore(), "core:80")
		change(&config.Timeouts)
		_, err := relay.New(config, nil, nil, nil)
		if wrong, ok := errors.AsType[*relay.SettingError](err); !ok || wrong.Setting != setting {
			t.Errorf("%s: got %v", setting, err)
		}
	}
}
