package wire_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/indoubt/indoubt/relay/wire"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, so -rapid.seed can still choose another.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func everyFormat(t testing.TB) []wire.Format {
	return []wire.Format{
		wire.StandardChannel(), wire.StandardCore(), mustLoad(t, codeStyleCore), mustLoad(t, proxyChannel), mustLoad(t, bankChannel),
		mustLoad(t, nestedCore), mustLoad(t, "core: {protocol: tcp, charset: euc-kr, length: {width: 3, encoding: bcd}}"),
	}
}

func drawRequest(t *rapid.T, traits wire.Traits) wire.Request {
	key, account := `[A-Za-z0-9]{32}`, rapid.StringMatching(`[1-9][0-9-]{0,13}`)
	if traits.DigitKeys {
		key = `[0-9]{12}`
	}
	req := wire.Request{Op: wire.OpTransfer, Key: rapid.StringMatching(key).Draw(t, "key"), Transfer: wire.Transfer{
		From: account.Draw(t, "from"), To: account.Draw(t, "to"), Amount: rapid.Int64Range(0, 1e12-1).Draw(t, "amount"),
		Memo: strings.TrimRight(rapid.StringMatching(`[ -~\n\x00가-힣]{0,10}`).Draw(t, "memo"), " "),
	}}
	if traits.Currency {
		req.Transfer.Currency = "KRW"
	}
	return req
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	for _, f := range everyFormat(t) {
		rapid.Check(t, func(t *rapid.T) {
			req := drawRequest(t, f.Traits())
			message, err := f.AppendRequest(nil, req)
			if err != nil {
				t.Fatal(err)
			}
			r := stream(string(message) + "next")
			got, err := f.ReadRequest(r)
			rest, _ := io.ReadAll(r)
			if err != nil || got.Op != req.Op || got.Key != req.Key || got.Transfer != req.Transfer || string(rest) != "next" {
				t.Fatalf("%q read as %+v, %v, leaving %q", message, got, err, rest)
			}
			code := rapid.SampledFrom([]wire.Code{wire.CodeOK, wire.CodeInsufficientFunds, wire.CodeLimitExceeded, wire.CodeRejected,
				wire.CodeTargetError, wire.CodeVoided, wire.CodeUnknown, wire.CodeInProgress}).Draw(t, "code")
			if message, err = f.AppendReply(nil, got, wire.Reply{Code: code, Receipt: receipt}); err != nil {
				t.Fatal(err)
			}
			reply, err := f.ReadReply(stream(string(message)), req)
			if err != nil || reply.Code.Outcome() != code.Outcome() || (reply.Receipt.TransactionID != "") != (code == wire.CodeOK) {
				t.Fatalf("%s, written as %q, read as %+v, %v", code, message, reply, err)
			}
		})
	}
}

func TestTheStandardLibraryReadsOurHTTP(t *testing.T) {
	f := wire.StandardCore()
	rapid.Check(t, func(t *rapid.T) {
		req := drawRequest(t, f.Traits())
		req.Transfer.Memo, req.Transfer.Amount = rapid.String().Draw(t, "any memo"), rapid.Int64Min(0).Draw(t, "any amount")
		parsed, err := http.ReadRequest(stream(written(f.AppendRequest(nil, req))))
		if err != nil {
			t.Fatal(err)
		}
		var body struct {
			Memo   string
			Amount int64
		}
		err = json.NewDecoder(parsed.Body).Decode(&body)
		if err != nil || body.Memo != req.Transfer.Memo || body.Amount != req.Transfer.Amount || parsed.Header.Get("X-GUID") != req.Key {
			t.Fatalf("got %+v, %v", body, err)
		}
	})
}

func TestAnAmountSurvivesEveryScale(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f, err := wire.Spec{Transfer: wire.Call{Request: []wire.Field{
			{Is: wire.RoleKey, JSON: "k"}, {Is: wire.RoleFrom, JSON: "f"}, {Is: wire.RoleTo, JSON: "t"},
			{Is: wire.RoleAmount, JSON: "a", Scale: rapid.IntRange(-9, 9).Draw(t, "scale")},
		}}}.Core()
		if err != nil {
			t.Fatal(err)
		}
		req := rent
		req.Transfer.Amount = rapid.Int64Min(0).Draw(t, "amount")
		message := written(f.AppendRequest(nil, req))
		if got, err := f.ReadRequest(stream(message)); err != nil || got.Transfer.Amount != req.Transfer.Amount {
			t.Fatalf("%q read as %d, %v", message, got.Transfer.Amount, err)
		}
	})
}

