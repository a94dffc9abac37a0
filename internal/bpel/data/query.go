package data

import (
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// Query selects inside a value, which is its context node (§8.2.6).
type Query struct {
	Code xpath.Code
	// Rooted puts a document node above the value, for a query on an element
	// that has an absolute path.
	Rooted bool
}

// enter makes v the context node.
func (q *Query) enter(c *xpath.Context, v value.Value, document int) {
	c.Position, c.Size = 1, 1
	if n := asNode(v); q.Rooted {
		root := tree.NewCursor(tree.NewDocument(n), document)
		c.Node = root.Child(0)
	} else {
		c.Node = tree.NewCursor(n, document)
	}
}

// selectValue evaluates code as the source of a copy: a simple value or one
// element (§8.4.1). It is unset if the code selects no node.
func selectValue(code *xpath.Code, c *xpath.Context) (value.Value, error) {
	switch code.Type {
	case xpath.NumberType:
		f, err := code.Number(c)
		return value.Number(f), err
	case xpath.StringType:
		s, err := code.String(c)
		return value.Text(s), err
	}
	if code.Tally != nil {
		first, count, err := code.Tally(c)
		if err != nil || count == 0 {
			return value.Value{}, err
		}
		return nodeValue(first), checkOne(first, count, "from")
	}
	v, err := code.Value(c)
	if err != nil {
		return value.Value{}, err
	}
	switch v.Type() {
	case xpath.NodesType:
		return nodesValue(v.Nodes())
	case xpath.BoolType:
		return value.Bool(v.Bool()), nil
	case xpath.NumberType:
		return value.Number(v.Number()), nil
	default:
		return value.Text(v.String()), nil
	}
}

func nodesValue(nodes []tree.Cursor) (value.Value, error) {
	if len(nodes) == 0 {
		return value.Value{}, nil
	}
	at, err := oneNode(nodes, "from")
	if err != nil {
		return value.Value{}, err
	}
	return nodeValue(at.Node()), nil
}

func nodeValue(n *tree.Node) value.Value {
	if n.Kind() == tree.ElementNode {
		return value.Element(n)
	}
	return value.Text(n.Text())
}

// oneNode returns the element, attribute or text that a side of a copy selects.
func oneNode(nodes []tree.Cursor, side string) (at tree.Cursor, err error) {
	if len(nodes) > 0 {
		at = nodes[0]
	}
	if len(nodes) == 1 && at.Node().Kind() == tree.DocumentNode {
		return nodes[0].Child(0), nil
	}
	return at, checkOne(at.Node(), len(nodes), side)
}

func checkOne(first *tree.Node, count int, side string) error {
	if count != 1 {
		return fault.SelectionFailure.Errorf("<%s> selects %d nodes; it must select one", side, count)
	}
	if k := first.Kind(); k != tree.ElementNode && k != tree.AttributeNode && k != tree.TextNode {
		return fault.SelectionFailure.Errorf("<%s> must select an element, an attribute or text", side)
	}
	return nil
}
