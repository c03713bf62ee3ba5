package wire_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/indoubt/indoubt/relay/wire"
)

const (
	guid         = "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6"
	headerFront  = "01" + "TRF00001" + guid
	headerBack   = "ATM" + "20260131093005"
	transferBody = "11012345678901" + "2209          " + "000005000000000" + "KRW" + "월세 1월                   "
	requestFrame = "0140" + headerFront + "Q" + headerBack + "    " + transferBody
	postedFrame  = "0109" + headerFront + "R" + headerBack + "0000" + "T000000000000042" + "000000000012345" + "20260131093007"

	transferJSON = `{"guid":"` + guid + `","from_account":"11012345678901","to_account":"2209","amount":5000000000,"currency":"KRW","memo":"월세 1월"}`
	postedJSON   = `{"result":"OK","transaction_id":"T000000000000042","balance":12345,"posted_at":"2026-01-31T09:30:07Z"}`
)

var (
	rent = wire.Request{
		Op: wire.OpTransfer, Key: guid, Channel: "ATM", SentAt: time.Date(2026, 1, 31, 9, 30, 5, 0, time.UTC),
		Transfer: wire.Transfer{From: "11012345678901", To: "2209", Amount: 5_000_000_000, Currency: "KRW", Memo: "월세 1월"},
	}
	receipt = wire.Receipt{TransactionID: "T000000000000042", Balance: 12345, PostedAt: time.Date(2026, 1, 31, 9, 30, 7, 0, time.UTC)}
	posted  = wire.Reply{Code: wire.CodeOK, Receipt: receipt}
)

func stream(text string) *bufio.Reader { return bufio.NewReader(strings.NewReader(text)) }

