package wire_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/relay/yamlfile"
)

// load reads "channel: ..." or "core: ...".
func load(text string) (wire.Format, error) {
	var file struct{ Channel, Core *wire.Spec }
	doc, err := yamlfile.Parse("f", []byte(text), &file)
	if err != nil {
		return nil, err
	}
	if file.Core != nil {
		format, err := file.Core.Core()
		return format, doc.Wrap("$.core", err)
	}
	if file.Channel == nil {
		return nil, errors.New("no format")
	}
	format, err := file.Channel.Channel()
	return format, doc.Wrap("$.channel", err)
}

func mustLoad(t testing.TB, text string) wire.Format {
	t.Helper()
	format, err := load(text)
	if err != nil {
		t.Fatal(err)
	}
	return format
}

const proxyChannel = `
channel:
  protocol: http
  path: /v1/transfers
  outcomes:
    - {status: 200, is: posted}
    - {status: [422, 500], is: failed}
    - {status: [502, 503, 504], is: unknown}
`

// codeStyleCore reports a rejection as 200 {"code":"E-17"}.
const codeStyleCore = `
core:
  reply: [{is: result, json: result}, {is: result, json: code}]
  outcomes:
    - {status: 200, result: OK, is: posted}
    - {status: 200, field: code, result: E-17, code: B201}
    - {status: 200, field: code, result: E-05, code: B299}
    - {status: 200, field: code, result: E-90, code: E904}
    - {status: 500, code: E500}
    - {status: 504, is: unknown}
`

const bankChannel = `
channel:
  length: {width: 2, encoding: binary, counts_itself: true}
  charset: cp949
  header:
    - {is: route, width: 4}
    - {name: bank, value: 088}
    - {is: key, width: 12, type: digits}
    - {is: result, width: 3, type: number}
  route: 0200
  reply_route: 0210
  request:
    - {is: amount, width: 13, scale: 2}
    - {is: from, width: 14, pad: zero}
    - {is: to, width: 14, align: right}
    - {name: teller, width: 3, default: T1}
    - {is: memo, width: 20, rest: true}
  reply: [{is: text, width: 5}]
  receipt:
    - {is: transaction_id, width: 16}
    - {is: posted_at, width: 12, time: YYMMDDhhmmss, zone: "+09:00"}
  lookup: {route: 0300, reply_route: 0310}
  outcomes:
    - {result: 000, is: posted}
    - {result: 051, code: B201}
    - {result: 005, is: failed}
    - {result: 068, is: unknown}
`

const nestedCore = `
core:
  method: put
  path: /pay/{key}
  request:
    - {header: Authorization, value: Bearer t}
    - {query: v, value: 2}
    - {json: legs.0.account, is: from}
    - {json: legs.1.account, is: to}
    - {json: money.value, is: amount, scale: 2}
    - {json: money.live, value: true, type: boolean}
    - {json: "@note", is: memo, width: 40}
  reply: [{json: status.code, is: result, type: number}]
  receipt: [{header: X-Booking, is: transaction_id}, {json: at, is: posted_at, time: unix_ms}]
  lookup: {path: /status, request: {query: ref, is: key}}
  outcomes:
    - {status: 201, result: 0, is: posted}
    - {status: 200, result: [17, "*"], is: failed}
    - {status: 200, result: 99, is: unknown}
  canned:
    - {method: POST, path: /token, headers: {Cache-Control: no-store}, body: '{"access_token":"t"}'}
    - {path: /health, body: up}
`

func TestAnHTTPChannelSendsTheCoresJSON(t *testing.T) {
	f := mustLoad(t, proxyChannel)
	equal(t, "request", written(f.AppendRequest(nil, rent)), written(wire.StandardCore().AppendRequest(nil, rent)))
	equal(t, "traits", f.Traits(), wire.Traits{HTTP: true, Currency: true, Memo: true, Lookup: true, Void: true})
	for text, want := range map[string]wire.Reply{
		answer(200, postedJSON):              {Code: wire.CodeOK, Receipt: receipt},
		answer(200, `{"transaction_id": 7}`): {Code: wire.CodeOK},
		answer(500, "oops"):                  {Code: wire.CodeRejected},
		answer(503, "<html>"):                {Code: wire.CodeUnknown},
		answer(418, ""):                      {},
	} {
		got, err := f.ReadReply(stream(text), rent)
		equal(t, text, []any{got.Code, got.Receipt, err}, []any{want.Code, want.Receipt, nil})
	}
	unrouted := rent
	unrouted.Route = "XYZ00001"
	if _, err := f.AppendRequest(nil, unrouted); !errors.Is(err, wire.ErrInexpressible) {
		t.Errorf("a transaction code gave %v", err)
	}
}

