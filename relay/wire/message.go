package wire

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"
)

// message is every value that a field can hold, on its way to or from the wire.
type message struct {
	Request
	Receipt
	result, errorText string
	// resultField names the one field that holds result.
	resultField string
	// reply and posted say which values have to be there.
	reply, posted bool
}

func (m *message) text(role Role) *string {
	switch role {
	case RoleKey:
		return &m.Key
	case RoleFrom:
		return &m.Transfer.From
	case RoleTo:
		return &m.Transfer.To
	case RoleCurrency:
		return &m.Transfer.Currency
	case RoleMemo:
		return &m.Transfer.Memo
	case RoleRoute:
		return &m.Route
	case RoleChannel:
		return &m.Channel
	case RoleResult:
		return &m.result
	case RoleText:
		return &m.errorText
	case RoleTransactionID:
		return &m.TransactionID
	}
	return nil
}

func (m *message) number(role Role) *int64 {
	if role == RoleAmount {
		return &m.Transfer.Amount
	}
	return &m.Balance
}

func (m *message) time(role Role) *time.Time {
	if role == RoleSentAt {
		return &m.SentAt
	}
	return &m.PostedAt
}

// matters reports that the message stands or falls with this field. A reply's copies of the
// request's values do not: the harness compares those, and names what differs.
func (m *message) matters(f *field) bool {
	return !m.reply || m.posted && f.Is.inReceipt() && !f.Optional
}

// appendValue appends a field's value in UTF-8, without padding or quotes. It appends nothing if
// the message has no such value.
func (f *field) appendValue(dst []byte, m *message) ([]byte, error) {
	switch {
	case f.Is == "":
		return append(dst, cmp.Or(f.Value, f.Default)...), nil
	case f.blank, f.Is.inReceipt() && !m.posted, f.Is == RoleResult && f.Name != m.resultField:
		return append(dst, f.Default...), nil
	case f.Is.isTime():
		return f.clock.append(dst, *m.time(f.Is)), nil
	case f.Is.isNumber():
		n := *m.number(f.Is)
		if n < 0 && !f.signed() {
			return dst, f.inexpressible("%d is negative", n)
		}
		return appendDecimal(dst, n, f.Scale), nil
	}
	text := cmp.Or(*m.text(f.Is), f.Default)
	switch {
	case text == "" && f.Is.needsValue() && m.matters(f) && !f.Optional:
		return dst, f.inexpressible("it is empty")
	case !utf8.ValidString(text):
		return dst, f.inexpressible("%q is not UTF-8", text)
	case text != "" && !f.allows(text):
		return dst, f.inexpressible("%q is not of type %s", text, f.Type)
	case f.Pad == padZero && f.Is.needsValue() && m.matters(f) && f.unpad(text) != text:
		return dst, f.inexpressible("the zeros that begin %q would be read as padding", text)
	}
	return append(dst, text...), nil
}

// signed reports that the field may be negative, as only a balance outside a fixed layout may.
func (f *field) signed() bool { return f.Is == RoleBalance && f.offset < 0 }

// store puts a field's value, without padding or quotes, into the message.
func (f *field) store(m *message, text string) *Malformed {
	switch {
	case f.Is == "":
		if f.Value != "" && f.Value != text && f.unpad(f.Value) != text {
			return f.malformed("%.60q where %q belongs", text, f.Value)
		}
	case f.blank:
		if text != "" && text != f.Default && (f.Pad != padZero || text != "0") {
			return f.malformed("%.60q in a request, where it must be blank", text)
		}
	case f.Is.isTime():
		moment, ok := f.clock.parse(text)
		if !ok {
			return f.malformed("%.60q is not a time as %s", text, f.clock.name)
		}
		// Where date and time of day are two fields, the one with the year is kept.
		if at := m.time(f.Is); at.IsZero() || moment.Year() > 0 {
			*at = moment
		}
	case f.Is.isNumber():
		n, ok := parseDecimal(text, f.Scale)
		if !ok || !f.signed() && text[0] == '-' {
			return f.malformed("%.60q is not a whole number of minor units, from zero up", text)
		}
		*m.number(f.Is) = n
	default:
		return f.storeText(m, text)
	}
	return nil
}

func (f *field) storeText(m *message, text string) *Malformed {
	stored := m.text(f.Is)
	switch {
	case !m.matters(f):
	case text == "" && f.Is.needsValue() && !f.Optional:
		return f.malformed("it is empty")
	case text != "" && !f.allows(text):
		return f.malformed("%.60q is not of type %s", text, f.Type)
	case *stored != "" && *stored != text:
		return f.malformed("%.60q differs from the message's other %s, %.60q", text, f.Is, *stored)
	}
	*stored = cmp.Or(*stored, text)
	return nil
}

// allows reports whether text has only what the field's type admits.
func (f *field) allows(text string) bool {
	switch f.Type {
	case typeBoolean:
		return text == "true" || text == "false"
	case typeDigits:
		return allDigits(text)
	case typeNumber:
		whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
		// JSON has no leading zeros.
		return whole != "" && allDigits(whole) && allDigits(fraction) && !strings.HasSuffix(text, ".") &&
			(f.JSON == "" || whole == "0" || whole[0] != '0')
	case typeAlphanumeric:
		for i := range len(text) {
			if letter := text[i] | 0x20; (letter < 'a' || letter > 'z') && (text[i] < '0' || text[i] > '9') {
				return false
			}
		}
	}
	return true
}

// answer returns the message of a reply to write, with its layout and HTTP status.
func (c *call) answer(m *message, to *Request, reply *Reply) (*layout, int, error) {
	*m = message{Request: *to, Receipt: reply.Receipt, reply: true, result: reply.Result}
	m.Key, m.Route = cmp.Or(reply.Key, to.Key), cmp.Or(c.replyRoute, to.Route, c.route)
	status := reply.Status
	if reply.Code == "" {
		m.resultField, m.posted = c.table.usualField, reply.Receipt.TransactionID != ""
	} else {
		said, err := c.table.say(reply.Code)
		if err != nil {
			return nil, 0, err
		}
		status, m.result, m.resultField, m.posted = said.status, said.result, said.field, reply.Code == CodeOK
	}
	if m.posted {
		return c.posted, status, nil
	}
	m.errorText = strings.ToValidUTF8(reply.Text, "?")
	return c.reply, status, nil
}

// layoutOf returns the layout of a reply that was read as code, and notes in m what it must hold.
func (c *call) layoutOf(m *message, code Code) *layout {
	if m.reply, m.posted = true, code == CodeOK; m.posted {
		return c.posted
	}
	return c.reply
}

// receipt returns what a reply said of its posting. Other replies hold only blanks there.
func (m *message) receipt() Receipt {
	if !m.posted {
		return Receipt{}
	}
	return m.Receipt
}
