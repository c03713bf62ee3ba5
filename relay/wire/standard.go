package wire

// StandardChannel returns indoubt's own fixed-width format.
func StandardChannel() Format { return builtIn(Spec{}.Channel()) }

// StandardCore returns the API of indoubt's core banking.
func StandardCore() Format { return builtIn(Spec{}.Core()) }

func builtIn(format Format, err error) Format {
	if err != nil {
		panic("wire: a built-in format is invalid: " + err.Error())
	}
	return format
}

func standardTCP() Spec {
	var rows []Row
	for _, code := range channelCodes() {
		rows = append(rows, Row{Result: []string{string(code)}, Code: code})
	}
	return Spec{
		Length: &Length{Width: 4},
		Header: []Field{
			{Name: "version", Value: "01"},
			{Name: "transaction code", Is: RoleRoute, Width: 8},
			{Name: "GUID", Is: RoleKey, Width: 32, Type: typeAlphanumeric, Pad: padNone},
			{Name: "direction", Value: "Q", Reply: "R"},
			{Name: "channel", Is: RoleChannel, Width: 3},
			{Name: "sent at", Is: RoleSentAt, Width: 14},
			{Name: "response code", Is: RoleResult, Width: 4},
		},
		Transfer: Call{
			Route: "TRF00001",
			Request: []Field{
				{Name: "from account", Is: RoleFrom, Width: 14},
				{Name: "to account", Is: RoleTo, Width: 14},
				{Is: RoleAmount, Width: 15},
				{Is: RoleCurrency, Width: 3},
				{Is: RoleMemo, Width: 30},
			},
			Receipt: []Field{
				{Name: "transaction id", Is: RoleTransactionID, Width: 16},
				{Name: "balance after", Is: RoleBalance, Width: 15},
				{Name: "posted at", Is: RolePostedAt, Width: 14},
			},
			Outcomes: rows,
		},
		Lookup: &Call{Route: "INQ00001"},
	}
}

const (
	standardPath = "/v1/transfers"
	statsPath    = "/_stats"
)

// standardHTTP is the standard core's API, with its transfers at path.
func standardHTTP(path string) Spec {
	row := func(code Code, status int, results ...string) Row {
		return Row{Status: []int{status}, Result: results, Code: code}
	}
	return Spec{
		Transfer: Call{
			Path: path,
			Request: []Field{
				{Is: RoleKey, JSON: "guid"},
				{Is: RoleKey, Header: "X-GUID", Optional: true},
				{Is: RoleFrom, JSON: "from_account"},
				{Is: RoleTo, JSON: "to_account"},
				{Is: RoleAmount, JSON: "amount"},
				{Is: RoleCurrency, JSON: "currency"},
				{Is: RoleMemo, JSON: "memo", Optional: true},
			},
			Reply: []Field{{Is: RoleResult, JSON: "result"}, {Is: RoleText, JSON: "error"}},
			Receipt: []Field{
				{Is: RoleTransactionID, JSON: "transaction_id"},
				{Is: RoleBalance, JSON: "balance"},
				{Is: RolePostedAt, JSON: "posted_at"},
			},
			Outcomes: []Row{
				row(CodeOK, 200, "OK"),
				row(CodeInsufficientFunds, 422, "INSUFFICIENT_FUNDS"),
				row(CodeAccountNotFound, 422, "ACCOUNT_NOT_FOUND"),
				row(CodeLimitExceeded, 422, "LIMIT_EXCEEDED"),
				row(CodeVoided, 422, "VOIDED"),
				row(CodeRejected, 422, "REJECTED", anyResult),
				row(CodeTargetError, 500),
				row(CodeBadRequest, 400),
				row(CodeInProgress, 202),
				row(CodeNotFound, 404),
				{Status: []int{502, 503, 504}, Code: CodeUnknown},
			},
		},
		Lookup: &Call{Path: path + "/" + keyInPath},
		Void:   &Call{Path: path + "/" + keyInPath + "/void"},
	}
}

func channelCodes() []Code {
	return []Code{
		CodeOK, CodeInsufficientFunds, CodeAccountNotFound, CodeLimitExceeded, CodeRejected, CodeNoRoute,
		CodeMalformed, CodeKeyReused, CodeTargetError, CodeUnknown, CodeNotSent, CodeBusy, CodeVoided,
	}
}