func TestABanksOwnLayout(t *testing.T) {
	f := mustLoad(t, bankChannel)
	req := wire.Request{Op: wire.OpTransfer, Key: "000000000042", Transfer: wire.Transfer{From: "77", To: "2209", Amount: 50_001, Memo: "월세 똠"}}
	const header = "088" + "000000000042"
	const request = "\x00\x4b" + "0200" + header + "000" + "0000000500.01" + "00000000000077" + "          2209" + "T1 " + "\xbf\xf9\xbc\xbc \x8c\x63"
	equal(t, "request", written(f.AppendRequest(nil, req)), request)
	got, err := f.ReadRequest(stream(request))
	equal(t, "read", []any{got.Key, got.Transfer, err}, []any{req.Key, req.Transfer, nil})

	const reply = "\x00\x39" + "0210" + header + "000" + "     " + "T000000000000042" + "260131183007"
	equal(t, "reply", written(f.AppendReply(nil, got, posted)), reply)
	read, err := f.ReadReply(stream(reply), req)
	equal(t, "read", []any{read.Code, read.Key, read.Receipt.PostedAt, err}, []any{wire.CodeOK, req.Key, receipt.PostedAt, nil})
	equal(t, "text is cut between characters", written(f.AppendReply(nil, got, wire.Reply{Code: wire.CodeInsufficientFunds, Text: "월세월세"})),
		"\x00\x1d0210"+header+"051\xbf\xf9\xbc\xbc ")
	read, err = f.ReadReply(stream("\x00\x1d0210"+header+"        "), req)
	equal(t, "a blank code is not zero", []any{read.Code, err}, []any{wire.Code(""), nil})

	_, err = f.ReadRequest(stream(strings.Replace(request, "\x8c\x63", "\x63\x8c", 1)))
	equal(t, "half a character", malformed(t, err).Offset, 68)
	req.Transfer.Memo = "🙂"
	if _, err := f.AppendRequest(nil, req); !errors.Is(err, wire.ErrInexpressible) {
		t.Errorf("a character outside CP949 gave %v", err)
	}
	req.Transfer.Memo, req.Transfer.From = "", "0077"
	if _, err := f.AppendRequest(nil, req); !errors.Is(err, wire.ErrInexpressible) {
		t.Errorf("an account whose zeros would be lost gave %v", err)
	}
	name, offset := f.(wire.Locator).Locate(wire.RoleTo)
	equal(t, "place", []any{name, offset}, []any{"to", 51})
	name, offset = f.(wire.Locator).LocateReply(wire.RoleTransactionID)
	equal(t, "place", []any{name, offset}, []any{"transaction_id", 29})
}

func TestLengthsAndCharacterSets(t *testing.T) {
	for spec, prefix := range map[string]string{
		"length: {width: 6}":                          "00014001TRF",
		"length: {width: 4, counts_itself: true}":     "014401TRF",
		"length: {width: 1, encoding: binary}":        "\x8c01TRF",
		"length: {width: 4, encoding: binary}":        "\x00\x00\x00\x8c01TRF",
		"length: {width: 2, encoding: little-endian}": "\x8c\x0001TRF",
		"length: {width: 2, encoding: bcd}":           "\x01\x4001TRF",
		"charset: cp037":                              "0140\xf0\xf1\xe3\xd9\xc6",
		"charset: Shift_JIS":                          "014001TRF",
		"charset: UTF8":                               "014001TRF",
	} {
		f, req := mustLoad(t, "channel: {"+spec+"}"), rent
		req.Transfer.Memo = "rent"
		message := written(f.AppendRequest(nil, req))
		got, err := f.ReadRequest(stream(message))
		equal(t, spec, []any{message[:len(prefix)], got.Transfer, err}, []any{prefix, req.Transfer, nil})
	}
	for spec, prefix := range map[string]string{
		"width: 8, encoding: binary": "\xff\xff\xff\xff\xff\xff\xff\xff", "width: 2, encoding: bcd": "\x00\x1a", "width: 4, counts_itself: true": "0003",
	} {
		_, err := mustLoad(t, "channel: {length: {"+spec+"}}").ReadRequest(stream(prefix))
		equal(t, spec, malformed(t, err).Lost, true)
	}
}

