package logs

import (
	"slices"
	"strings"
	"unicode"
)

// column is one of the things that a line can say.
type column int

const (
	colTime column = iota
	colEvent
	colKey
	colFrom
	colTo
	colAmount
	colCode
	colCurrency
	colMemo
	colOp
	colPostingID
	colError
	colDate
	// colMessage is where structured loggers put an event's name. It stands in for colEvent.
	colMessage
	colStatus
	columnCount

	noColumn column = -1
)

func columnNames() []string {
	return []string{"time", "event", "key", "from", "to", "amount", "code", "currency", "memo", "op", "posting_id", "error", "date", "msg", "status"}
}

// row is a line's text, by column.
type row [columnCount]string

// columnsOf returns the columns by their folded names in a dialect.
func columnsOf(d *Dialect) map[string]column {
	columns := map[string]column{"timestamp": colTime, "datetime": colTime, "ts": colTime, "guid": colKey, "fromaccount": colFrom, "toaccount": colTo}
	for c, name := range columnNames() {
		columns[fold(name)] = column(c)
	}
	for folded, c := range columns {
		if _, renamed := d.Fields[columnNames()[c]]; renamed {
			delete(columns, folded)
		}
	}
	for name, own := range d.Fields {
		columns[fold(own)] = column(slices.Index(columnNames(), name))
	}
	return columns
}

// fold reduces a name to its letters and digits, in lower case.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// foldCode drops leading zeros too, as a spreadsheet does.
func foldCode(code string) string {
	code = strings.ToLower(strings.TrimSpace(code))
	for len(code) > 1 && code[0] == '0' {
		code = code[1:]
	}
	return strings.ReplaceAll(code, " ", "_")
}

// clean trims a value, and empties one that stands for "none".
func clean(value string) string {
	value = strings.TrimSpace(strings.TrimRight(value, "\x00"))
	if len(value) > 3 && strings.HasPrefix(value, `="`) && value[len(value)-1] == '"' {
		value = value[2 : len(value)-1] // how exports keep a spreadsheet from reading text as a number
	}
	switch value = strings.TrimPrefix(value, "'"); value {
	case "-", "null", "NULL", "None", "N/A", "n/a", "#N/A", "NA", "NaN", `\N`:
		return ""
	}
	return value
}

// whole drops the ".0" that a number gains in a table of floats.
func whole(text string) string {
	digits, zeros, pointed := strings.Cut(text, ".")
	if pointed && (zeros == "0" || zeros == "00") && strings.Trim(digits, "0123456789,") == "" {
		return digits
	}
	return text
}

// account drops the marks with which one system parts an account's digits and another does not,
// and the leading zeros that a spreadsheet or a numeric column loses.
func account(text string) string {
	text = strings.Map(func(r rune) rune {
		if r == '-' || r == '.' || r == ',' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, whole(text))
	for len(text) > 1 && text[0] == '0' {
		text = text[1:]
	}
	return text
}

func parseOp(op string) (lookup, known bool) {
	switch fold(op) {
	case "", "transfer":
		return false, true
	case "lookup", "void":
		return true, true
	}
	return false, false
}

// troubleOf recognises how a call ended from the words that HTTP libraries use, or from a status.
func troubleOf(words, status string) Trouble {
	switch status {
	case "502", "503", "504":
		return Gateway
	case "400", "500":
		return Unprocessed
	}
	words = strings.ToLower(words)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(words, phrase) })
	}
	switch {
	case says("gateway"):
		return Gateway
	case says("dial ", "connect:", "connect timed out", "refused", "no connection"):
		return Untold // this call never left, so it is not the one that posted
	case says("timeout", "timed out", "deadline"):
		return TimedOut
	case says("reset"):
		return Reset
	case says("eof", "end of file", "closed"):
		return Closed
	case says("unreadable", "malformed"):
		return Garbled
	}
	return Untold
}
