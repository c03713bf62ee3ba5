package taps

import (
	"regexp"
	"strings"
)

// effect is what a statement does to its transaction.
type effect int

const (
	reads effect = iota
	writes
	copiesIn
	begins
	commits
	rollsBack
)

var (
	// opaque finds the start of text in which a semicolon or a keyword means nothing.
	opaque = regexp.MustCompile(`(?s)'[^']*'|\b[eE]'(?:[^'\\]|\\.)*'|"[^"]*"|--[^\n]*|/\*.*?\*/|\$(?:[A-Za-z_]\w*)?\$`)

	rowLock  = regexp.MustCompile(`\bfor\s+(?:no\s+key\s+)?update\b`)
	changing = regexp.MustCompile(`\b(?:insert|update|delete|merge)\b`)
	fromWord = regexp.MustCompile(`\bfrom\b`)
	// A SELECT that only calls a function, or reads from one, may write: nothing on the wire tells.
	selectsCall = regexp.MustCompile(`^\s*select\s+([\w.]+)\s*\(`)
	readsCall   = regexp.MustCompile(`\bfrom\s+([\w.]+)\s*\(`)
	harmless    = regexp.MustCompile(`^(?:pg_|jsonb?_|(?:exists|unnest|generate_series|set_config|hashtext|now)$)`)
	copyIn      = regexp.MustCompile(`\bfrom\s+stdin\b`)
)

// effects reads the statements of a query.
func effects(query string) (all []effect) {
	for statement := range strings.SplitSeq(bare(query), ";") {
		if words := strings.Fields(statement); len(words) > 0 {
			all = append(all, effectOf(words, statement))
		}
	}
	return all
}

// bare returns a query in lower case, without its comments, and with a letter for each literal.
func bare(query string) string {
	var out strings.Builder
	for {
		span := opaque.FindStringIndex(query)
		if span == nil {
			return strings.ToLower(out.String() + query)
		}
		found := query[span[0]:span[1]]
		out.WriteString(query[:span[0]])
		query = query[span[1]:]
		switch found[0] {
		case '-', '/':
			out.WriteByte(' ')
		case '$':
			_, query, _ = strings.Cut(query, found)
			fallthrough
		default:
			out.WriteByte('x')
		}
	}
}

func effectOf(words []string, statement string) effect {
	switch words[0] {
	case "begin", "start":
		return begins
	case "commit", "end":
		return commits
	case "rollback", "abort":
		if strings.Contains(strings.Join(words, " "), " to ") { // a savepoint
			return reads
		}
		return rollsBack
	case "copy":
		if copyIn.MatchString(statement) {
			return copiesIn
		}
	case "insert", "update", "delete", "merge", "call", "do", "execute":
		return writes
	case "select", "with":
		if changing.MatchString(rowLock.ReplaceAllString(statement, "")) || callsFunction(statement) {
			return writes
		}
	}
	return reads
}

func callsFunction(statement string) bool {
	call := readsCall.FindStringSubmatch(statement)
	if !fromWord.MatchString(statement) {
		call = selectsCall.FindStringSubmatch(statement)
	}
	return call != nil && !harmless.MatchString(call[1])
}
