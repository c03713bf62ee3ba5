package incident

import (
	"fmt"
	"strings"

	"github.com/indoubt/indoubt/reports/plain"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

// aliases numbers keys, accounts and memos in the order in which they are shown.
type aliases struct {
	set    *logs.Set
	keep   bool
	given  map[alias]int
	counts map[string]int
	names  *strings.Replacer
}

func newAliases(set *logs.Set, keep bool) aliases {
	var names []string
	for _, f := range set.Files {
		if f.SafeName != f.Name && !keep {
			names = append(names, f.Name, f.SafeName)
		}
	}
	return aliases{set, keep, map[alias]int{}, map[string]int{}, strings.NewReplacer(names...)}
}

type alias struct {
	kind string
	word logs.Word
}

func (a *aliases) of(kind string, word logs.Word) string {
	const longest = 80
	if a.keep || word == 0 {
		return plain.Clip(plain.Line(a.set.Text(word)), longest)
	}
	if a.given[alias{kind, word}] == 0 {
		a.counts[kind]++
		a.given[alias{kind, word}] = a.counts[kind]
	}
	return fmt.Sprintf("%s-%d", kind, a.given[alias{kind, word}])
}

// Sample returns a line that was not used. Nothing is known of what it holds, so unless identifiers
// are kept only its shape is shown: x for each letter and 9 for each digit.
func (r *Result) Sample(s logs.Sample) string {
	if r.options.KeepIdentifiers {
		return plain.Line(s.Text)
	}
	return plain.Line(strings.Map(func(c rune) rune {
		switch {
		case '0' <= c && c <= '9':
			return '9'
		case c > '~' || 'a' <= c|0x20 && c|0x20 <= 'z':
			return 'x'
		}
		return c
	}, s.Text))
}

// Redact takes the identifiers out of the file names in a text, unless they are kept.
func (r *Result) Redact(text string) string {
	return r.aliases.names.Replace(text)
}
