// Package txn holds the values that move through the pipeline: transactions, pages of changes and events.
package txn

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// maxIDBytes keeps a key well inside what a PostgreSQL index entry can hold.
	maxIDBytes = 255
	// maxNameBytes keeps an event far below a broker's record limit.
	maxNameBytes = 1024
)

// Key identifies a transaction. Its details never do: two real purchases can share all of them.
type Key struct {
	Account string `json:"account_id"`
	ID      string `json:"transaction_id"`
}

// Compare orders keys as the database's index does.
func (k Key) Compare(other Key) int {
	if order := strings.Compare(k.Account, other.Account); order != 0 {
		return order
	}
	return strings.Compare(k.ID, other.ID)
}

// Validate reports why the key cannot be stored.
func (k Key) Validate() error {
	return errors.Join(ValidateID("account_id", k.Account), ValidateID("transaction_id", k.ID))
}

// ValidateID reports why a field's value cannot be part of a database key.
func ValidateID(field, value string) error {
	switch {
	case value == "":
		return fmt.Errorf("%s is missing", field)
	case len(value) > maxIDBytes:
		return fmt.Errorf("%s is longer than %d bytes", field, maxIDBytes)
	case !utf8.ValidString(value) || strings.IndexByte(value, 0) >= 0:
		return fmt.Errorf("%s is not text", field)
	}
	return nil
}

// Transaction is one movement on a bank account.
type Transaction struct {
	Key
	// Amount is in the currency's minor units. Positive is money out.
	Amount   int64  `json:"amount"`
	Currency string `json:"currency"`
	// Date is YYYY-MM-DD.
	Date     string `json:"date"`
	Pending  bool   `json:"pending"`
	Category string `json:"category"`
	Name     string `json:"name"`
	// Hold is the id of the pending transaction that this one replaces, when the provider says.
	Hold string `json:"-"`
}

// Validate reports why the transaction cannot be stored.
func (t *Transaction) Validate() error {
	if day, err := time.Parse(time.DateOnly, t.Date); err != nil || day.Year() == 0 {
		return fmt.Errorf("date %.20q is not a day written YYYY-MM-DD", t.Date)
	}
	if t.Amount > MaxAmount || t.Amount < -MaxAmount {
		return fmt.Errorf("amount %d is out of range", t.Amount)
	}
	if t.Hold != "" {
		if err := ValidateID("pending_transaction_id", t.Hold); err != nil {
			return err
		}
	}
	_, err := Decimals(t.Currency)
	return errors.Join(t.Key.Validate(), err, ValidateID("category", t.Category))
}

// Printable makes free text fit to store. An odd merchant name is no reason to lose a transaction.
func Printable(text string) string {
	text = text[:min(len(text), maxNameBytes)]
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD")
}

// Rejected is a record that could not be used, kept for an operator.
type Rejected struct {
	Reason string
	Record []byte
}
