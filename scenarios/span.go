package scenarios

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/indoubt/indoubt/reports/history"
)

// Span is a time that may follow the target's own timeouts, so that one scenario suits a relay that
// waits 2 s and one that waits 30 s: a sum of terms such as 250ms, read, 2*read and connect/4.
type Span string

const longestSpan = time.Hour

var spanTerm = regexp.MustCompile(`^(?:(\d{1,3}(?:\.\d+)?)\*)?(connect|read|answer|watch|settle)(?:/([1-9]\d{0,3}))?$`)

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Span) UnmarshalText(text []byte) error {
	*s = Span(text)
	_, err := s.evaluate(history.Timeouts{})
	return err
}

// Of returns the span's length for a target. An empty span is zero.
func (s Span) Of(timeouts history.Timeouts) time.Duration {
	d, _ := s.evaluate(timeouts) // a span is checked when its scenario is
	return d
}

func (s Span) evaluate(t history.Timeouts) (sum time.Duration, err error) {
	if s == "" {
		return 0, nil
	}
	named := map[string]time.Duration{"connect": t.Connect, "read": t.Read, "answer": t.Answer, "watch": t.Watch, "settle": t.Settle}
	for term := range strings.SplitSeq(strings.ReplaceAll(string(s), " ", ""), "+") {
		if m := spanTerm.FindStringSubmatch(term); m != nil {
			sum += time.Duration(float64(named[m[2]]) * factor(m[1]) / factor(m[3]))
			continue
		}
		d, err := time.ParseDuration(term)
		if err != nil || d < 0 || d > longestSpan {
			return 0, fmt.Errorf("%q is not a time of up to an hour, such as 500ms, 2s, read/4 or 2*read+1s", s)
		}
		sum += d
	}
	return sum, nil
}

func factor(digits string) float64 {
	if f, err := strconv.ParseFloat(digits, 64); err == nil {
		return f
	}
	return 1
}
