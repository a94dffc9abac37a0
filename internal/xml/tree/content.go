package tree

import "unsafe"

// A node holds text, a list of nodes, or a far list. The three share one pointer and
// one size, which makes a node 48 bytes and not 80; most of what an engine allocates
// is nodes. Only this file looks at the two, and it checks the form at every read.
type form uint8

const (
	holdsList form = 0
	holdsFar  form = 1
	holdsText form = 2
	// holdsID marks the text of an attribute that a DOCTYPE declares to be an ID.
	holdsID form = 4
)

// far holds the nodes of an element whose children are not in a plain slice, but in
// one of rope and lazy.
type far struct {
	attrs []*Node
	rope  *rope
	lazy  *lazy
}

// value returns the text of a node that cannot have children, and "" for another.
func (n *Node) value() string {
	if n.form < holdsText {
		return ""
	}
	return unsafe.String((*byte)(n.data), n.size)
}

func (n *Node) setValue(s string) {
	n.form, n.data, n.size = holdsText, unsafe.Pointer(unsafe.StringData(s)), len(s)
}

// list returns the attributes, and then the children unless they are far.
func (n *Node) list() []*Node {
	switch n.form {
	case holdsList:
		return unsafe.Slice((**Node)(n.data), n.size)
	case holdsFar:
		return (*far)(n.data).attrs
	}
	return nil
}

func (n *Node) setList(nodes []*Node) {
	n.form, n.data, n.size = holdsList, unsafe.Pointer(unsafe.SliceData(nodes)), len(nodes)
}

// far returns nil unless the children are far.
func (n *Node) far() *far {
	if n.form != holdsFar {
		return nil
	}
	return (*far)(n.data)
}

func (n *Node) setFar(f *far) { n.form, n.data, n.size = holdsFar, unsafe.Pointer(f), 0 }

// Len returns the number of n's children.
func (n *Node) Len() int {
	if n.form != holdsList {
		return n.otherLen()
	}
	return n.size - int(n.attrs)
}

// Child returns child i of n, counting from 0.
func (n *Node) Child(i int) *Node {
	if n.form != holdsList {
		return n.farChild(i)
	}
	return unsafe.Slice((**Node)(n.data), n.size)[n.attrs:][i]
}
