package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
)

const anyResult = "*"

// table converts between a format's replies and standard codes.
type table struct {
	rows []row
	// usualField holds the result unless a row names another.
	usualField       string
	spoken           map[Code]spoken
	commitsBefore500 bool
	// borrowed marks the transfer's table in use for a lookup or void at the core.
	borrowed bool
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

func (c *compiler) table(path string, rows []Row, reply *layout, borrowed bool) (*table, error) {
	if err := checkCount(path, len(rows)); err != nil {
		return nil, err
	}
	t := &table{spoken: map[Code]spoken{}, commitsBefore500: c.spec.CommitsBefore500, borrowed: borrowed}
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
		checkCount(path+".status", len(r.Status)),
		checkCount(path+".result", len(r.Result)),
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
	if i < 0 && r.Field != "" {
		return r, specErrorf(path+".field", "no field of the reply has \"is: result\" and the name %s", name)
	} else if i < 0 {
		return r, specErrorf(path+".result", "no field of the reply has \"is: result\"")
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
	// A lookup's own trouble says nothing of the transfer. E500 already speaks for its call alone.
	if t.borrowed && best < fitsResult && !isRejection(status) && code.Outcome() == Failed && code != CodeTargetError && code != CodeBadRequest {
		code = CodeUnknown
	}
	return code, own
}

// isRejection reports a status that is surely about the transfer, and not about the call that asks.
func isRejection(status int) bool {
	return status == http.StatusPaymentRequired || status == http.StatusUnprocessableEntity
}

// How closely a row can fit a reply.
const (
	fitsStatus = iota + 1
	fitsAnyResult
	fitsResult
)

func (r *row) fit(result string) int {
	switch {
	case r.field == nil:
		return fitsStatus
	case result == "":
		return 0
	case slices.Contains(r.Result, result):
		return fitsResult
	case slices.Contains(r.Result, anyResult):
		return fitsAnyResult
	}
	return 0
}
