package logs

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a map may name a zone, and many CI images have no zone files
)

// errAmbiguous marks a value with two readings. Another line of its file may tell which is meant.
var errAmbiguous = errors.New("ambiguous")

var errTime = errors.New("the time is not a date with a time of day in a known spelling; give `time` in a map")

// Times outside these years are damage, and would overflow a count of nanoseconds.
const firstYear, lastYear = 1990, 2199

var (
	// A time of day, then AM or PM, then a zone. What is left of the text is the date.
	timeOfDay = regexp.MustCompile(`^(\d\d?):(\d\d)(?::(\d\d)(?:[.,:](\d{1,9}))?)? ?(?:([AP])\.?M\.?)? ?([A-Z]{1,5})? ?([+-]\d\d(?::?\d\d)?)?(?: [A-Z]{1,5}|\[[\w/+-]+\])?( \d{4})?$`)
	compact   = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)[T _-]?(\d\d)(\d\d)(\d\d)\.?(\d{1,9})?(Z|[+-]\d{4})?$`)
	epoch     = regexp.MustCompile(`^(\d{10})([.,]\d{1,9}|(?:\d{3}){0,3})$`)
	dateParts = regexp.MustCompile(`\d+|[A-Z]{3,}`)
)

// clock reads the times of one file.
type clock struct {
	layout string
	year   int
	zone   *time.Location // nil if the map gives none
	// order is dayFirst or monthFirst, once the map or a date has told.
	order string
	// assumed is set once a time with no zone was taken for UTC.
	assumed bool

	lastDate string
	lastDay  day
}

type day struct{ year, month, day int }

// layoutOf turns a map's time pattern into Go's. It is empty where the spelling is to be recognised.
func layoutOf(pattern string, year int) (string, error) {
	switch strings.ToLower(pattern) {
	case "", "rfc3339", "unix", "unix_ms":
		return "", nil
	}
	layout := strings.NewReplacer("YYYY", "2006", "YY", "06", "MMM", "Jan", "MM", "01", "DD", "_2", "hh", "15", "HH", "15",
		"mm", "04", "ss", "05", "S", "0", "ZZ", "Z07:00", "Z", "Z0700").Replace(pattern)
	sample := time.Date(2031, 11, 23, 17, 48, 0, 0, time.UTC)
	back, err := time.Parse(layout, sample.Format(layout))
	if back.Year() == 0 && year != 0 {
		back = back.AddDate(sample.Year(), 0, 0)
	}
	if err != nil || !back.Equal(sample) || strings.ContainsAny(pattern, "0123456789") || strings.Contains(pattern, "sS") {
		return "", fmt.Errorf("%q is not a pattern with a date and a time of day, such as \"DD/MM/YYYY hh:mm:ss.SSS\"; for a log with no year, give `year`", pattern)
	}
	return layout, nil
}

func parseZone(name string) (*time.Location, error) {
	if name == "" {
		return nil, nil
	}
	for _, layout := range []string{"Z07:00", "Z0700", "Z07"} {
		if t, err := time.Parse(layout, name); err == nil {
			_, seconds := t.Zone()
			return time.FixedZone(name, seconds), nil
		}
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("%q is not a zone such as Asia/Seoul or +09:00", name)
	}
	return zone, nil
}

// parse returns a time in nanoseconds since 1970, and how many decimals of a second it has.
func (c *clock) parse(text string) (at int64, digits int8, err error) {
	var t time.Time
	if c.layout != "" {
		t, digits, err = c.byLayout(text)
	} else if t, err = time.Parse(time.RFC3339, text); err == nil {
		digits = decimalsAt(text, strings.IndexAny(text, ".,"))
	} else {
		t, digits, err = c.recognise(strings.ToUpper(strings.Join(strings.Fields(strings.Trim(text, "[]")), " ")))
	}
	if err == nil && (t.Year() < firstYear || t.Year() > lastYear) {
		err = fmt.Errorf("the time is not between %d and %d", firstYear, lastYear)
	}
	return t.UnixNano(), digits, err
}

// decimalsAt counts the digits after the mark at an index, which is negative if there is no mark.
func decimalsAt(text string, mark int) int8 {
	if mark < 0 {
		return 0
	}
	return int8(min(9, len(text)-mark-1-len(strings.TrimLeft(text[mark+1:], "0123456789"))))
}

func (c *clock) local() *time.Location {
	c.assumed = c.zone == nil
	return cmp.Or(c.zone, time.UTC)
}

func (c *clock) byLayout(text string) (time.Time, int8, error) {
	layout, zone := c.layout, time.UTC
	if !strings.Contains(layout, "Z07") {
		zone = c.local()
	}
	if !strings.Contains(layout, "06") {
		layout, text = "2006 "+layout, strconv.Itoa(c.year)+" "+text
	}
	t, err := time.ParseInLocation(layout, text, zone)
	if err != nil {
		return t, 0, errors.New("the time does not fit the map's `time`")
	}
	seconds := strings.Index(layout, "05")
	switch {
	case seconds < 0:
		return t, minutesOnly, nil
	case strings.HasPrefix(layout[seconds:], "05.0"), strings.HasPrefix(layout[seconds:], "05,0"):
		return t, decimalsAt(layout, seconds+2), nil
	}
	return t, 0, nil
}

func (c *clock) recognise(text string) (time.Time, int8, error) {
	colon := strings.IndexByte(text, ':')
	if colon < 0 {
		if m := epoch.FindStringSubmatch(text); m != nil {
			fraction := strings.TrimLeft(m[2], ".,")
			return time.Unix(int64(number(m[1])), int64(nanoseconds(fraction))), int8(len(fraction)), nil
		}
		if m := compact.FindStringSubmatch(text); m != nil {
			return c.recognise(strings.TrimSuffix(fmt.Sprintf("%s-%s-%s %s:%s:%s.%s", m[1], m[2], m[3], m[4], m[5], m[6], m[7]), ".") + m[8])
		}
		return time.Time{}, 0, errTime
	}
	start := len(strings.TrimRight(text[:colon], "0123456789"))
	if colon-start > 2 {
		start = colon + 1 // the colon follows the year, as in a web server's log
	}
	m := timeOfDay.FindStringSubmatch(text[start:])
	if m == nil {
		return time.Time{}, 0, errTime
	}
	d, err := c.date(text[:start] + m[8])
	if err != nil {
		return time.Time{}, 0, err
	}
	zone, err := c.zoneOf(m[6], m[7])
	if err != nil {
		return time.Time{}, 0, err
	}
	hour, minute, second, digits := number(m[1]), number(m[2]), number(m[3]), int8(len(m[4]))
	if m[5] != "" && hour <= 12 {
		if hour %= 12; m[5] == "P" {
			hour += 12
		}
	}
	if m[3] == "" {
		digits = minutesOnly
	}
	if hour > 23 || minute > 59 || second > 60 {
		return time.Time{}, 0, errTime
	}
	return time.Date(d.year, time.Month(d.month), d.day, hour, minute, second, nanoseconds(m[4]), zone), digits, nil
}

func (c *clock) zoneOf(name, offset string) (*time.Location, error) {
	switch {
	case offset != "":
		return parseZone(offset)
	case name == "Z" || name == "UTC" || name == "GMT":
		return time.UTC, nil
	case name != "" && c.zone == nil:
		return nil, errors.New("the zone is an abbreviation, which several zones may share; give `zone` in a map")
	}
	return c.local(), nil
}

// date reads a date, which is nearly always that of the line before.
func (c *clock) date(text string) (day, error) {
	if text == c.lastDate && text != "" {
		return c.lastDay, nil
	}
	if strings.ContainsAny(text, "전후前後") {
		return day{}, errTime // a word for AM or PM, which must not be passed over
	}
	var numbers []string
	month := 0
	for _, part := range dateParts.FindAllString(text, 8) {
		if part[0] <= '9' {
			numbers = append(numbers, part)
		} else if i := strings.Index("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC", part[:3]); i >= 0 {
			month = i/4 + 1
		}
	}
	d, err := c.arrange(numbers, month, strings.Contains(text, "."))
	if d.year < 100 {
		d.year += 2000
	}
	if t := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC); err == nil && (t.Day() != d.day || int(t.Month()) != d.month) {
		err = errTime
	}
	if err == nil {
		c.lastDate, c.lastDay = text, d
	}
	return d, err
}

// arrange tells the year, month and day apart. month is set if it was spelled out.
func (c *clock) arrange(n []string, month int, dotted bool) (day, error) {
	switch {
	case month != 0 && len(n) == 1 && c.year == 0:
		return day{}, errors.New("the date has no year; give `year` in a map")
	case month != 0 && len(n) == 1:
		return day{c.year, month, number(n[0])}, nil
	case month != 0 && len(n) == 2 && len(n[0]) == 4:
		return day{number(n[0]), month, number(n[1])}, nil
	case month != 0 && len(n) == 2:
		return day{number(n[1]), month, number(n[0])}, nil
	case len(n) == 1 && len(n[0]) == 8:
		return day{number(n[0][:4]), number(n[0][4:6]), number(n[0][6:])}, nil
	case len(n) != 3:
		return day{}, errTime
	case len(n[0]) == 4:
		return day{number(n[0]), number(n[1]), number(n[2])}, nil
	}
	first, second, year := number(n[0]), number(n[1]), number(n[2])
	switch {
	case c.order != "":
	case len(n[2]) != 4:
		return day{}, errAmbiguous // the year may be at either end
	case first > 12 && second <= 12, dotted && second <= 12:
		c.order = dayFirst
	case second > 12 && first <= 12:
		c.order = monthFirst
	case first != second:
		return day{}, errAmbiguous
	}
	if c.order == monthFirst {
		return day{year, first, second}, nil
	}
	return day{year, second, first}, nil
}

// number reads digits that a pattern has matched. Too many give a number that no date has.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func nanoseconds(fraction string) int { return number(fraction) * int(pow10(9-len(fraction))) }
