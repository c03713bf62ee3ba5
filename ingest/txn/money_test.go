package txn_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/indoubt/indoubt/ingest/txn"
)

func TestAmountsAreExact(t *testing.T) {
	for _, c := range []struct {
		number, currency string
		want             int64
	}{
		{"575.67", "USD", 57567}, {"-575.67", "USD", -57567}, {"89.4", "USD", 8940}, {"320", "USD", 32000},
		{"0.00", "USD", 0}, {"-0", "USD", 0}, {"0e999", "USD", 0}, {"1.2500", "EUR", 125},
		{"1.5E+3", "USD", 150000}, {"1e-2", "USD", 1}, {"50000.0", "KRW", 50000},
		{"1.234", "KWD", 1234}, {"1.234", "IQD", 1234}, {"1.2345", "CLF", 12345}, {"10.25", "HUF", 1025},
		{"9999999999999999.99", "USD", txn.MaxAmount},
	} {
		if got, err := txn.ParseAmount(c.number, c.currency); got != c.want || err != nil {
			t.Errorf("%s %s = %d, %v; want %d", c.number, c.currency, got, err, c.want)
		}
	}
}

func TestUnusableAmountsSayWhy(t *testing.T) {
	for _, c := range [][3]string{
		{"1.005", "USD", "more decimals"}, {"1.5", "JPY", "more decimals"}, {"1e-3", "USD", "more decimals"},
		{"1e16", "USD", "out of range"}, {"1e30000", "USD", "out of range"}, {"1e99999", "USD", "not a number"},
		{"null", "USD", "not a number"}, {`"1"`, "USD", "not a number"}, {"", "USD", "not a number"}, {"1,50", "EUR", "not a number"},
		{"1", "", "ISO 4217"}, {"1", "DOGE", "ISO 4217"}, {"1", "XAU", "no minor unit"},
	} {
		if _, err := txn.ParseAmount(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s %s: %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

func TestAmountsAgreeWithRationalArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.StringMatching(`-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,3}0{0,3})?([eE][+-]?[0-9])?`).Draw(t, "number")
		exact, _ := new(big.Rat).SetString(number)
		exact.Mul(exact, big.NewRat(100, 1))
		fits := exact.IsInt() && exact.Num().CmpAbs(big.NewInt(txn.MaxAmount)) <= 0
		got, err := txn.ParseAmount(number, "USD")
		if fits != (err == nil) || fits && fmt.Sprint(got) != exact.Num().String() {
			t.Fatalf("got %d, %v; exactly %s", got, err, exact)
		}
	})
}
