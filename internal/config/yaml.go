package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

type kind int

const (
	null kind = iota
	scalar
	list
	mapping
)

// A node is a YAML value with its place, and with aliases and merges resolved. A
// scalar is its text: the field that it is for says what that means, so "off" is
// never false, nor 007 seven, by accident.
type node struct {
	file         string
	line, column int

	kind    kind
	text    string
	items   []*node
	entries []entry
	// size counts the nodes in it, those of an alias each time that it is used.
	size int
}

type entry struct{ key, value *node }

func (n *node) errorf(format string, args ...any) *Error {
	e := &Error{Message: fmt.Sprintf(format, args...)}
	if n != nil {
		e.File, e.Line, e.Column = n.file, n.line, n.column
	}
	return e
}

func (n *node) index(key string) int {
	return slices.IndexFunc(n.entries, func(e entry) bool { return e.key.text == key })
}

// find returns the last key on a path that is there, or else n.
func (n *node) find(keys []string) *node {
	found := n
	for _, key := range keys {
		if n == nil || n.index(key) < 0 {
			break
		}
		e := n.entries[n.index(key)]
		found, n = e.key, e.value
	}
	return found
}

// A reader turns the parser's tree into nodes.
type reader struct {
	file    string
	anchors map[string]*node
	errs    Errors
}

func (r *reader) at(t *token.Token) *node {
	n := &node{file: r.file, line: 1, column: 1, size: 1}
	if t != nil && t.Position != nil {
		n.line, n.column = max(t.Position.Line, 1), max(t.Position.Column, 1)
	}
	return n
}

func (r *reader) failf(n *node, format string, args ...any) *node {
	r.errs = append(r.errs, n.errorf(format, args...))
	return r.at(nil)
}

func parseYAML(file, text string) (*node, Errors) {
	r := &reader{file: file, anchors: map[string]*node{}}
	// The lexer miscounts lines that end in CR LF.
	tokens := lexer.Tokenize(strings.ReplaceAll(text, "\r\n", "\n"))
	if t, problem := screen(tokens); t != nil {
		return nil, Errors{r.at(t).errorf("%s", problem)}
	}
	parsed, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		// Its own text quotes the lines around, which may hold a password.
		return nil, Errors{r.at(syntax.GetToken()).errorf("not YAML: %s", syntax.GetMessage())}
	} else if err != nil {
		return nil, Errors{r.at(nil).errorf("not YAML: %v", err)}
	}
	root := r.at(nil)
	for _, doc := range parsed.Docs {
		if n := r.read(doc.Body); root.kind == null {
			root = n
		} else if n.kind != null {
			r.failf(n, "a second YAML document begins here; the file may hold one")
		}
	}
	return root, r.errs
}

func (r *reader) read(from ast.Node) *node {
	if from == nil {
		return r.at(nil)
	}
	n := r.at(from.GetToken())
	switch from := from.(type) {
	case *ast.NullNode, *ast.CommentGroupNode, *ast.DirectiveNode:
	case *ast.StringNode:
		n.kind, n.text = scalar, from.Value
	case *ast.LiteralNode:
		n.kind, n.text = scalar, from.Value.Value
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode, *ast.MergeKeyNode:
		n.kind, n.text = scalar, from.GetToken().Value
	case *ast.MappingKeyNode:
		return r.read(from.Value)
	case *ast.AnchorNode:
		n = r.read(from.Value)
		r.anchors[from.Name.GetToken().Value] = n
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		if r.anchors[name] == nil {
			return r.failf(n, "no anchor &%s comes before this alias; put a value that starts with * in quotes", name)
		}
		return r.anchors[name]
	case *ast.SequenceNode:
		n.kind = list
		for _, item := range from.Values {
			n.items = append(n.items, r.read(item))
			n.size += n.items[len(n.items)-1].size
		}
	case *ast.MappingNode:
		r.mapping(n, from)
	default:
		return r.failf(n, "a YAML tag has no meaning here")
	}
	if n.size > maxFileValues {
		return r.failf(n, "with its aliases written out, this is past the limit of %d values", maxFileValues)
	}
	return n
}

func (r *reader) mapping(n *node, from *ast.MappingNode) {
	n.kind = mapping
	seen := map[string]bool{}
	var merged []*node
	for i, pair := range from.Values {
		key, value := r.read(pair.Key), r.read(pair.Value)
		if i == 0 && !from.IsFlowStyle { // the parser gives the place of the colon
			n.line, n.column = key.line, key.column
		}
		n.size += value.size
		switch {
		case pair.Key.IsMergeKey() && value.kind == list:
			merged = append(merged, value.items...)
		case pair.Key.IsMergeKey():
			merged = append(merged, value)
		case key.kind != scalar:
			r.failf(key, "a key must be a word; put a name with { in quotes")
		case seen[key.text]:
			r.failf(key, "the key %q is given twice", key.text)
		default:
			seen[key.text], n.entries = true, append(n.entries, entry{key, value})
		}
	}
	if n.size > maxFileValues {
		return
	}
	for _, m := range merged {
		if m.kind != mapping {
			r.failf(n, "<< merges only keys and their values")
		}
		for _, e := range m.entries {
			if !seen[e.key.text] {
				seen[e.key.text], n.entries = true, append(n.entries, e)
			}
		}
	}
}
