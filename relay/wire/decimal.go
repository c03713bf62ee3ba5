package wire

import (
	"slices"
	"strconv"
	"strings"
)

// appendDecimal appends n / 10^scale exactly, with scale digits after the point.
func appendDecimal(dst []byte, n int64, scale int) []byte {
	first := len(dst)
	if n < 0 {
		first++
	}
	dst = strconv.AppendInt(dst, n, 10)
	for ; scale < 0 && n != 0; scale++ {
		dst = append(dst, '0')
	}
	if scale <= 0 {
		return dst
	}
	for len(dst)-first <= scale {
		dst = slices.Insert(dst, first, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}

// parseDecimal returns text * 10^scale, if that is whole and fits. Only a positive scale admits a
// point or an exponent: where an integer is due, 100.0 means that somebody used a float.
func parseDecimal(text string, scale int) (int64, bool) {
	if scale > 0 {
		if at := strings.IndexAny(text, "eE"); at >= 0 {
			exponent, err := strconv.ParseInt(text[at+1:], 10, 8)
			if err != nil {
				return 0, false
			}
			text, scale = text[:at], scale+int(exponent)
		}
		if whole, fraction, found := strings.Cut(text, "."); found && fraction != "" && allDigits(fraction) {
			text, scale = whole+fraction, scale-len(fraction)
		}
	}
	digits := strings.TrimPrefix(text, "-")
	if digits == "" || !allDigits(digits) {
		return 0, false
	}
	if scale != 0 && strings.Trim(digits, "0") != "" {
		var whole bool
		text, whole = strings.CutSuffix(text+strings.Repeat("0", max(0, scale)), strings.Repeat("0", max(0, -scale)))
		if !whole {
			return 0, false
		}
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return true
}
