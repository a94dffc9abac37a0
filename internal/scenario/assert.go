package scenario

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// Scope is what an expression reads. In it, a name with no prefix is that of an
// element in any namespace.
type Scope struct {
	// Node is the context node, or nil.
	Node       *tree.Node
	Variables  map[string]Variable
	Namespaces *tree.Scope
}

// Variable is a node-set of roots.
type Variable []*tree.Node

// Assert returns an error that shows what was found, unless an expression is true.
func (s Scope) Assert(expression string) error {
	e, err := parse(expression)
	if err != nil {
		return err
	}
	if v, err := s.evaluate(e); err != nil {
		return fmt.Errorf("in %s: %w", expression, err)
	} else if v.Bool() {
		return nil
	}
	lines := []string{"expected " + strings.TrimSpace(expression)}
	if o, ok := e.(*xpath.Operation); ok && len(o.Rest) == 1 && o.Rest[0].Op >= xpath.Equal && o.Rest[0].Op <= xpath.GreaterOrEqual {
		if left, err := s.evaluate(o.First); err == nil {
			lines[0] += ", but the left side is " + showValue(left)
		}
	}
	if s.Node != nil {
		lines = append(lines, "in "+show(s.Node))
	}
	return errors.New(strings.Join(lines, "\n"))
}

func parse(expression string) (xpath.Expr, error) {
	e, err := xpath.Parse(expression)
	if err != nil {
		return nil, fmt.Errorf("%s is not XPath: %w", datatype.Quote(expression), err)
	}
	return xpath.Rewrite(e, inAnyNamespace), nil
}

// inAnyNamespace turns a step such as price into *[local-name() = 'price'].
func inAnyNamespace(e xpath.Expr) xpath.Expr {
	path, ok := e.(*xpath.Path)
	for i := 0; ok && i < len(path.Steps); i++ {
		step := &path.Steps[i]
		if t := step.Test; t.Kind == xpath.NameTest && t.Name.Prefix == "" && step.Axis != xpath.NamespaceAxis {
			named, _ := xpath.Parse("local-name() = '" + t.Name.Local + "'") // A name has no quote in it.
			step.Test, step.Predicates = xpath.NodeTest{Kind: xpath.WildcardTest}, slices.Insert(step.Predicates, 0, named)
		}
	}
	return e
}

func (s Scope) value(expression string) (xpath.Value, error) {
	e, err := parse(expression)
	if err != nil {
		return xpath.Value{}, err
	}
	v, err := s.evaluate(e)
	if err != nil {
		return v, fmt.Errorf("in %s: %w", expression, err)
	}
	return v, nil
}

func (s Scope) evaluate(e xpath.Expr) (xpath.Value, error) {
	cursors, documents := map[string][]tree.Cursor{}, 0
	code, err := xpath.Compile(e, xpath.Static{Namespaces: s.Namespaces, Variable: func(name tree.Name) (xpath.Code, error) {
		roots, ok := s.Variables[name.Local]
		if !ok {
			return xpath.Code{}, fmt.Errorf("there is no variable $%s%s", name.Local, config.Offer(name.Local, slices.Collect(maps.Keys(s.Variables))))
		}
		for _, root := range roots[len(cursors[name.Local]):] {
			documents++
			cursors[name.Local] = append(cursors[name.Local], tree.NewCursor(root, documents))
		}
		return xpath.Code{Type: xpath.NodesType, Nodes: func(*xpath.Context) ([]tree.Cursor, error) { return cursors[name.Local], nil }}, nil
	}})
	if err != nil {
		return xpath.Value{}, err
	}
	c := &xpath.Context{Position: 1, Size: 1, Budget: config.MaxWork}
	if s.Node != nil {
		c.Node = tree.NewCursor(s.Node, 0)
	}
	return code.Value(c)
}

func showValue(v xpath.Value) string {
	if v.Type() != xpath.NodesType && v.Type() != xpath.StringType {
		return v.String()
	}
	texts := []string{v.String()}
	if v.Type() == xpath.NodesType {
		texts = slices.Collect(v.Strings())
	}
	if len(texts) == 0 {
		return "no node"
	}
	return fmt.Sprintf("'%.500s'", strings.Join(texts, "', '"))
}

func show(n *tree.Node) string { return fmt.Sprintf("%.2000s", n.String()) }

// fill replaces each ${expression} in a text by its string, put through escape.
// $${ stands for ${.
func (s Scope) fill(text string, escape func(string) string) (string, error) {
	var filled strings.Builder
	for {
		before, rest, found := strings.Cut(text, "${")
		if !found {
			return filled.String() + text, nil
		}
		if filled.WriteString(before); strings.HasSuffix(before, "$") {
			filled.WriteByte('{')
			text = rest
			continue
		}
		expression, after, closed := strings.Cut(rest, "}")
		if !closed {
			return "", errors.New("${ has no } after it; write $${ for those characters themselves")
		}
		v, err := s.value(expression)
		if err != nil {
			return "", err
		}
		if v.Type() == xpath.NodesType && len(v.Nodes()) == 0 {
			return "", fmt.Errorf("${%s} selects no node", expression)
		}
		filled.WriteString(escape(v.String()))
		text = after
	}
}
