package history

import (
	"fmt"
	"strconv"
	"strings"
)

// Decimals returns the number of digits in a currency's minor unit, by ISO 4217. The table in
// x/text is CLDR's, which differs for the Iraqi dinar and others.
func Decimals(currency string) int {
	switch currency {
	case "BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF", "UGX", "UYI", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0
	case "BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND":
		return 3
	case "CLF", "UYW":
		return 4
	}
	return 2
}

// Major writes minor units as a plain decimal number of major units, such as 345.82.
func Major(minor int64, currency string) string {
	digits, negative := strings.CutPrefix(strconv.FormatInt(minor, 10), "-")
	if decimals := Decimals(currency); decimals > 0 {
		digits = strings.Repeat("0", max(0, decimals+1-len(digits))) + digits
		digits = digits[:len(digits)-decimals] + "." + digits[len(digits)-decimals:]
	}
	if negative {
		return "-" + digits
	}
	return digits
}

// Minor reads a plain decimal number of major units exactly.
func Minor(major, currency string) (int64, error) {
	decimals := Decimals(currency)
	whole, fraction, _ := strings.Cut(major, ".")
	fraction = strings.TrimRight(fraction, "0")
	if len(fraction) > decimals {
		return 0, fmt.Errorf("amount %s has more than the %d decimals of %s", major, decimals, currency)
	}
	minor, err := strconv.ParseInt(whole+fraction+strings.Repeat("0", decimals-len(fraction)), 10, 64)
	if err != nil || strings.Trim(whole, "+-") == "" {
		return 0, fmt.Errorf("amount %q is not a plain number such as 345.82", major)
	}
	return minor, nil
}
