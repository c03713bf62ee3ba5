package incident

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// grain returns the coarsest precision among a payment's lines.
func (t *thread) grain() (grain time.Duration) {
	for ; t != nil; t = t.next {
		for _, line := range t.lines {
			grain = max(grain, line.Grain())
		}
	}
	return grain
}

// spanWords writes a span to the millisecond, without the units of which it has none.
func spanWords(d time.Duration) string {
	var words []string
	for i, unit := range []time.Duration{time.Hour, time.Minute, time.Second, time.Millisecond} {
		if unit == time.Second && d > unit && d%unit >= time.Millisecond {
			return strings.Join(append(words, strconv.FormatFloat(float64(d.Milliseconds())/1000, 'f', -1, 64), "s"), " ")
		}
		if d >= unit {
			words = append(words, strconv.Itoa(int(d/unit)), [...]string{"h", "min", "s", "ms"}[i])
			d %= unit
		}
	}
	if words == nil {
		return "less than 1 ms"
	}
	return strings.Join(words, " ")
}

// rounded drops the digits that matter little in a span of that length.
func rounded(d time.Duration) time.Duration {
	switch {
	case d >= time.Hour:
		return d.Round(time.Minute)
	case d >= time.Minute:
		return d.Round(time.Second)
	case d >= time.Second:
		return d.Round(100 * time.Millisecond)
	}
	return d
}

// about words a span no more exactly than the times were logged.
func about(d, grain time.Duration) string {
	switch grain = max(grain, time.Millisecond); {
	case d < grain:
		return "less than " + spanWords(grain)
	case grain >= time.Second:
		return "about " + spanWords(rounded(d.Round(grain)))
	}
	return spanWords(rounded(d.Round(grain)))
}

var spanInMessage = regexp.MustCompile(`(?:less than 1|\d+|\d+\.\d) m?s (?:before|after)\b`)

// coarsened rewords the spans in a check's message, which takes a history's times to be exact.
func coarsened(message string, grain time.Duration) string {
	return spanInMessage.ReplaceAllStringFunc(message, func(span string) string {
		words := strings.Fields(span)
		d, _ := time.ParseDuration(words[0] + words[1]) // "less than" gives zero
		return about(d, grain) + " " + words[len(words)-1]
	})
}

// skewWords names a clock's error, as whole quarters of an hour where a time zone may explain it.
func skewWords(d time.Duration) (span, cause string) {
	if zone := d.Round(15 * time.Minute); zone >= 30*time.Minute && zone <= 26*time.Hour && (d-zone).Abs() <= 90*time.Second {
		return spanWords(zone), " That looks like a time zone."
	}
	return spanWords(rounded(d)), ""
}
