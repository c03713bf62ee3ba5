package plaid_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/indoubt/indoubt/ingest/link"
	"github.com/indoubt/indoubt/ingest/plaid"
	"github.com/indoubt/indoubt/ingest/txn"
)

const record = `{"transaction_id":"q","account_id":"a","amount":575.67,"iso_currency_code":"USD","date":"2026-03-02",
	"location":{"name":"elsewhere"},"pending":false,"pending_transaction_id":"p","name":"Caf\u00e9\u0000",
	"personal_finance_category":{"primary":"TRAVEL"}}`

func pageOf(added ...string) string {
	return `{"added":[` + strings.Join(added, ",") + `],"modified":[],"removed":[{"account_id":"a","transaction_id":"p"}],
		"next_cursor":"next","has_more":true}`
}

func clientOf(t *testing.T, provider http.HandlerFunc) *plaid.Client {
	t.Helper()
	server := httptest.NewServer(provider)
	t.Cleanup(server.Close)
	client, err := plaid.NewClient(
		plaid.Config{URL: server.URL + "/", Secret: "our-secret", Tokens: map[string]string{"item": "access-123"}, PageSize: 500},
		link.Dialer{Dial: new(net.Dialer).DialContext, Timeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func replying(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/again")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestABadRecordIsSetAsideAlone(t *testing.T) {
	want := []txn.Transaction{{
		Key: txn.Key{Account: "a", ID: "q"}, Amount: 57567, Currency: "USD", Date: "2026-03-02", Category: "TRAVEL", Name: "Café", Hold: "p",
	}}
	for _, c := range [][3]string{
		{`575.67`, `null`, "amount"}, {`"USD"`, `null`, "currency"}, {`2026-03-02`, `2026-02-30`, "date"},
		{`"q"`, `7`, "transaction_id"}, {`"a"`, `"` + strings.Repeat("a", 3000) + `"`, "account_id"},
		{`false`, `null`, "pending"}, {`"p"`, `"\u0000"`, "pending_transaction_id"}, {record, `[]`, "pending"},
	} {
		bad := strings.Replace(record, c[0], c[1], 1)
		page, err := plaid.ParsePage([]byte(pageOf(bad, record)))
		if err != nil || !reflect.DeepEqual(page.Upserts, want) || len(page.Removed) != 1 {
			t.Fatalf("beside a bad %s: %+v, %v", c[2], page.Upserts, err)
		}
		if len(page.Rejected) != 1 || string(page.Rejected[0].Record) != bad || !strings.Contains(page.Rejected[0].Reason, c[2]) {
			t.Errorf("a bad %s gave %q", c[2], page.Rejected)
		}
	}
}

func TestRepliesThatAreNotPages(t *testing.T) {
	for want, reply := range map[string]http.HandlerFunc{
		"not JSON":             replying(200, pageOf(record)[:90]),
		"lacks":                replying(200, `{"next_cursor":"next","has_more":false}`),
		"not move the cursor":  replying(200, strings.Replace(pageOf(), `"next"`, `"from"`, 1)),
		"larger than 16 MiB":   replying(200, strings.Repeat(" ", 17<<20)),
		"nested too deep":      replying(200, strings.Repeat("[", 16<<20)),
		"more than 10000":      replying(200, pageOf(strings.Repeat("0,", 1<<20)+"0")),
		"400 NO_[redacted]":    replying(400, `{"error_code":"NO_access-123`+strings.Repeat("!", 1<<20)+`"}`),
		"answered 502":         replying(502, "<html>"),
		"answered 307":         replying(307, ""),
		"[redacted] [redacted": replying(400, `{"error_code":"INVALID_ACCESS_TOKEN","error_message":"access-123 our-secret"}`),
	} {
		if _, err := clientOf(t, reply).Page(t.Context(), "item", "from"); err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 4<<10 {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
}

func TestManyBracketsAreNotDeepNesting(t *testing.T) {
	wide := strings.Replace(record, `"location"`, `"tags":[`+strings.Repeat("{},", 20_000)+`{}],"location"`, 1)
	if page, err := plaid.ParsePage([]byte(pageOf(wide))); err != nil || len(page.Upserts) != 1 {
		t.Errorf("got %d transactions, %v", len(page.Upserts), err)
	}
}

func TestAnItemThatIsNotReadyKeepsItsCursor(t *testing.T) {
	client := clientOf(t, replying(200, `{"added":[],"modified":[],"removed":[],"next_cursor":"","has_more":false}`))
	if page, err := client.Page(t.Context(), "item", "from"); err != nil || page.Next != "from" {
		t.Errorf("got %+v, %v", page, err)
	}
}
