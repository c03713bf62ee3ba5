package yamlfile

import (
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// setScalar stores text in v. Its errors continue a sentence that begins with the text.
func setScalar(v reflect.Value, text string) error {
	if v.Kind() == reflect.String {
		v.SetString(text)
		return nil
	}
	text = strings.TrimSpace(text)
	digits := strings.ReplaceAll(text, "_", "")
	switch {
	case v.Type() == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(digits, " ", "")))
		if err != nil {
			return errors.New("is not a length of time with its unit, such as 500ms, 2s or 1m30s")
		}
		v.SetInt(int64(duration))
	case v.Kind() == reflect.Bool:
		return setBool(v, text)
	case v.CanInt():
		number, err := strconv.ParseInt(digits, 10, v.Type().Bits())
		v.SetInt(number)
		return wholeNumberError(err)
	case v.CanUint():
		if strings.HasPrefix(digits, "-") {
			return errors.New("must not be negative")
		}
		number, err := strconv.ParseUint(strings.TrimPrefix(digits, "+"), 10, v.Type().Bits())
		v.SetUint(number)
		return wholeNumberError(err)
	case v.CanFloat():
		number, err := strconv.ParseFloat(digits, v.Type().Bits())
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return errors.New("is not a number, such as 0.5")
		}
		v.SetFloat(number)
	default:
		return errors.New("cannot be set from a file")
	}
	return nil
}

func setBool(v reflect.Value, text string) error {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		v.SetBool(true)
	case "false", "no", "off":
		v.SetBool(false)
	default:
		return errors.New("is neither true nor false")
	}
	return nil
}

func wholeNumberError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, strconv.ErrRange):
		return errors.New("is too large")
	}
	return errors.New("is not a whole number, such as 50000 or 50_000")
}
