package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const anyResult = "*"

// table converts between a format's replies and standard codes.
type table struct {
	rows []row
	// usualField holds the result unless a row names another.
	usualField       string
	spoken           map[Code]spoken
	commitsBefore500 bool
}

type row struct {
	Row
	field *field
}

// spoken is how a code is written.
type spoken struct {
	status        int
	result, field string
}

func (c *compiler) table(path string, rows []Row, reply *layout) (*table, error) {
	t := &table{spoken: map[Code]spoken{}, commitsBefore500: c.spec.CommitsBefore500}
	if f := reply.find(RoleResult); f != nil {
		t.usualField = f.Name
	}
	for i, spec := range rows {
		at := fmt.Sprintf("%s[%d]", path, i)
		r, err := c.row(at, spec, reply, t.usualField)
		if err != nil {
			return nil, err
		}
		if earlier := slices.IndexFunc(t.rows, r.contradicts); earlier >= 0 {
			return nil, specErrorf(at, "row %d above lists the same reply as %s", earlier+1, t.rows[earlier].Is)
		}
		t.rows = append(t.rows, r)
	}
	for _, code := range allCodes() {
		if said, ok := c.speak(t, code); ok {
			t.spoken[code] = said
		}
	}
	if _, ok := t.spoken[CodeOK]; !ok {
		return nil, specErrorf(path, "no row says which reply is posted")
	}
	return t, nil
}

func allCodes() []Code { return append(channelCodes(), CodeBadRequest, CodeInProgress, CodeNotFound) }

func (c *compiler) row(path string, spec Row, reply *layout, usualField string) (row, error) {
	r, overHTTP := row{Row: spec}, c.spec.Protocol == HTTP
	r.Is = cmp.Or(r.Is, r.Code.Outcome())
	r.Code = cmp.Or(r.Code, r.Is.GeneralCode())
	err := cmp.Or(
		choose(path+".is", r.Is, Posted, Failed, NotSent, Unknown),
		choose(path+".code", r.Code, allCodes()...),
		refuse(path, "say what the reply means: posted, failed, not_sent or unknown", setting{"is", r.Is == ""}),
		refuse(path, fmt.Sprintf("%s means %s, and the row says %s", r.Code, r.Code.Outcome(), r.Is), setting{"code", r.Code.Outcome() != r.Is}),
		refuse(path, needsHTTP, setting{"status", !overHTTP && len(r.Status) > 0}),
		refuse(path, "give the reply's HTTP status, from 200 to 599",
			setting{"status", overHTTP && (len(r.Status) == 0 || slices.Min(r.Status) < 200 || slices.Max(r.Status) > 599)}),
		refuse(path, "give the reply's code", setting{"result", len(r.Result) == 0 && (!overHTTP || r.Field != "") || slices.Contains(r.Result, "")}))
	if err != nil || len(r.Result) == 0 {
		return r, err
	}
	name := cmp.Or(r.Field, usualField)
	i := slices.IndexFunc(reply.fields, func(f *field) bool { return f.Is == RoleResult && f.Name == name })
	if i < 0 {
		return r, specErrorf(path+".field", "no field of the reply has \"is: result\"%s", strings.TrimSuffix(" and the name "+name, " and the name "))
	}
	r.field, r.Result = reply.fields[i], slices.Clone(r.Result)
	for i, result := range r.Result {
		if result == anyResult {
			continue
		}
		if reason := c.unfit(r.field, result); reason != "" {
			return r, specErrorf(fmt.Sprintf("%s.result[%d]", path, i), "%s", reason)
		}
		r.Result[i] = r.field.unpad(result)
	}
	return r, nil
}

func (r row) contradicts(other row) bool {
	return r.Is != other.Is && r.field == other.field && overlap(r.Status, other.Status) && overlap(r.Result, other.Result)
}

func overlap[T comparable](a, b []T) bool {
	return len(a)+len(b) == 0 || slices.ContainsFunc(a, func(v T) bool { return slices.Contains(b, v) })
}

// read returns the meaning of a reply, or "". A row that lists its result goes before one with
// "*", and that before one with only its status. Equal rows that disagree decide nothing.
func (t *table) read(status int, result func(*field) string) (code Code, own string) {
	var best int
	var field *field
	var text string
	for i := range t.rows {
		r := &t.rows[i]
		if len(r.Status) > 0 && !slices.Contains(r.Status, status) {
			continue
		}
		if r.field != nil && r.field != field {
			field, text = r.field, result(r.field)
			own = cmp.Or(own, text)
		}
		switch fit := r.fit(text); {
		case fit > best:
			best, code = fit, r.Code
			if r.field != nil {
				own = text
			}
		case fit == best && r.Is != code.Outcome():
			code = ""
		}
	}
	if t.commitsBefore500 && (code == CodeTargetError || status == http.StatusInternalServerError && code != "") {
		code = CodeUnknown
	}
	return code, own
}

func (r *row) fit(result string) int {
	switch {
	case r.field == nil:
		return 1
	case result == "":
		return 0
	case slices.Contains(r.Result, result):
		return 3
	case slices.Contains(r.Result, anyResult):
		return 2
	}
	return 0
}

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
	// A row with the code's usual status is the nearest in meaning, among those of one code.
	for _, choice := range choices {
		for _, status := range []int{usual, 0} {
			for _, r := range t.rows {
				if said, ok := r.speak(status); ok && r.Code == choice && t.readsBack(said, r) {
					return said, true
				}
			}
		}
	}
	if overHTTP && (code == CodeBadRequest || code == CodeTargetError && t.commitsBefore500) {
		return spoken{status: usual}, true
	}
	return spoken{}, false
}

// speak returns the first reply that the row lists, with the given status unless that is zero.
func (r row) speak(status int) (spoken, bool) {
	said := spoken{status: status}
	if status == 0 && len(r.Status) > 0 {
		said.status = r.Status[0]
	} else if status != 0 && !slices.Contains(r.Status, status) {
		return said, false
	}
	if r.field == nil {
		return said, true
	}
	i := slices.IndexFunc(r.Result, func(result string) bool { return result != anyResult })
	if i < 0 {
		return said, false
	}
	said.result, said.field = r.Result[i], r.field.Name
	return said, true
}

// readsBack guards against a row whose reply another row, or a field's default, turns into
// something else.
func (t *table) readsBack(said spoken, r row) bool {
	code, _ := t.read(said.status, func(f *field) string {
		if f.Name == said.field {
			return said.result
		}
		return f.unpad(f.Default)
	})
	return code.Outcome() == r.Is || t.commitsBefore500 && r.Code == CodeTargetError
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
