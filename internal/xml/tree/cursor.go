package tree

import (
	"cmp"
	"slices"
)

// Cursor is a node together with its path from a root, which gives it a
// parent, an identity and a place in document order. The zero Cursor stands
// for no node.
type Cursor struct {
	node     *Node
	parent   *Cursor
	document int
	index    int32
	level    int32 // the number of ancestors
}

// NewCursor returns a cursor at root, which may be of any kind. The document
// number tells roots apart and orders them.
func NewCursor(root *Node, document int) Cursor { return Cursor{node: root, document: document} }

// Node returns the node that c is at.
func (c Cursor) Node() *Node { return c.node }

// IsZero reports whether c stands for no node.
func (c Cursor) IsZero() bool { return c.node == nil }

// Document returns the number that c's root was given.
func (c Cursor) Document() int { return c.document }

// Index returns c's place among its parent's children, attributes or
// namespace nodes, whichever it is one of.
func (c Cursor) Index() int { return int(c.index) }

// Parent returns the parent of c, and whether it has one.
func (c Cursor) Parent() (Cursor, bool) {
	if c.parent == nil {
		return Cursor{}, false
	}
	return *c.parent, true
}

// Root returns the start of c's path.
func (c Cursor) Root() Cursor {
	for c.parent != nil {
		c = *c.parent
	}
	return c
}

// Child returns a cursor at child i. It keeps the pointer c, so *c must not be
// changed afterwards.
func (c *Cursor) Child(i int) Cursor { return c.down(c.node.Child(i), i) }

// Attr returns a cursor at attribute i. Like Child, it keeps the pointer c.
func (c *Cursor) Attr(i int) Cursor { return c.down(c.node.Attrs()[i], i) }

// Namespaces returns cursors at the namespace nodes of an element, that of xml
// first. Like Child, it keeps the pointer c.
func (c *Cursor) Namespaces() []Cursor {
	if c.node.kind != ElementNode {
		return nil
	}
	var all []Cursor
	add := func(prefix, uri string) {
		all = append(all, c.down(newLeaf(NamespaceNode, &tag{Name: Name{Local: prefix}}, uri), len(all)))
	}
	add("xml", XMLNamespace)
	for prefix, uri := range c.node.scope.All() {
		add(prefix, uri)
	}
	return all
}

func (c *Cursor) down(n *Node, i int) Cursor {
	return Cursor{node: n, parent: c, document: c.document, index: int32(i), level: c.level + 1}
}

// Compare orders two cursors in document order (XPath 1.0 §5). It returns 0
// if they are at the same node.
func Compare(a, b Cursor) int {
	if a.document != b.document {
		return cmp.Compare(a.document, b.document)
	}
	// An ancestor comes first, unless the paths part; then the parting that is
	// nearest to the root decides.
	order := cmp.Compare(a.level, b.level)
	x, y := &a, &b
	for x.level > y.level {
		x = x.parent
	}
	for y.level > x.level {
		y = y.parent
	}
	for ; x != y && x.parent != nil; x, y = x.parent, y.parent {
		if rx, ry := x.rank(), y.rank(); rx != ry {
			order = cmp.Compare(rx, ry)
		}
	}
	return order
}

// rank orders the cursors of one parent: namespaces, attributes, children.
func (c *Cursor) rank() int64 {
	switch c.node.kind {
	case NamespaceNode:
		return int64(c.index) - 2<<32
	case AttributeNode:
		return int64(c.index) - 1<<32
	default:
		return int64(c.index)
	}
}

// Replace returns the root of a tree like c's in which the node at c is
// replaced. An attribute or namespace node must be replaced by one of its
// kind. Only the path to c is rebuilt; the rest is shared.
func (c Cursor) Replace(with *Node) *Node {
	for at := &c; at.parent != nil; at = at.parent {
		parent, i := at.parent.node, int(at.index)
		switch at.node.kind {
		case AttributeNode:
			attrs := slices.Clone(parent.Attrs())
			attrs[i] = with
			with = parent.WithAttrs(attrs)
		case NamespaceNode:
			with = parent.WithScope(parent.scope.Bind(with.tag.Local, with.value()))
		default:
			with = parent.withChild(i, with)
		}
	}
	return with
}
