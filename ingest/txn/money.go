package txn

import (
	"fmt"
	"strconv"
	"strings"
)

const (
	maxAmountDigits = 18
	// MaxAmount is the largest amount in minor units, of either sign.
	MaxAmount = 999_999_999_999_999_999
)

// Decimals gives a currency's ISO 4217 minor unit. The tables of x/text are not used because they
// follow CLDR, which differs from the standard (IQD, for one).
func Decimals(currency string) (int, error) {
	switch currency {
	case "BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF", "UGX", "UYI", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0, nil
	case "BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND":
		return 3, nil
	case "CLF", "UYW":
		return 4, nil
	case "XAG", "XAU", "XBA", "XBB", "XBC", "XBD", "XDR", "XPD", "XPT", "XSU", "XTS", "XUA", "XXX":
		return 0, fmt.Errorf("currency %s has no minor unit", currency)
	}
	if len(currency) != 3 || !within(currency, 'A', 'Z') {
		return 0, fmt.Errorf("currency %.20q is not an ISO 4217 code", currency)
	}
	return 2, nil
}

// ParseAmount turns a decimal number of major units, as JSON writes it, into minor units. It never rounds.
func ParseAmount(number, currency string) (int64, error) {
	shift, err := Decimals(currency)
	if err != nil {
		return 0, err
	}
	mantissa, negative := strings.CutPrefix(number, "-")
	var exponent int64
	if i := strings.IndexAny(mantissa, "eE"); i >= 0 {
		exponent, err = strconv.ParseInt(mantissa[i+1:], 10, 16)
		mantissa = mantissa[:i]
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := whole + fraction
	if err != nil || whole == "" || !within(digits, '0', '9') {
		return 0, fmt.Errorf("amount %.40q is not a number", number)
	}
	significant := strings.TrimRight(digits, "0")
	shift += int(exponent) - len(fraction) + len(digits) - len(significant)
	significant = strings.TrimLeft(significant, "0")
	switch {
	case significant == "":
		return 0, nil
	case shift < 0:
		return 0, fmt.Errorf("amount %.40s has more decimals than %s", number, currency)
	case len(significant)+shift > maxAmountDigits:
		return 0, fmt.Errorf("amount %.40s is out of range", number)
	}
	minor, err := strconv.ParseInt(significant, 10, 64)
	for range shift {
		minor *= 10
	}
	if negative {
		minor = -minor
	}
	return minor, err
}

func within(text string, low, high rune) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < low || r > high })
}
