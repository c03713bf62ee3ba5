package yamlfile

import (
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

type place struct{ line, column int }

type kind int

const (
	scalar kind = iota
	list
	mapping
)

// node is a YAML value with its aliases and merges resolved, and its scalars still as typed.
type node struct {
	place
	kind kind
	text string
	// null marks "null", "~", and a key with nothing after it, whose text is empty.
	null    bool
	items   []*node
	entries []entry
	// size and height count the values and the levels below this one.
	size, height int
}

type entry struct{ key, value *node }

func (n *node) asList() []*node {
	if n.kind == list || n.null {
		return n.items
	}
	return []*node{n}
}

func (n *node) adopt(child *node) {
	n.size += child.size + 1
	n.height = max(n.height, child.height+1)
}

func placeOf(n ast.Node) place {
	if m, ok := n.(*ast.MappingNode); ok && !m.IsFlowStyle && len(m.Values) > 0 {
		n = m.Values[0].Key
	}
	at := n.GetToken().Position
	return place{max(1, at.Line), max(1, at.Column)}
}

type builder struct {
	doc     *Doc
	anchors map[string]*node
	aliased int
}

func (b *builder) build(source ast.Node) (*node, error) {
	n := &node{place: placeOf(source)}
	var err error
	switch source := source.(type) {
	case *ast.MappingNode:
		err = b.fillMapping(n, source.Values)
	case *ast.MappingValueNode:
		err = b.fillMapping(n, []*ast.MappingValueNode{source})
	case *ast.SequenceNode:
		err = b.fillList(n, source.Values)
	case *ast.MappingKeyNode:
		return b.build(source.Value)
	case *ast.AnchorNode:
		n, err = b.build(source.Value)
		b.anchors[source.Name.GetToken().Value] = n
		return n, err
	case *ast.AliasNode:
		return b.alias(n.place, source.Value.GetToken().Value)
	case *ast.TagNode:
		if source.Start.Value != "!!str" || source.Value == nil {
			return nil, b.doc.errorAt(n.place, "the tag %s is not supported; quote a value that begins with !", source.Start.Value)
		}
		return b.build(source.Value)
	case *ast.LiteralNode:
		n.text = source.Value.Value
	case *ast.NullNode:
		n.null = true
		if source.Token.Type != token.ImplicitNullType {
			n.text = source.Token.Value
		}
	default:
		n.text = source.GetToken().Value
	}
	if err == nil && n.height > MaxDepth {
		err = b.doc.tooDeep(n.place)
	}
	return n, err
}

func (b *builder) alias(at place, name string) (*node, error) {
	n := b.anchors[name]
	if n == nil {
		return nil, b.doc.errorAt(at, "*%s refers to no &%s above it; quote a value that begins with *", name, name)
	}
	if b.aliased += n.size + 1; b.aliased > MaxAliased {
		return nil, b.doc.errorAt(at, "aliases repeat more than %d values", MaxAliased)
	}
	return n, nil
}

func (b *builder) fillList(n *node, values []ast.Node) error {
	n.kind = list
	for _, value := range values {
		item, err := b.build(value)
		if err != nil {
			return err
		}
		n.items = append(n.items, item)
		n.adopt(item)
	}
	return nil
}

func (b *builder) fillMapping(n *node, pairs []*ast.MappingValueNode) error {
	n.kind = mapping
	seen := make(map[string]*node, len(pairs))
	var merged []*node
	for _, pair := range pairs {
		key, err := b.build(pair.Key)
		if err != nil {
			return err
		}
		value, err := b.build(pair.Value)
		if err != nil {
			return err
		}
		if key.kind != scalar {
			return b.doc.errorAt(key.place, "a key must be one word or number")
		}
		if first := seen[key.text]; first != nil {
			return b.doc.errorAt(key.place, "the key %q is given twice, first on line %d", key.text, first.line)
		}
		seen[key.text] = key
		n.adopt(value)
		if pair.Key.IsMergeKey() {
			merged = value.asList()
		} else {
			n.entries = append(n.entries, entry{key, value})
		}
	}
	for _, from := range merged {
		if from.kind != mapping {
			return b.doc.errorAt(from.place, "<< can merge only keys with their values")
		}
		for _, e := range from.entries {
			if seen[e.key.text] == nil {
				seen[e.key.text] = e.key
				n.entries = append(n.entries, e)
			}
		}
	}
	return nil
}