// written returns the text of a message, or its error in a form that no expectation matches.
func written(message []byte, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return string(message)
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func malformed(t testing.TB, err error) wire.Malformed {
	t.Helper()
	bad, ok := errors.AsType[*wire.Malformed](err)
	if !ok {
		t.Fatalf("got %v, want a malformed message", err)
	}
	return *bad
}

func frame(message string) string { return fmt.Sprintf("%04d%s", len(message), message) }

func post(headers, body string) string {
	return fmt.Sprintf("POST /v1/transfers HTTP/1.1\r\nHost: localhost\r\n%sContent-Length: %d\r\n\r\n%s", headers, len(body), body)
}

func answer(status int, body string) string {
	return fmt.Sprintf("HTTP/1.1 %d %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", status, http.StatusText(status), len(body), body)
}

func chunked(head, body string) string {
	return fmt.Sprintf("%s\r\nTransfer-Encoding: chunked\r\n\r\n5;x=y\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n", head, body[:5], len(body)-5, body[5:])
}

func TestStandardChannelBytes(t *testing.T) {
	f := wire.StandardChannel()
	equal(t, "request", written(f.AppendRequest([]byte("x"), rent)), "x"+requestFrame)
	lookup := rent
	lookup.Op = wire.OpLookup
	equal(t, "lookup", written(f.AppendRequest(nil, lookup)), "006401INQ00001"+guid+"Q"+headerBack+"    ")

	got, err := f.ReadRequest(stream(requestFrame))
	want := rent
	want.Route, want.Echo = "TRF00001", []byte(requestFrame[4:68])
	equal(t, "error", err, nil)
	equal(t, "read request", got, want)
	equal(t, "posted", written(f.AppendReply(nil, got, posted)), postedFrame)
	equal(t, "posted, without an echo", written(f.AppendReply(nil, rent, posted)), postedFrame)
	for code, own := range map[wire.Code]string{wire.CodeUnknown: "E901", wire.CodeBadRequest: "E500", wire.CodeNotFound: "E901"} {
		equal(t, "no body", written(f.AppendReply(nil, got, wire.Reply{Code: code, Receipt: receipt, Text: "secret"})),
			"0064"+headerFront+"R"+headerBack+own)
	}
	reply, err := f.ReadReply(stream(postedFrame), rent)
	equal(t, "error", err, nil)
	equal(t, "read reply", reply, wire.Reply{Code: wire.CodeOK, Result: "0000", Key: guid, Receipt: receipt, Text: postedFrame[4:]})
	equal(t, "traits", f.Traits(), wire.Traits{Standard: true, KeyLength: 32, AccountLength: 14, Currency: true, Memo: true,
		ReplyKey: true, ReplyID: true, ReplyBalance: true, NotSent: true, MemoLength: 30, IDLength: 16, Lookup: true})
}

func TestMalformedChannelRequestsAreNamedAndAnswered(t *testing.T) {
	f := wire.StandardChannel()
	with := func(offset int, text string) string {
		return requestFrame[:offset] + text + requestFrame[offset+len(text):]
	}
	for _, c := range []struct {
		frame, field string
		offset       int
	}{
		{"0000", "version", 4}, {"000501TRF", "transaction code", 6}, {with(4, "02"), "version", 4},
		{with(45, " "), "GUID", 14}, {with(46, "R"), "direction", 46}, {with(47, "\xff"), "channel", 47},
		{with(54, "13"), "sent at", 50}, {with(64, "0000"), "response code", 64}, {with(96, "+"), "amount", 96},
		{with(96, "-"), "amount", 96}, {with(96, " "), "amount", 96}, {with(100, "-"), "amount", 96}, {with(142, "\xec\x9b"), "memo", 114},
		{frame(requestFrame[4:143]), "memo", 114}, {frame(requestFrame[4:] + " "), "end of message", 144},
		{with(6, "INQ"), "end of message", 68}, {with(4, "02XYZ"), "version", 4},
	} {
		r := stream(c.frame + requestFrame)
		req, err := f.ReadRequest(r)
		bad := malformed(t, err)
		equal(t, c.frame, []any{bad.Field, bad.Offset, bad.Lost}, []any{c.field, c.offset, false})
		header := (c.frame[4:] + strings.Repeat(" ", 64))[:64]
		reply := written(f.AppendReply(nil, req, wire.Reply{Code: wire.CodeMalformed}))
		equal(t, "reply", reply, "0064"+header[:42]+"R"+header[43:60]+"E102")
		if got, err := f.ReadReply(stream(reply), wire.Request{}); err != nil || got.Code != wire.CodeMalformed {
			t.Errorf("%q read as %v, %v", reply, got, err)
		}
		if _, err := f.ReadRequest(r); err != nil {
			t.Errorf("the request after %q: %v", c.frame, err)
		}
	}
	req, err := f.ReadRequest(stream("+140" + requestFrame[4:]))
	equal(t, "lost", malformed(t, err).Lost, true)
	equal(t, "reply", written(f.AppendReply(nil, req, wire.Reply{Code: wire.CodeMalformed})), fmt.Sprintf("0064%43s%21s", "R", "E102"))

	req, err = f.ReadRequest(stream(with(6, "XYZ")))
	equal(t, "no route", []any{req.Op, req.Route, req.Key, err}, []any{wire.OpOther, "XYZ00001", guid, nil})
	equal(t, "reply", written(f.AppendReply(nil, req, posted)), "006401XYZ00001"+guid+"R"+headerBack+"E101")
}

func TestMalformedChannelReplies(t *testing.T) {
	f := wire.StandardChannel()
	for reply, field := range map[string]string{
		strings.Replace(postedFrame, "01TRF", "02TRF", 1):       "version",
		strings.Replace(postedFrame, "RATM", "QATM", 1):         "direction",
		strings.Replace(postedFrame, "050000T", "05B201T", 1):   "end of message",
		strings.Replace(postedFrame, "012345", "01234x", 1):     "balance after",
		frame(postedFrame[4:68]):                                "transaction id",
		frame(postedFrame[4:66]):                                "response code",
		frame(postedFrame[4:len(postedFrame)-4] + "9999"):       "posted at",
		frame(postedFrame[4:68] + fmt.Sprintf("%45s", "12345")): "transaction id",
	} {
		_, err := f.ReadReply(stream(reply), rent)
		equal(t, reply, malformed(t, err).Field, field)
	}
	reply, err := f.ReadReply(stream(frame(postedFrame[4:64]+"Z999 and text")), rent)
	equal(t, "unlisted", []any{reply.Code, reply.Result, err}, []any{wire.Code(""), "Z999", nil})
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	f := wire.StandardChannel()
	for name, change := range map[string]func(*wire.Request, *wire.Receipt){
		"short key":        func(r *wire.Request, _ *wire.Receipt) { r.Key = "abc" },
		"key with a dash":  func(r *wire.Request, _ *wire.Receipt) { r.Key = "-" + guid[1:] },
		"long memo":        func(r *wire.Request, _ *wire.Receipt) { r.Transfer.Memo = strings.Repeat("월", 11) },
		"large amount":     func(r *wire.Request, _ *wire.Receipt) { r.Transfer.Amount = 1e15 },
		"negative amount":  func(r *wire.Request, _ *wire.Receipt) { r.Transfer.Amount = -1 },
		"void":             func(r *wire.Request, _ *wire.Receipt) { r.Op = wire.OpVoid },
		"long id":          func(_ *wire.Request, r *wire.Receipt) { r.TransactionID += "x" },
		"no id":            func(_ *wire.Request, r *wire.Receipt) { r.TransactionID = "" },
		"negative balance": func(_ *wire.Request, r *wire.Receipt) { r.Balance = -1 },
	} {
		req, reply := rent, posted
		change(&req, &reply.Receipt)
		out, err := f.AppendRequest([]byte("x"), req)
		if err == nil {
			out, err = f.AppendReply([]byte("x"), rent, reply)
		}
		if !errors.Is(err, wire.ErrInexpressible) || string(out) != "x" {
			t.Errorf("%s: got %q, %v", name, out, err)
		}
	}
}

func TestStandardCoreBytes(t *testing.T) {
	f := wire.StandardCore()
	equal(t, "transfer", written(f.AppendRequest(nil, rent)), post("X-GUID: "+guid+"\r\nContent-Type: application/json\r\n", transferJSON))
	moved := wire.At(f, "core:8080", "/bank/")
	for op, want := range map[wire.Op]string{
		wire.OpLookup: "GET /bank/v1/transfers/a%2Fb HTTP/1.1\r\nHost: core:8080\r\n\r\n",
		wire.OpVoid:   "POST /bank/v1/transfers/a%2Fb/void HTTP/1.1\r\nHost: core:8080\r\nContent-Length: 0\r\n\r\n",
	} {
		equal(t, "request", written(moved.AppendRequest(nil, wire.Request{Op: op, Key: "a/b", Route: "INQ00001"})), want)
		got, err := moved.ReadRequest(stream(want))
		equal(t, "read", []any{got, err}, []any{wire.Request{Op: op, Key: "a/b"}, nil})
	}
	for _, key := range []string{"", ".", ".."} {
		if out, err := f.AppendRequest(nil, wire.Request{Op: wire.OpVoid, Key: key}); !errors.Is(err, wire.ErrInexpressible) {
			t.Errorf("the key %q gave %q, %v", key, out, err)
		}
	}
	for want, reply := range map[string]wire.Reply{
		answer(200, postedJSON):                        posted,
		answer(422, `{"result":"INSUFFICIENT_FUNDS"}`): {Code: wire.CodeInsufficientFunds},
		answer(422, `{"result":"VOIDED"}`):             {Code: wire.CodeVoided},
		answer(500, `{"error":"a \"b\""}`):             {Code: wire.CodeTargetError, Text: `a "b"`},
		answer(202, `{}`):                              {Code: wire.CodeInProgress},
		answer(200, `{"result":"PENDING"}`):            {Status: 200, Result: "PENDING"},
		"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 0\r\nContent-Length: 0\r\nConnection: close\r\n\r\n": {
			Status: 503, Headers: []wire.Header{{Name: "Retry-After", Value: "0"}}, Close: true},
	} {
		equal(t, "reply", written(f.AppendReply(nil, rent, reply)), want)
	}
	equal(t, "code style", written(mustLoad(t, codeStyleCore).AppendReply(nil, rent, wire.Reply{Code: wire.CodeInsufficientFunds})), answer(200, `{"code":"E-17"}`))
}

func TestCoreRepliesAreReadByTheTable(t *testing.T) {
	standard, codeStyle := wire.StandardCore(), mustLoad(t, codeStyleCore)
	for _, c := range []struct {
		format wire.Format
		reply  string
		want   wire.Code
	}{
		{standard, answer(200, postedJSON), wire.CodeOK},
		{standard, "HTTP/1.1 100 Continue\r\n\r\n" + chunked("HTTP/1.1 200 OK", postedJSON), wire.CodeOK},
		{standard, "HTTP/1.0 200 OK\r\n\r\n" + postedJSON, wire.CodeOK},
		{standard, answer(422, `{"result":"ACCOUNT_NOT_FOUND"}`), wire.CodeAccountNotFound},
		{standard, answer(422, `{"result":"LIMIT_EXCEEDED"}`), wire.CodeLimitExceeded},
		{standard, answer(422, `{"result":"FROZEN"}`), wire.CodeRejected},
		{standard, answer(422, `{"result":"VOIDED"}`), wire.CodeVoided},
		{standard, answer(422, `<html>`), ""}, {standard, answer(422, `{"result":"VOIDED"`), ""},
		{standard, answer(200, `{"result":"PENDING"}`), ""}, {standard, answer(200, `{"code":"E-17"}`), ""},
		{standard, answer(201, postedJSON), ""}, {standard, answer(307, ""), ""},
		{standard, answer(500, "oops"), wire.CodeTargetError}, {standard, answer(400, ""), wire.CodeBadRequest},
		{standard, answer(202, ""), wire.CodeInProgress}, {standard, answer(404, ""), wire.CodeNotFound},
		{standard, answer(504, postedJSON), wire.CodeUnknown},
		{codeStyle, answer(200, `{"code":"E-17"}`), wire.CodeInsufficientFunds}, {codeStyle, answer(200, postedJSON), wire.CodeOK},
		{codeStyle, answer(200, `{"code":"E-1"}`), ""}, {codeStyle, answer(200, `{"code":"E-17",`+postedJSON[1:]), ""},
	} {
		reply, err := c.format.ReadReply(stream(c.reply), rent)
		equal(t, c.reply, []any{reply.Code, reply.Close, err}, []any{c.want, strings.HasPrefix(c.reply, "HTTP/1.0"), nil})
	}
	for _, edit := range [][3]string{
		{`12345`, `"12345"`, "balance"}, {`12345`, `1.5`, "balance"}, {`"T000000000000042"`, `42`, "transaction_id"},
		{`"posted_at"`, `"at"`, "posted_at"}, {`07Z`, `07`, "posted_at"},
	} {
		_, err := standard.ReadReply(stream(answer(200, strings.Replace(postedJSON, edit[0], edit[1], 1))), rent)
		equal(t, edit[1], malformed(t, err).Field, edit[2])
	}
}

func TestTheCoreIsTolerantOfFormAndStrictOnTypes(t *testing.T) {
	f := wire.StandardCore()
	reordered := `{ "memo": "\uc6d4\uc138 1\uc6d4", "extra": [1], "currency": "KRW", "amount": 5000000000,
		"to_account": "2209", "from_account": "11012345678901", "guid": "` + guid + `" }`
	for _, request := range []string{
		post("x-guid: "+guid+"\r\n", reordered), post("", transferJSON),
		chunked("POST /v1/transfers?trace=1 HTTP/1.1\r\nhost: anything", transferJSON),
		strings.Replace(post("", transferJSON), "/v1/transfers HTTP/1.1", "http://core/v1/transfers HTTP/1.0", 1),
	} {
		got, err := f.ReadRequest(stream(request))
		equal(t, request, []any{got, err}, []any{wire.Request{Op: wire.OpTransfer, Key: guid, Transfer: rent.Transfer, Close: strings.Contains(request, "HTTP/1.0")}, nil})
	}
	for _, edit := range [][3]string{
		{`5000000000`, `"5000000000"`, "amount"}, {`5000000000`, `5000000000.0`, "amount"}, {`5000000000`, `5e9`, "amount"},
		{`5000000000`, `-5`, "amount"}, {`5000000000`, `9223372036854775808`, "amount"}, {`5000000000`, `true`, "amount"},
		{`"2209"`, `2209`, "to_account"}, {`"guid"`, `"id"`, "guid"}, {`A1b2`, `B1b2`, "X-GUID"}, {`}`, ``, "body"}, {`월`, "\xff", "body"},
	} {
		got, err := f.ReadRequest(stream(post("X-GUID: "+guid+"\r\n", strings.Replace(transferJSON, edit[0], edit[1], 1))))
		bad := malformed(t, err)
		equal(t, edit[1], []any{got.Op, bad.Field, bad.Lost}, []any{wire.OpTransfer, edit[2], false})
	}
	for path, want := range map[string]wire.Op{"/_stats": wire.OpStats, "/v1/transfers": wire.OpOther, "/v1/transfers/a/b": wire.OpOther} {
		got, err := f.ReadRequest(stream("GET " + path + " HTTP/1.1\r\nHost: a\r\n\r\n"))
		equal(t, path, []any{got.Op, err}, []any{want, nil})
	}
	var sent bytes.Buffer
	got, err := wire.Receive(f, stream(post("Expect: 100-continue\r\n", transferJSON)), &sent)
	equal(t, "continue", []any{got.Key, sent.String(), err}, []any{guid, "HTTP/1.1 100 Continue\r\n\r\n", nil})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestAMessageIsReadToItsEndAndNoFurther(t *testing.T) {
	request := func(f wire.Format) func(*bufio.Reader) error {
		return func(r *bufio.Reader) error { _, err := f.ReadRequest(r); return err }
	}
	reply := func(f wire.Format) func(*bufio.Reader) error {
		return func(r *bufio.Reader) error { _, err := f.ReadReply(r, rent); return err }
	}
	channel, core := wire.StandardChannel(), wire.StandardCore()
	for message, read := range map[string]func(*bufio.Reader) error{
		requestFrame: request(channel), postedFrame: reply(channel), post("", transferJSON): request(core),
		chunked("POST /v1/transfers HTTP/1.1\r\nHost: a", transferJSON): request(core),
		answer(200, postedJSON): reply(core), answer(500, "oops"): reply(core), chunked("HTTP/1.1 200 OK", postedJSON): reply(core),
		"HTTP/1.1 204 No Content\r\n\r\n": reply(core),
	} {
		beyond := readerFunc(func([]byte) (int, error) { t.Errorf("read beyond %q", message); return 0, io.EOF })
		equal(t, message, read(bufio.NewReader(io.MultiReader(iotest.OneByteReader(strings.NewReader(message)), beyond))), nil)
		equal(t, "nothing", read(stream("")), io.EOF)
		for n := 1; n < len(message); n++ {
			equal(t, message[:n], read(stream(message[:n])), io.ErrUnexpectedEOF)
			err := read(bufio.NewReader(io.MultiReader(strings.NewReader(message[:n]), iotest.ErrReader(os.ErrDeadlineExceeded))))
			// The parser takes any failure before the very last byte of a chunked body for its end.
			if !errors.Is(err, os.ErrDeadlineExceeded) && (!errors.Is(err, io.ErrUnexpectedEOF) || !strings.HasSuffix(message[:n], "\n0\r\n\r")) {
				t.Errorf("a timeout after %q gave %v", message[:n], err)
			}
		}
	}
	equal(t, "cut by the close", reply(core)(stream("HTTP/1.0 200 OK\r\n\r\n"+postedJSON[:30])), io.ErrUnexpectedEOF)
}

func TestAnEndlessReplyIsRefused(t *testing.T) {
	for _, c := range [][2]string{
		{"", "x"}, {"HTTP/1.1 200 OK\r\n", "A: b\r\n"}, {"HTTP/1.1 200 OK\r\n\r\n", "x"}, {"", "HTTP/1.1 100 Continue\r\n\r\n"},
		{"HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n", "x"}, {"", "\r\n"},
		{"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n", "2\r\nxx\r\n"},
		{"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n", "A: b\r\n"},
	} {
		endless := readerFunc(func(p []byte) (int, error) {
			if len(p) < len(c[1]) {
				return copy(p, c[1]), nil
			}
			return copy(p, strings.Repeat(c[1], len(p)/len(c[1]))), nil
		})
		_, err := wire.StandardCore().ReadReply(bufio.NewReader(io.MultiReader(strings.NewReader(c[0]), endless)), rent)
		equal(t, c[0]+c[1], malformed(t, err).Lost, true)
	}
}