func promised(t *testing.T, err error) {
	t.Helper()
	if _, bad := errors.AsType[*wire.Malformed](err); err != nil && !bad && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Fatalf("an error that a Format does not promise: %v", err)
	}
}

// exercise holds a format to its promises on any bytes, taken as a request and as a reply.
func exercise(t *testing.T, f wire.Format, data []byte) {
	req, err := f.ReadRequest(stream(string(data)))
	promised(t, err)
	if message, err := f.AppendReply(nil, req, wire.Reply{Code: wire.CodeRejected}); err == nil && req.Op != wire.OpOther && req.Op != wire.OpStats {
		if reply, _ := f.ReadReply(stream(string(message)), wire.Request{Op: req.Op}); reply.Code == wire.CodeOK {
			t.Fatalf("the rejection %q reads as posted", message)
		}
	}
	_, err = f.ReadReply(stream(string(data)), rent)
	promised(t, err)
}

func FuzzMessages(f *testing.F) {
	formats := everyFormat(f)
	sample := rent
	for _, format := range formats {
		if sample.Key = guid; format.Traits().DigitKeys {
			sample.Key = "42"
		}
		f.Add([]byte(written(format.AppendRequest(nil, sample))))
		f.Add([]byte(written(format.AppendReply(nil, sample, posted))))
	}
	f.Add([]byte(chunked("HTTP/1.1 200 OK", postedJSON)))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, format := range formats {
			exercise(t, format, data)
		}
	})
}

// FuzzStandardFrame holds that a transfer which the standard channel accepts has one spelling.
func FuzzStandardFrame(f *testing.F) {
	format := wire.StandardChannel()
	f.Add(requestFrame[4:])
	f.Fuzz(func(t *testing.T, message string) {
		if req, err := format.ReadRequest(stream(frame(message))); err == nil && req.Op != wire.OpOther && len(message) < 10_000 {
			equal(t, "written again", written(format.AppendRequest(nil, req)), frame(message))
		}
	})
}

func FuzzSpec(f *testing.F) {
	for _, spec := range []string{proxyChannel, bankChannel, nestedCore} {
		f.Add(spec)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		if format, err := load(spec); err == nil {
			sample := rent
			sample.Key = "42"
			message, _ := format.AppendRequest(nil, sample)
			exercise(t, format, message)
		}
	})
}

// BenchmarkRelayCodec is the four conversions that a hub makes for one transfer. Its ratio is the
// time that net/http and encoding/json take for the two on the core's side, over ours for all four.
func BenchmarkRelayCodec(b *testing.B) {
	channel, core := wire.StandardChannel(), wire.StandardCore()
	source := strings.NewReader("")
	r, coreReply := bufio.NewReader(source), answer(200, postedJSON)
	feed := func(text string) *bufio.Reader { source.Reset(text); r.Reset(source); return r }
	var baseline float64
	b.Run("net-http", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			body, err1 := json.Marshal(rent.Transfer)
			req, _ := http.NewRequest(http.MethodPost, "http://core/v1/transfers", bytes.NewReader(body))
			req.Header.Set("X-GUID", guid)
			resp, err2 := http.ReadResponse(feed(coreReply), req)
			if err := errors.Join(err1, err2); err != nil {
				b.Fatal(err)
			}
			var reply struct{ Result string }
			if err := errors.Join(req.Write(io.Discard), json.NewDecoder(resp.Body).Decode(&reply), resp.Body.Close()); err != nil {
				b.Fatal(err)
			}
		}
		baseline = float64(b.Elapsed()) / float64(b.N)
	})
	b.Run("wire", func(b *testing.B) {
		b.ReportAllocs()
		var out []byte
		for b.Loop() {
			req, err1 := channel.ReadRequest(feed(requestFrame))
			sent, err2 := core.AppendRequest(out[:0], req)
			reply, err3 := core.ReadReply(feed(coreReply), req)
			answered, err4 := channel.AppendReply(sent[:0], req, wire.Reply{Code: reply.Code, Receipt: reply.Receipt})
			if out = answered; errors.Join(err1, err2, err3, err4) != nil || string(out) != postedFrame {
				b.Fatal(err1, err2, err3, err4)
			}
		}
		b.ReportMetric(baseline*float64(b.N)/float64(b.Elapsed()), "x-net/http")
	})
}
