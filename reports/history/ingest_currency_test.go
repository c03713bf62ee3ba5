package history_test

import (
	"testing"

	"github.com/indoubt/indoubt/reports/history"
)

func TestAmountsConvertExactly(t *testing.T) {
	for _, c := range []struct {
		major, currency string
		minor           int64
	}{
		{"575.67", "USD", 57567}, {"-0.05", "USD", -5}, {"0.00", "EUR", 0}, {"1200", "JPY", 1200}, {"1.005", "KWD", 1005},
		{"-92233720368547758.08", "USD", -1 << 63},
	} {
		if got := history.Major(c.minor, c.currency); got != c.major {
			t.Errorf("Major(%d, %s) = %s, want %s", c.minor, c.currency, got, c.major)
		}
		if got, err := history.Minor(c.major, c.currency); got != c.minor || err != nil {
			t.Errorf("Minor(%s, %s) = %d, %v, want %d", c.major, c.currency, got, err, c.minor)
		}
	}
	for _, bad := range []string{"", "-", "1,5", "1e3", "0.001", "1.-5", "92233720368547758.08"} {
		if got, err := history.Minor(bad, "USD"); err == nil {
			t.Errorf("Minor(%q) = %d, want an error", bad, got)
		}
	}
}
