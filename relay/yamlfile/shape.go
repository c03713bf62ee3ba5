package yamlfile

import (
	"slices"

	"github.com/goccy/go-yaml/token"
)

// level is a list or mapping that is open.
type level struct {
	// column is where its items begin, and zero between brackets.
	column int
	keys   int
	// pathBytes counts its latest key and the keys above that.
	pathBytes int
	// braces marks a mapping between brackets.
	braces bool
}

// shape follows the nesting of a file's tokens.
type shape struct {
	open []level
	// tags counts those on the next value. The parser takes each for a level.
	tags int
	// empties counts the keys and list items without a value.
	empties int
}

// checkShape runs before the parser, whose work grows with the square of the depth and of the
// keys in one mapping. It also gives each value a copy of the keys above it, and moves every later
// token for each empty value.
func (d *Doc) checkShape(tokens token.Tokens) error {
	s := shape{open: []level{{column: -1}}}
	for _, t := range tokens {
		if s.see(t); s.lacksValue(t) {
			s.empties++
		}
		switch at, last := (place{t.Position.Line, t.Position.Column}), s.last(); {
		case len(s.open)-1+s.tags > MaxDepth:
			return d.tooDeep(at)
		case last.keys > MaxKeys:
			return d.errorAt(at, "a mapping has more than %d keys", MaxKeys)
		case last.pathBytes > MaxPath:
			return d.errorAt(at, "this key and those above it are longer than %d bytes", MaxPath)
		case s.empties > MaxEmpty:
			return d.errorAt(at, "more than %d values are empty", MaxEmpty)
		}
	}
	return nil
}

func (s *shape) see(t *token.Token) {
	isKey := t.Type == token.MappingKeyType || t.NextType() == token.MappingValueType
	inBrackets := s.last().column == 0
	switch {
	case t.Type == token.TagType:
		s.tags++
		return
	case t.Type == token.SequenceStartType || t.Type == token.MappingStartType:
		s.enter(0)
		s.last().braces = t.Type == token.MappingStartType
		return
	case t.Type == token.SequenceEndType || t.Type == token.MappingEndType:
		if inBrackets {
			s.open = s.open[:len(s.open)-1]
		}
		return
	case !isKey && t.Type != token.SequenceEntryType && t.Type != token.CollectEntryType:
		return
	case !inBrackets:
		column := max(1, t.Position.Column)
		s.open = slices.DeleteFunc(s.open, func(l level) bool { return l.column > column })
		if s.last().column < column {
			s.enter(column)
		}
	}
	s.tags = 0
	if isKey {
		s.last().keys++
		s.last().pathBytes = s.open[len(s.open)-2].pathBytes + len(t.Value)
	}
}

// lacksValue reports a dash, a colon or a lone key between braces that no value follows.
func (s *shape) lacksValue(t *token.Token) bool {
	if t.Type == token.CommentType || t.Type == token.MappingStartType || t.Type == token.MappingEndType {
		return false
	}
	next := t.Next
	for next != nil && next.Type == token.CommentType {
		next = next.Next
	}
	switch open := s.last(); {
	case next == nil:
		return false
	case open.column == 0:
		lone := open.braces && (t.PreviousType() == token.MappingStartType || t.PreviousType() == token.CollectEntryType)
		return (lone || t.Type == token.MappingValueType) && (next.Type == token.CollectEntryType || next.Type == token.MappingEndType)
	case t.Type == token.MappingValueType && next.Type == token.SequenceEntryType: // a list may stand level with its key
		return next.Position.Column < open.column
	default:
		return (t.Type == token.MappingValueType || t.Type == token.SequenceEntryType) && next.Position.Column <= open.column
	}
}

func (s *shape) last() *level { return &s.open[len(s.open)-1] }

func (s *shape) enter(column int) {
	s.open = append(s.open, level{column: column, pathBytes: s.last().pathBytes})
}

func (d *Doc) tooDeep(at place) error {
	return d.errorAt(at, "values are nested more than %d deep", MaxDepth)
}
