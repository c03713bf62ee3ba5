package logs

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/indoubt/indoubt/ingest/txn"
)

// maxPlaces is the most decimals of any currency.
const maxPlaces = 4

var errAmount = errors.New("the amount is not a number of up to 18 digits and 4 decimals")

var (
	// A number between signs, brackets and a currency's symbol or code.
	dressed    = regexp.MustCompile(`^((?:[-−+(\p{Sc}\p{Zs}]|[A-Za-z]{1,3})*)(\d(?:[\d.,'’_\p{Zs}]*\d)?)((?:[-)\p{Sc}\p{Zs}원円元]|[A-Za-z]{3})*)$`)
	grouped    = regexp.MustCompile(`^(?:\d+|[1-9]\d{0,2}(?:_\d{2,3})*_\d{3})$`)
	scientific = regexp.MustCompile(`^-?\d(?:[.,]\d+)?[eE]\+?\d{1,2}$`)
)

// till reads the amounts of one file, as exact decimals.
type till struct {
	// mark is the decimal mark, once the map or an amount has told.
	mark byte
	// commaGroups is set for a file whose cells are parted by commas. Where the comma is the
	// decimal mark, exports use another separator.
	commaGroups bool
}

// parse returns an amount's digits, and how many of them are a fraction. That has no trailing zeros.
func (t *till) parse(text, currency string) (digits int64, places uint8, err error) {
	if text == "" {
		return 0, 0, nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && n != math.MinInt64 {
		return n, 0, nil
	}
	m := dressed.FindStringSubmatch(text)
	if m == nil && scientific.MatchString(text) {
		return 0, 0, errors.New("the amount has an exponent, so a spreadsheet may have rounded it; export the column as text")
	} else if m == nil {
		return 0, 0, errAmount
	}
	mark, err := t.markOf(m[2], currency)
	if err != nil {
		return 0, 0, err
	}
	whole, fraction, _ := strings.Cut(m[2], string(mark))
	whole = strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return '_'
		}
		return r
	}, whole)
	fraction = strings.TrimRight(fraction, "0")
	digits, err = strconv.ParseInt(strings.ReplaceAll(whole, "_", "")+fraction, 10, 64)
	if err != nil || len(fraction) > maxPlaces || !grouped.MatchString(whole) {
		return 0, 0, errAmount
	}
	if strings.ContainsAny(m[1]+m[3], "-−(") {
		digits = -digits
	}
	return digits, uint8(len(fraction)), nil
}

func (t *till) markOf(number, currency string) (byte, error) {
	last := strings.LastIndexAny(number, ".,")
	switch {
	case t.mark != 0:
		return t.mark, nil
	case last < 0:
		return '.', nil
	}
	mark, other := number[last], byte('.'+','-int(number[last]))
	decimals, err := txn.Decimals(currency)
	switch {
	case strings.IndexByte(number, mark) != last:
		t.mark = other // a decimal mark comes only once
	case len(number)-last != 4 || last > 3 || number[0] == '0':
		t.mark = mark // it cannot part thousands
	case err == nil && decimals < 3, mark == ',' && t.commaGroups:
		t.mark = other
	default:
		return 0, errAmbiguous
	}
	return t.mark, nil
}

// scale turns an amount into whole minor units.
func (r *Record) scale(decimals int) error {
	if int(r.places) > decimals {
		return fmt.Errorf("the amount has more than the map's %d decimals", decimals)
	}
	factor := pow10(decimals - int(r.places))
	if r.Amount > math.MaxInt64/factor || r.Amount < -math.MaxInt64/factor {
		return errAmount
	}
	r.Amount, r.places = r.Amount*factor, 0
	return nil
}

// settleUnit gives one unit to the files whose unit nothing states. Whole numbers are minor units,
// unless some amount has a fraction.
func (s *Set) settleUnit() error {
	const usual = 2
	decimals := 0
	for i := range s.Records {
		if places := int(s.Records[i].places); places > 0 {
			decimals = max(decimals, places, usual)
		}
	}
	if decimals == 0 {
		return nil
	}
	s.Notes = append(s.Notes, fmt.Sprintf("Some amounts have a fraction, so amounts were read as having %d decimals and are shown in minor units. A map's `decimals` sets this for a file.", decimals))
	for i := range s.Records {
		if r := &s.Records[i]; !s.Files[r.File].unitKnown {
			if err := r.scale(decimals); err != nil {
				return fmt.Errorf("%s: %w", s.Place(r), err)
			}
		}
	}
	return nil
}