func TestAReplysTextCanBeSearchedInAnyCharacterSet(t *testing.T) {
	f := mustLoad(t, "channel: {charset: ibm037, reply: {is: text, width: 20}}")
	reply, err := f.ReadReply(stream(written(f.AppendReply(nil, rent, wire.Reply{Code: wire.CodeTargetError, Text: "ORA-00060"}))), rent)
	if err != nil || !strings.Contains(reply.Text, "ORA-00060") {
		t.Errorf("got %q, %v", reply.Text, err)
	}
}

func TestNestedJSON(t *testing.T) {
	f := mustLoad(t, nestedCore)
	const body = `{"legs":[{"account":"11012345678901"},{"account":"2209"}],"money":{"value":50000000.00,"live":true},"@note":"월세 1월"}`
	request := func(body string) string {
		return strings.Replace(post("Authorization: Bearer t\r\nContent-Type: application/json\r\n", body), "POST /v1/transfers", "PUT /pay/"+guid+"?v=2", 1)
	}
	equal(t, "request", written(f.AppendRequest(nil, rent)), request(body))
	for text, want := range map[string]int64{"50000000.00": 5e9, "5.0E7": 5e9, "0.1": 10, "1.150": 115, "92233720368547758.07": 1<<63 - 1, "1.151": 0, "1e99": 0} {
		got, err := f.ReadRequest(stream(request(strings.Replace(body, "50000000.00", text, 1))))
		equal(t, text, []any{got.Key, got.Transfer.Amount, err != nil}, []any{guid, want, want == 0})
	}
	_, err := f.ReadRequest(stream(strings.Replace(request(body), "Bearer t", "Bearer u", 1)))
	equal(t, "constant", malformed(t, err).Field, "Authorization")

	equal(t, "reply", written(f.AppendReply(nil, rent, posted)),
		strings.Replace(answer(201, `{"status":{"code":0},"at":1769851807000}`), "\r\n", "\r\nX-Booking: T000000000000042\r\n", 1))
	for text, want := range map[string]wire.Code{`{"status":{"code":99}}`: wire.CodeUnknown, `{"status":{"code":"5"}}`: wire.CodeRejected, `{}`: ""} {
		got, err := f.ReadReply(stream(answer(200, text)), rent)
		equal(t, text, []any{got.Code, err}, []any{want, nil})
	}
	equal(t, "lookup", written(f.AppendRequest(nil, wire.Request{Op: wire.OpLookup, Key: "a b"})), "GET /status?ref=a+b HTTP/1.1\r\nHost: localhost\r\n\r\n")
	equal(t, "void", f.Traits().Void, false)

	for call, want := range map[string]string{
		"POST /token?x=1": strings.Replace(answer(200, `{"access_token":"t"}`), "\r\n", "\r\nCache-Control: no-store\r\n", 1),
		"GET /token":      answer(404, `{"error":"no such call"}`),
		"HEAD /health":    "HTTP/1.1 200 OK\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: 2\r\n\r\n",
	} {
		req, err := f.ReadRequest(stream(call + " HTTP/1.1\r\nHost: a\r\n\r\n"))
		equal(t, call, []any{req.Op, err, written(f.AppendReply(nil, req, posted))}, []any{wire.OpOther, nil, want})
	}
}

func TestMoreRoutes(t *testing.T) {
	f := mustLoad(t, "channel: {routes: {route: TRF00002, request: [{is: amount, width: 9}, {is: to, width: 4}, {is: from, width: 4}]}}")
	got, err := f.ReadRequest(stream(frame("01TRF00002" + guid + "Q" + headerBack + "    " + "000000500" + "2222" + "1111")))
	equal(t, "read", []any{got.Op, got.Route, got.Transfer, err}, []any{wire.OpTransfer, "TRF00002", wire.Transfer{From: "1111", To: "2222", Amount: 500}, nil})
	equal(t, "the standard route", written(f.AppendRequest(nil, rent)), requestFrame)
}

