package wire

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// clock is one way to write a time: by a layout, or as a count of units since 1970.
type clock struct {
	name, layout string
	unit         time.Duration
	zone         *time.Location
}

func newClock(path, name, zone string, fixed bool) (clock, error) {
	if fixed {
		name = cmp.Or(name, "YYYYMMDDhhmmss")
	}
	c := clock{name: cmp.Or(name, "rfc3339"), zone: time.UTC}
	if zone != "" {
		offset, err := time.Parse("Z07:00", zone)
		if err != nil {
			return c, specErrorf(path+".zone", "%q is not an offset from UTC such as +09:00", zone)
		}
		_, seconds := offset.Zone()
		c.zone = time.FixedZone(zone, seconds)
	}
	switch strings.ToLower(c.name) {
	case "rfc3339":
		c.layout = time.RFC3339
	case "unix":
		c.unit = time.Second
	case "unix_ms":
		c.unit = time.Millisecond
	default:
		c.layout = strings.NewReplacer("YYYY", "2006", "YY", "06", "MM", "01", "DD", "02",
			"hh", "15", "HH", "15", "mm", "04", "ss", "05", ".SSS", ".000").Replace(c.name)
		if strings.Trim(c.layout, "0123456789-/:. T") != "" || strings.ContainsAny(c.name, "0123456789") {
			return c, specErrorf(path+".time", "%q is not rfc3339, unix, unix_ms or a pattern of YYYY, YY, MM, DD, hh, mm, ss and .SSS", c.name)
		}
	}
	return c, nil
}

func (c *clock) append(dst []byte, t time.Time) []byte {
	if c.unit != 0 {
		return strconv.AppendInt(dst, max(0, t.UnixMilli())/c.unit.Milliseconds(), 10)
	}
	return t.In(c.zone).AppendFormat(dst, c.layout)
}

func (c *clock) parse(text string) (time.Time, bool) {
	if c.unit != 0 {
		count, err := strconv.ParseUint(text, 10, 48)
		return time.UnixMilli(int64(count) * c.unit.Milliseconds()).UTC(), err == nil
	}
	t, err := time.ParseInLocation(c.layout, text, c.zone)
	return t.UTC(), err == nil
}
