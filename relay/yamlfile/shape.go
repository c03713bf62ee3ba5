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
}

// shape follows the nesting of a file's tokens.
type shape struct {
	open []level
	// tags counts those on the next value. The parser takes each for a level.
	tags int
}

// checkShape runs before the parser, whose work grows with the square of the depth and of the
// keys in one mapping, and which gives each value a copy of the keys above it.
func (d *Doc) checkShape(tokens token.Tokens) error {
	s := shape{open: []level{{column: -1}}}
	for _, t := range tokens {
		s.see(t)
		switch at, last := (place{t.Position.Line, t.Position.Column}), s.last(); {
		case len(s.open)-1+s.tags > MaxDepth:
			return d.tooDeep(at)
		case last.keys > MaxKeys:
			return d.errorAt(at, "a mapping has more than %d keys", MaxKeys)
		case last.pathBytes > MaxPath:
			return d.errorAt(at, "this key and those above it are longer than %d bytes", MaxPath)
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

func (s *shape) last() *level { return &s.open[len(s.open)-1] }

func (s *shape) enter(column int) {
	s.open = append(s.open, level{column: column, pathBytes: s.last().pathBytes})
}

func (d *Doc) tooDeep(at place) error {
	return d.errorAt(at, "values are nested more than %d deep", MaxDepth)
}