func TestACodeWithoutARowClaimsNoMoreThanItMeans(t *testing.T) {
	const posts = "{status: 200, result: OK, is: posted}, "
	for _, c := range []struct {
		spec       string
		code, read wire.Code
		status     int
	}{
		{proxyChannel, wire.CodeInsufficientFunds, wire.CodeRejected, 422},
		{proxyChannel, wire.CodeTargetError, wire.CodeRejected, 500},
		{proxyChannel, wire.CodeNotSent, wire.CodeUnknown, 502},
		{nestedCore, wire.CodeVoided, wire.CodeRejected, 200},
		{nestedCore, wire.CodeNotFound, wire.CodeUnknown, 200},
		{"core: {commits_before_500: true}", wire.CodeTargetError, wire.CodeUnknown, 500},
		{"core: {commits_before_500: true}", wire.CodeBadRequest, wire.CodeBadRequest, 400},
		{"core: {commits_before_500: true, outcomes: [" + posts + "{status: [422, 500], is: failed}]}", wire.CodeTargetError, wire.CodeUnknown, 500},
		{"core: {commits_before_500: true, outcomes: [" + posts + "{status: [500, 422], is: failed}]}", wire.CodeRejected, wire.CodeRejected, 422},
		{"core: {outcomes: [" + posts + "{status: 410, code: E904}]}", wire.CodeInsufficientFunds, "", 0},
		{"core: {outcomes: [" + posts + "{status: 404, code: not-found}]}", wire.CodeUnknown, "", 0},
	} {
		f := mustLoad(t, c.spec)
		message, err := f.AppendReply(nil, rent, wire.Reply{Code: c.code})
		equal(t, "refused", errors.Is(err, wire.ErrInexpressible), c.status == 0)
		got, _ := f.ReadReply(stream(string(message)), rent)
		equal(t, c.spec+string(c.code), []any{got.Code, got.Status}, []any{c.read, c.status})
	}
}

func TestALookupsOwnTroubleIsNotTheTransfers(t *testing.T) {
	f := mustLoad(t, "core: {outcomes: [{status: 200, is: posted}, {status: [500, 404, 409, 422], is: failed}]}")
	for status, want := range map[int]wire.Outcome{500: wire.Unknown, 404: wire.Unknown, 409: wire.Unknown, 422: wire.Failed} {
		transfer, _ := f.ReadReply(stream(answer(status, "")), rent)
		lookup, _ := f.ReadReply(stream(answer(status, "")), wire.Request{Op: wire.OpLookup, Key: guid})
		equal(t, "transfer and lookup", []any{status, transfer.Code.Outcome(), lookup.Code.Outcome()}, []any{status, wire.Failed, want})
	}
}

func TestALookupsUnlistedCodeIsNotAFailure(t *testing.T) {
	f := mustLoad(t, `core: {outcomes: [{status: 200, result: OK, is: posted}, {status: 200, result: [NO_FUNDS, "*"], is: failed}]}`)
	for result, want := range map[string]wire.Outcome{"NO_FUNDS": wire.Failed, "NOT_FOUND": wire.Unknown} {
		reply := answer(200, `{"result":"`+result+`"}`)
		transfer, _ := f.ReadReply(stream(reply), rent)
		lookup, _ := f.ReadReply(stream(reply), wire.Request{Op: wire.OpLookup, Key: guid})
		equal(t, result, []wire.Outcome{transfer.Code.Outcome(), lookup.Code.Outcome()}, []wire.Outcome{wire.Failed, want})
	}
}

func TestOnlyAnUnchangedFormatIsStandard(t *testing.T) {
	for spec, want := range map[string]bool{
		"core:": true, "core: {dedupes: true}": true, "core: {protocol: HTTP, canned: {path: /health}}": true, "channel: {protocol: tcp}": true,
		"core: {commits_before_500: true}": false, "core: {void: none}": false, "core: {protocol: tcp}": false, "channel: {charset: cp949}": false,
	} {
		equal(t, spec, mustLoad(t, spec).Traits().Standard, want)
	}
}

