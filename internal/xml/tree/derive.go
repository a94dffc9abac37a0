package tree

import "strings"

// WithRoot returns a document that has another root and the source of d, so
// that findings in a rewritten tree point at the file as it was written.
func (d *Document) WithRoot(root *Node) *Document {
	return &Document{Name: d.Name, Node: NewDocument(root), source: d.source}
}

// At returns a node like n whose position is that of another.
func (n *Node) At(other *Node) *Node {
	moved := *n
	moved.offset = other.offset
	return &moved
}

// ValueOf returns the value of one of d's attributes as a text node, whose
// position is that of the value's first character.
func (d *Document) ValueOf(attr *Node) *Node {
	text := NewText(attr.value())
	text.offset = attr.offset + int32(strings.IndexAny(d.source[attr.offset:], `"'`)+1)
	return text
}
