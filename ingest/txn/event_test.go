package txn_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/indoubt/indoubt/ingest/txn"
)

// formatOne is on users' topics. Every later release must read it.
const formatOne = `{"format":1,"type":"added","version":1,"account_id":"a","transaction_id":"q","amount":34582,` +
	`"currency":"USD","date":"2026-03-02","pending":false,"category":"TRAVEL","name":"Hotel"}`

func TestEventFormatOne(t *testing.T) {
	event, err := txn.ParseEvent([]byte(formatOne))
	if err != nil || event.Amount != 34582 || event.Key != (txn.Key{Account: "a", ID: "q"}) {
		t.Fatalf("read %+v, %v", event, err)
	}
	if written, _ := json.Marshal(event); string(written) != formatOne {
		t.Errorf("wrote %s", written)
	}
}

func TestEventsThatTheDatabaseWouldRefuseAreErrors(t *testing.T) {
	for _, edit := range [][2]string{
		{`"format":1`, `"format":2`}, {`"added"`, `"moved"`}, {`"version":1`, `"version":0`}, {`"a"`, `"\u0000"`},
		{`34582`, `-9223372036854775808`}, {`34582`, `345.82`}, {`2026-03-02`, `0000-03-02`}, {`"TRAVEL"`, `""`}, {`}`, ``},
	} {
		if _, err := txn.ParseEvent([]byte(strings.Replace(formatOne, edit[0], edit[1], 1))); err == nil {
			t.Errorf("accepted %s in place of %s", edit[1], edit[0])
		}
	}
}
