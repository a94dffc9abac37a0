package tree

import (
	"iter"
	"math"
	"strings"
	"unsafe"
)

// Kind is one of the node types of XPath 1.0 §5.
type Kind uint8

// The kinds of node. The numbers are part of the stored format.
const (
	DocumentNode Kind = iota
	ElementNode
	AttributeNode
	TextNode
	CommentNode
	InstructionNode
	NamespaceNode
)

// Weights and depths stop growing at these values. A tree that shares its
// subtrees can stand for far more than fits in memory.
const (
	maxWeight = math.MaxInt32
	maxDepth  = math.MaxUint16
)

// Node is a node of an XML tree. It is immutable and has no parent, so it may
// be shared between trees and goroutines.
type Node struct {
	tag    *tag
	scope  *Scope
	data   unsafe.Pointer // see form
	size   int
	attrs  int32 // how many attributes it has
	weight int32
	offset int32 // in the source, if the node was parsed
	depth  uint16
	kind   Kind
	form   form
}

// Kind returns the type of n.
func (n *Node) Kind() Kind { return n.kind }

// Name returns the name of an element or attribute. The target of an
// instruction and the prefix of a namespace node are local names.
func (n *Node) Name() Name { return n.tag.Name }

// Prefix returns the prefix that n's name was written with.
func (n *Node) Prefix() string { return n.tag.prefix }

// WrittenName returns n's name as prefix:local, or just local if it has no prefix.
func (n *Node) WrittenName() string {
	if n.tag.prefix == "" {
		return n.tag.Local
	}
	return n.tag.prefix + ":" + n.tag.Local
}

// Scope returns the in-scope namespaces of an element.
func (n *Node) Scope() *Scope { return n.scope }

// Weight returns about the size of n in bytes, in constant time.
func (n *Node) Weight() int { return int(n.weight) }

// Depth returns, in constant time, how deep elements nest in n: 1 for an
// element with no element in it.
func (n *Node) Depth() int { return int(n.depth) }

// otherLen and farChild are kept out of line so that Len and Child are small enough
// to be inlined.
//
//go:noinline
func (n *Node) otherLen() int {
	switch f := n.far(); {
	case f == nil:
		return 0
	case f.rope != nil:
		return f.rope.len()
	default:
		return len(f.lazy.children())
	}
}

//go:noinline
func (n *Node) farChild(i int) *Node { return n.far().run(i)[0] }

func (f *far) run(i int) []*Node {
	if f.rope != nil {
		return f.rope.run(i)
	}
	return f.lazy.children()[i:]
}

// Run returns child i with those that follow it in memory, which may not be all that
// follow. The caller must not change the slice.
func (n *Node) Run(i int) []*Node {
	if f := n.far(); f != nil {
		return f.run(i)
	}
	return n.list()[int(n.attrs)+i:]
}

// Children yields the children of n in order.
func (n *Node) Children() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		var run []*Node
		for i := range n.Len() {
			if len(run) == 0 {
				run = n.Run(i)
			}
			if !yield(run[0]) {
				return
			}
			run = run[1:]
		}
	}
}

// Elements yields the children of n that are elements.
func (n *Node) Elements() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for child := range n.Children() {
			if child.kind == ElementNode && !yield(child) {
				return
			}
		}
	}
}

// Element returns the first child element of that name, or nil.
func (n *Node) Element(name Name) *Node {
	for child := range n.Children() {
		if child.kind == ElementNode && child.tag.is(name) {
			return child
		}
	}
	return nil
}

// Attrs returns the attributes of an element, which do not include namespace
// declarations. The caller must not change the slice.
func (n *Node) Attrs() []*Node { return n.list()[:n.attrs:n.attrs] }

// AttrNode returns the attribute of that name, or nil.
func (n *Node) AttrNode(name Name) *Node {
	for _, a := range n.Attrs() {
		if a.tag.is(name) {
			return a
		}
	}
	return nil
}

// Attr returns the value of the attribute of that name, and whether n has it.
func (n *Node) Attr(name Name) (string, bool) {
	if a := n.AttrNode(name); a != nil {
		return a.value(), true
	}
	return "", false
}

// Get returns the value of an attribute in no namespace, or "" without one.
func (n *Node) Get(local string) string {
	value, _ := n.Attr(Name{Local: local})
	return value
}

// IsID reports whether n is an xml:id attribute, or one that the DOCTYPE of
// its document declares to be an ID. The stored format does not keep the latter.
func (n *Node) IsID() bool {
	return n.form&holdsID != 0 || n.kind == AttributeNode && n.tag.is(Name{XMLNamespace, "id"})
}

// Text returns the string-value of n (XPath 1.0 §5).
func (n *Node) Text() string {
	if n.kind > ElementNode {
		return n.value()
	}
	if n.Len() == 1 {
		if only := n.Child(0); only.kind == TextNode {
			return only.value()
		}
	}
	return n.joinedText()
}

func (n *Node) joinedText() string {
	var b strings.Builder
	n.writeText(&b)
	return b.String()
}

func (n *Node) writeText(b *strings.Builder) {
	for child := range n.Children() {
		switch child.kind {
		case TextNode:
			b.WriteString(child.value())
		case ElementNode:
			child.writeText(b)
		}
	}
}

// Equal reports whether a and b have the same kind, name, attributes and
// content. Prefixes, scopes and the order of attributes do not count.
func Equal(a, b *Node) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	if a.kind != b.kind || !a.tag.is(b.tag.Name) || a.value() != b.value() ||
		!equalAttrs(a.Attrs(), b.Attrs()) || a.Len() != b.Len() {
		return false
	}
	for i := range a.Len() {
		if !Equal(a.Child(i), b.Child(i)) {
			return false
		}
	}
	return true
}

func equalAttrs(a, b []*Node) bool {
	if len(a) != len(b) {
		return false
	}
	for len(a) > 0 && Equal(a[0], b[0]) {
		a, b = a[1:], b[1:]
	}
	values := make(map[Name]string, len(a))
	for _, attr := range a {
		values[attr.Name()] = attr.value()
	}
	for _, attr := range b {
		if value, ok := values[attr.Name()]; !ok || value != attr.value() {
			return false
		}
	}
	return true
}
