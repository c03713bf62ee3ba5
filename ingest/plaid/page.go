package plaid

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/indoubt/indoubt/ingest/txn"
)

const (
	// uncategorized is the category of a transaction that came without one.
	uncategorized = "UNCATEGORIZED"
	// maxRecords is far above any count that was asked for. Each record costs a row, however short it is.
	maxRecords = 20 * MaxPageSize
	// maxDepth is encoding/json's limit on nesting.
	maxDepth = 10_000
)

var errTooManyRecords = fmt.Errorf("the provider's page has more than %d records", maxRecords)

// ParsePage reads a reply of /transactions/sync. A record that cannot be used is set aside in
// the page's Rejected, so that it holds up no other.
func ParsePage(raw []byte) (txn.Page, error) {
	if !validJSON(raw) {
		return txn.Page{}, errors.New("the provider's page is not JSON, or is nested too deep")
	}
	reply := gjson.ParseBytes(raw).Map()
	added, modified, removed := reply["added"], reply["modified"], reply["removed"]
	next, more := reply["next_cursor"], reply["has_more"]
	if !added.IsArray() || !modified.IsArray() || !removed.IsArray() || next.Type != gjson.String || !more.IsBool() {
		return txn.Page{}, errors.New("the provider's page lacks one of added, modified, removed, next_cursor and has_more")
	}
	page := txn.Page{Next: next.Str, More: more.Bool(), Raw: raw}
	records := 0
	usable := func(record gjson.Result, err error) bool {
		if err != nil {
			page.Rejected = append(page.Rejected, txn.Rejected{Reason: err.Error(), Record: []byte(record.Raw)})
		}
		return err == nil
	}
	for _, list := range []gjson.Result{added, modified} {
		for _, record := range list.ForEach {
			if records++; records > maxRecords {
				return txn.Page{}, errTooManyRecords
			}
			if t, err := parseTransaction(record); usable(record, err) {
				page.Upserts = append(page.Upserts, t)
			}
		}
	}
	for _, record := range removed.ForEach {
		if records++; records > maxRecords {
			return txn.Page{}, errTooManyRecords
		}
		key := txn.Key{Account: record.Get("account_id").Str, ID: record.Get("transaction_id").Str}
		if usable(record, key.Validate()) {
			page.Removed = append(page.Removed, key)
		}
	}
	return page, nil
}

// validJSON gives gjson, which is faster but recurses without a limit, only what cannot be deep.
func validJSON(raw []byte) bool {
	if bytes.Count(raw, []byte("["))+bytes.Count(raw, []byte("{")) <= maxDepth {
		return gjson.ValidBytes(raw)
	}
	return json.Valid(raw)
}

func parseTransaction(record gjson.Result) (txn.Transaction, error) {
	t := txn.Transaction{Category: uncategorized}
	var amount, pending gjson.Result
	for field, value := range record.ForEach {
		switch field.Str {
		case "account_id":
			t.Account = value.Str
		case "transaction_id":
			t.ID = value.Str
		case "amount":
			amount = value
		case "iso_currency_code":
			t.Currency = value.Str
		case "date":
			t.Date = value.Str
		case "pending":
			pending = value
		case "pending_transaction_id":
			t.Hold = value.Str
		case "name":
			t.Name = txn.Printable(value.Str)
		case "personal_finance_category":
			if primary := value.Get("primary").Str; primary != "" {
				t.Category = primary
			}
		}
	}
	if !pending.IsBool() {
		return t, fmt.Errorf("pending is %.20q, not true or false", pending.Raw)
	}
	t.Pending = pending.Bool()
	var err error
	if t.Amount, err = txn.ParseAmount(amount.Raw, t.Currency); err != nil {
		return t, err
	}
	return t, t.Validate()
}
