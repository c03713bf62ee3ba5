package reports

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// Again returns the shell command that repeats one scenario of a run.
func Again(run history.Run, in history.Inputs) string {
	words := []string{"indoubt", "run"}
	seed, only := in.Seed, []string{"--only", quote(exactly(in.Scenario))}
	switch {
	case strings.HasPrefix(in.File, "-"):
		words = append(words, quote("./"+in.File))
	case in.File != "":
		words = append(words, quote(in.File))
	case run.Search != nil:
		// A schedule without a file exists only inside the search.
		words[1], seed, only = "explore", run.Seed, nil
	}
	words = append(words, "--target", quote(run.Target.Ref))
	words = append(words, only...)
	words = append(words, "--seed", strconv.FormatUint(seed, 10))
	if run.Simulated {
		words = append(words, "--sim")
	}
	return strings.Join(words, " ")
}

// exactly returns the pattern that matches one name. Go's patterns see an invalid byte as U+FFFD.
func exactly(name string) string {
	var pattern strings.Builder
	for _, r := range name {
		if r == utf8.RuneError || plain.Hidden(r) {
			fmt.Fprintf(&pattern, `\x{%x}`, r)
		} else {
			pattern.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return "^" + pattern.String() + "$"
}

var bareWord = regexp.MustCompile(`^[\w./:@%+,-]+$`)

// quote makes text one word for a shell, on one printable line.
func quote(word string) string {
	if bareWord.MatchString(word) {
		return word
	}
	if plain.Line(word) == word {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var escaped strings.Builder
	for _, b := range []byte(word) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			fmt.Fprintf(&escaped, `\%03o`, b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return "$'" + escaped.String() + "'"
}
