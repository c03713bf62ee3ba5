package plain

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Duration writes a time span to about three figures.
func Duration(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < 2*time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return fmt.Sprintf("%d min %d s", int(d.Minutes()), int(d.Seconds())%60)
}

// Span writes a span to the millisecond, without the units of which it has none.
func Span(d time.Duration) string {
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

// About words a span no more exactly than the times were logged.
func About(d, grain time.Duration) string {
	switch grain = max(grain, time.Millisecond); {
	case d < grain:
		return "less than " + Span(grain)
	case grain >= time.Second:
		return "about " + Span(rounded(d.Round(grain)))
	}
	return Span(rounded(d.Round(grain)))
}

// Clock writes a time of day no more exactly than it was logged, and at most to the millisecond.
func Clock(t time.Time, grain time.Duration) string {
	if grain >= time.Minute {
		return t.Format("15:04")
	}
	layout := time.TimeOnly + "."
	for unit := time.Second / 10; unit >= max(grain, time.Millisecond); unit /= 10 {
		layout += "0"
	}
	return t.Format(strings.TrimSuffix(layout, "."))
}
