package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var fileStart = place{1, 1}

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// parse turns a file's bytes into its one document.
func (d *Doc) parse(data []byte) (*node, error) {
	text, err := d.text(data)
	if err != nil {
		return nil, err
	}
	tokens := lexer.Tokenize(text)
	if err := cmp.Or(d.checkShape(tokens), d.checkOneDocument(tokens)); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, d.syntaxError(text, err)
	}
	for _, doc := range file.Docs {
		if body := doc.Body; body != nil && body.Type() != ast.DirectiveType && body.Type() != ast.NullType {
			b := builder{doc: d, anchors: map[string]*node{}}
			return b.build(body)
		}
	}
	return nil, d.errorAt(fileStart, "the file is empty")
}

func (d *Doc) text(data []byte) (string, error) {
	if len(data) > MaxBytes {
		return "", d.errorAt(fileStart, "the file is larger than %d MB", MaxBytes>>20)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", d.errorAt(fileStart, "the file is not text: %w", err)
	}
	if bad := bytes.IndexFunc(data, func(r rune) bool { return r == utf8.RuneError || r == 0 }); bad >= 0 {
		lines := strings.Split(newlines.Replace(string(data[:bad])), "\n")
		at := place{len(lines), utf8.RuneCountInString(lines[len(lines)-1]) + 1}
		return "", d.errorAt(at, "this is not UTF-8 text; save the file as UTF-8")
	}
	return newlines.Replace(string(data)), nil
}

// checkOneDocument looks at tokens, since the parser drops whatever follows an empty document.
func (d *Doc) checkOneDocument(tokens token.Tokens) error {
	markers, directiveLine, begun := 0, 0, false
	for _, t := range tokens {
		switch {
		case t.Type == token.DirectiveType:
			directiveLine = t.Position.Line
		case t.Type == token.CommentType || t.Position.Line == directiveLine:
		case t.Type == token.DocumentHeaderType || t.Type == token.DocumentEndType:
			markers++
		case markers > 1 || begun && markers > 0:
			return d.errorAt(place{t.Position.Line, t.Position.Column}, "a second YAML document begins here; a file holds one")
		default:
			begun, markers = true, 0
		}
	}
	return nil
}

func (d *Doc) syntaxError(text string, err error) error {
	syntax, ok := errors.AsType[yaml.Error](err)
	if !ok || syntax.GetToken() == nil {
		return d.errorAt(fileStart, "this is not valid YAML: %w", err)
	}
	at := place{max(1, syntax.GetToken().Position.Line), max(1, syntax.GetToken().Position.Column)}
	hint := ""
	if lines := strings.Split(text, "\n"); at.line <= len(lines) {
		switch line := lines[at.line-1]; {
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
			hint = " (indent with spaces, not tabs)"
		case strings.ContainsAny(line, "\u00a0\u3000"):
			hint = " (the line has a no-break or wide space; type a plain one)"
		case strings.HasPrefix(line, "```"):
			hint = " (take away the Markdown fence)"
		case strings.Contains(line, "${"):
			hint = " (inside [ ] or { }, a value with ${NAME} needs quotes)"
		}
	}
	return d.errorAt(at, "this is not valid YAML: %s%s", syntax.GetMessage(), hint)
}
