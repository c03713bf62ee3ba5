package wire

import (
	"fmt"
	"net/http"
	"slices"
)

func (t *table) say(code Code) (spoken, error) {
	said, ok := t.spoken[code]
	if !ok {
		return said, fmt.Errorf("no row of the table stands for %s: %w", code, ErrInexpressible)
	}
	return said, nil
}

// speak chooses how to write a code: by its own row, or by one that claims no more than it does.
func (c *compiler) speak(t *table, code Code) (spoken, bool) {
	overHTTP := c.spec.Protocol == HTTP
	choices := standIns(code)
	if code == CodeTargetError && t.commitsBefore500 {
		// This answer may follow a posting, so no rejection can stand in for it.
		choices = []Code{code}
	} else if !c.core && code != CodeOK {
		choices = append(choices, CodeUnknown)
	}
	usual := map[Code]int{CodeTargetError: http.StatusInternalServerError, CodeBadRequest: http.StatusBadRequest}[code]
	for _, choice := range choices {
		var ways []spoken
		for _, r := range t.rows {
			if r.Code == choice {
				ways = append(ways, t.waysToSay(r)...)
			}
		}
		if len(ways) > 0 {
			// The code's usual status is the nearest in meaning.
			return ways[max(0, slices.IndexFunc(ways, func(way spoken) bool { return way.status == usual }))], true
		}
	}
	if overHTTP && (code == CodeBadRequest || code == CodeTargetError && t.commitsBefore500) {
		return spoken{status: usual}, true
	}
	return spoken{}, false
}

// waysToSay returns a reply for each status of a row, but none that would be read as something
// else, as happens when another row lists a field's default.
func (t *table) waysToSay(r row) (ways []spoken) {
	var way spoken
	if r.field != nil {
		i := slices.IndexFunc(r.Result, func(result string) bool { return result != anyResult })
		if i < 0 {
			return nil
		}
		way.result, way.field = r.Result[i], r.field.Name
	}
	statuses := r.Status
	if len(statuses) == 0 {
		statuses = []int{0}
	}
	for _, way.status = range statuses {
		code, _ := t.read(way.status, func(f *field) string {
			if f.Name == way.field {
				return way.result
			}
			return f.unpad(f.Default)
		})
		if code.Outcome() == r.Is || t.commitsBefore500 && r.Code == CodeTargetError {
			ways = append(ways, way)
		}
	}
	return ways
}

// standIns lists a code and then those that may be said in its place. E103 and E904 promise more
// than "failed", so they stand in for nothing.
func standIns(code Code) []Code {
	rejections := []Code{CodeRejected, CodeLimitExceeded, CodeInsufficientFunds, CodeAccountNotFound}
	switch {
	case code == CodeTargetError || code == CodeBadRequest:
		return append([]Code{code, CodeTargetError, CodeBadRequest}, rejections...)
	case code.Outcome() == Failed:
		return append([]Code{code}, rejections...)
	case code.Outcome() == NotSent:
		return []Code{code, CodeNotSent, CodeBusy, CodeMalformed, CodeNoRoute}
	case code.Outcome() == Unknown:
		return []Code{code, CodeUnknown, CodeInProgress}
	}
	return []Code{code}
}
