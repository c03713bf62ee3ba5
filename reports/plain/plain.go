// Package plain turns recorded text and figures into what a person reads.
package plain

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line spells out control characters, direction overrides and invalid UTF-8 as escapes, so that
// recorded text can neither drive a terminal nor pass for other text.
func Line(s string) string { return visible(s, "") }

// Block is Line for text that keeps its line breaks and tabs.
func Block(s string) string { return visible(strings.ReplaceAll(s, "\r\n", "\n"), "\n\t") }

// Hidden reports whether Line spells a character out. Joiners are part of ordinary writing.
func Hidden(r rune) bool { return !unicode.IsGraphic(r) && !unicode.Is(unicode.Join_Control, r) }

func visible(s, kept string) string {
	var out strings.Builder
	out.Grow(len(s))
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if (r == utf8.RuneError && size == 1) || (Hidden(r) && !strings.ContainsRune(kept, r)) {
			quoted := strconv.Quote(s[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// Clip shortens text to at most limit characters, the last of which is then an ellipsis.
func Clip(s string, limit int) string {
	count, cut := 0, 0
	for i := range s {
		if count == limit {
			return s[:cut] + "…"
		}
		count, cut = count+1, i
	}
	return s
}

// Number writes an integer with its thousands apart, as in 50,000.
func Number[N ~int | ~int64](n N) string { return Grouped(strconv.FormatInt(int64(n), 10)) }

// Grouped sets apart the thousands of a plain decimal number, as in -1,345.82.
func Grouped(digits string) string {
	whole, _, _ := strings.Cut(digits, ".")
	for i := len(whole) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes a number with its noun, which must form its plural with an s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// List joins at most limit items, and counts the rest.
func List(items []string, limit int) string {
	if len(items) > limit {
		return strings.Join(items[:limit], ", ") + " and " + Number(len(items)-limit) + " more"
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// Sentence ends text with a full stop and starts it with a capital.
func Sentence(s string) string {
	s = strings.TrimSpace(s)
	if s == "" {
		return ""
	}
	if !strings.ContainsAny(s[len(s)-1:], ".!?") {
		s += "."
	}
	if 'a' <= s[0] && s[0] <= 'z' {
		s = strings.ToUpper(s[:1]) + s[1:]
	}
	return s
}