func TestABadSpecIsPlacedAndExplained(t *testing.T) {
	for _, c := range [][4]string{
		{bankChannel, "is: amount", "is: amuont", `f:13:12: request[0].is: "amuont" is not known; did you mean "amount"?`},
		{bankChannel, "is: amount, width: 13, scale: 2", "width: 13", `f:12:3: request: no field that is always there has "is: amount"`},
		{bankChannel, "is: from, width: 14", "is: from", "f:14:7: request[1]: give the field's width"},
		{bankChannel, "is: from,", "is: from, json: a,", "request[1].json: this needs protocol: http"},
		{bankChannel, "is: from,", "is: from, rest: true,", "no field can follow"},
		{bankChannel, "value: 088", "value: 088, width: 2", `header[1].value: "088" has 3 bytes and the field "bank" has 2`},
		{bankChannel, "cp949", "klingon", `f:4:12: charset: "klingon" is not a known character set`},
		{bankChannel, "cp949", "utf-16", "its space is not one byte"},
		{bankChannel, "width: 2, encoding: binary", "width: 1", "this length counts up to 8"},
		{bankChannel, "route: 0300", "route: 0200", "lookup: nothing tells this call from an earlier one"},
		{bankChannel, "  route: 0200\n", "", "route: give the transaction code"},
		{bankChannel, "result: 005", "result: 0005", "outcomes[2].result[0]: \"0005\" has 4 bytes"},
		{bankChannel, "result: 005", "result: 0", "outcomes[2]: row 1 above lists the same reply as posted"},
		{bankChannel, "code: B201", "code: B201, is: unknown", "B201 means failed, and the row says unknown"},
		{bankChannel, "is: posted}", "is: failed}", "no row says which reply is posted"},
		{bankChannel, "is: unknown", "is: not-sent", `did you mean "not_sent"?`},
		{bankChannel, ", is: unknown", "", "say what the reply means"},
		{bankChannel, "YYMMDD", "yymmdd", "receipt[1].time"},
		{bankChannel, "charset: cp949", "dedupes: true", "it belongs under core"},
		{proxyChannel, "protocol: http", "", "path: this needs protocol: http"},
		{proxyChannel, "status: 200, ", "", "give the reply's HTTP status"},
		{proxyChannel, "/v1/transfers", "v1", "give a path"},
		{nestedCore, "legs.1", "legs.2", "the next place in this array is 1"},
		{nestedCore, "money.live", "money", "another field is already at or around money"},
		{nestedCore, "money.live", "money.value.x", "another field is already at or around"},
		{nestedCore, "query: v,", "query: v, header: V,", "give the field one place"},
		{nestedCore, "result: 99", "result: E9", "is not of the field's type, number"},
		{nestedCore, "result: 99", "result: 99, field: x", `no field of the reply has "is: result" and the name x`},
		{nestedCore, "money.live", strings.Repeat("a.", 64) + "a", "a path has at most 64 names"},
		{nestedCore, "    - {query: v, value: 2}\n", strings.Repeat("    - {query: v}\n", 1000), "request: a list has at most 1000 items"},
		{nestedCore, "    - {status: 201,", strings.Repeat("    - {status: 500, is: unknown}\n", 1000) + "    - {status: 201,", "outcomes: a list has at most"},
		{nestedCore, "result: 99", "result: [" + strings.Repeat("9,", 1000) + "9]", "outcomes[2].result: a list has at most"},
		{nestedCore, "status: 201", "status: [" + strings.Repeat("201,", 1000) + "201]", "outcomes[0].status: a list has at most"},
		{nestedCore, "method: put", "routes: [" + strings.Repeat("{},", 1000) + "{}]", "routes: a list has at most"},
		{nestedCore, "Bearer t}", `"a\nb"}`, "control character"},
	} {
		if _, err := load(strings.Replace(c[0], c[1], c[2], 1)); err == nil || !strings.Contains(err.Error(), c[3]) {
			t.Errorf("%.60s: got %v, want %s", c[2], err, c[3])
		}
	}
}
