package incident

import (
	"regexp"
	"strings"
	"time"

	"github.com/indoubt/indoubt/reports/plain"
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

var spanInMessage = regexp.MustCompile(`(?:less than 1|\d+|\d+\.\d) m?s (?:before|after)\b`)

// coarsened rewords the spans in a check's message, which takes a history's times to be exact.
func coarsened(message string, grain time.Duration) string {
	return spanInMessage.ReplaceAllStringFunc(message, func(span string) string {
		words := strings.Fields(span)
		d, _ := time.ParseDuration(words[0] + words[1]) // "less than" gives zero
		return plain.About(d, grain) + " " + words[len(words)-1]
	})
}

// skewWords names a clock's error, as whole quarters of an hour where a time zone may explain it.
func skewWords(d time.Duration) (span, cause string) {
	if zone := d.Round(15 * time.Minute); zone >= 30*time.Minute && zone <= 26*time.Hour && (d-zone).Abs() <= 90*time.Second {
		return plain.Span(zone), " That looks like a time zone."
	}
	return plain.About(d, time.Millisecond), ""
}
