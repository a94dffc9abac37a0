package tree

import (
	"fmt"
	"math"
	"slices"

	"github.com/tutti/tutti/internal/pack"
)

// maxNesting bounds the decoder's recursion. It leaves room for a rope at
// every level of the deepest tree.
const maxNesting = 4 * maxDepth

// Decoder reads what an [Encoder] wrote, in the same order. When the data is
// corrupt the Reader fails, and trees come back nil.
type Decoder struct {
	*pack.Reader
	// Attach returns the piece that Detach gave an id to. It must not use this
	// Decoder.
	Attach func(id uint64) (Piece, error)

	uris    []string
	tags    []*tag
	scopes  []*Scope
	nesting int
}

func (d *Decoder) corrupt(what string) { d.Fail(fmt.Errorf("corrupt tree: %s", what)) }

// Name reads a name.
func (d *Decoder) Name() Name { return d.tag().Name }

// Node reads a tree that [Encoder.Node] wrote.
func (d *Decoder) Node() *Node {
	n, ok := d.Piece().(*Node)
	if !ok {
		d.corrupt("a node is missing")
	}
	return n
}

// Piece reads what [Encoder.Piece] wrote.
func (d *Decoder) Piece() Piece {
	if d.nesting >= maxNesting {
		d.corrupt("it nests past the limit")
	}
	form := d.Uint()
	if d.Err() != nil {
		return nil
	}
	d.nesting++
	p := d.piece(form)
	d.nesting--
	if d.Err() != nil {
		return nil
	}
	return p
}

func (d *Decoder) piece(form uint64) Piece {
	switch form {
	case uint64(DocumentNode):
		return d.children(&Node{kind: DocumentNode, tag: nameless})
	case uint64(ElementNode):
		n := &Node{kind: ElementNode, tag: d.tag(), scope: d.scope()}
		n.setList(d.nodes(nil, func(k Kind) bool { return k == AttributeNode }))
		n.attrs = int32(len(n.list()))
		return d.children(n)
	case uint64(TextNode), uint64(CommentNode):
		return newLeaf(Kind(form), nameless, d.String())
	case uint64(AttributeNode), uint64(InstructionNode), uint64(NamespaceNode):
		return newLeaf(Kind(form), d.tag(), d.String())
	case formLeaf:
		return newRopeLeaf(d.nodes(nil, isChildKind))
	case formInner:
		return d.inner()
	case formDetached:
		return d.attach(d.Uint())
	}
	d.corrupt("a piece is of no known form")
	return nil
}

func (d *Decoder) attach(id uint64) Piece {
	if d.Attach == nil {
		d.corrupt("a piece is detached")
	}
	if d.Err() != nil {
		return nil
	}
	p, err := d.Attach(id)
	d.Fail(err)
	if p == nil {
		d.corrupt("a detached piece is missing")
	}
	return p
}

// nodes appends a list of nodes to list.
func (d *Decoder) nodes(list []*Node, allowed func(Kind) bool) []*Node {
	count := d.Len()
	// Nested lists could each claim all of the remaining bytes.
	list = slices.Grow(list, min(count, maxFlat))
	for range count {
		n := d.Node()
		if n == nil || !allowed(n.kind) {
			d.corrupt("a node is out of place")
			break
		}
		list = append(list, n)
	}
	return list
}

// children finishes an element or document.
func (d *Decoder) children(n *Node) *Node {
	switch d.Uint() {
	case heldFlat:
		n.setList(d.nodes(n.list(), isChildKind))
	case heldRope:
		n.setRope(d.rope())
	case heldLazy:
		scope, source := d.scope(), d.String()
		depth, err := checkContent(source, scope)
		if err != nil {
			d.corrupt(err.message)
		}
		n.setLazy(source, scope, 0, depth)
	default:
		d.corrupt("children are held in no known way")
	}
	return n.measure()
}

func (d *Decoder) rope() *rope {
	r, ok := d.Piece().(*rope)
	if !ok || r.len() == 0 || r.len() > math.MaxInt32 {
		d.corrupt("a list of children is missing or too long")
		return nil
	}
	return r
}

func (d *Decoder) inner() Piece {
	var parts []*rope
	for range d.Len() {
		part := d.rope()
		if part == nil {
			return nil
		}
		parts = append(parts, part)
	}
	return newRopeInner(parts)
}

// recall returns the entry of a table that has a number, counting from 1.
func recall[T any](d *Decoder, table []T, number uint64, otherwise T) T {
	if number > uint64(len(table)) {
		d.corrupt("a name or scope is used before it is defined")
		return otherwise
	}
	return table[number-1]
}

func (d *Decoder) uri() string {
	if known := d.Uint(); known != 0 {
		return recall(d, d.uris, known, "")
	}
	uri := d.String()
	d.uris = append(d.uris, uri)
	return uri
}

func (d *Decoder) tag() *tag {
	if known := d.Uint(); known != 0 {
		return recall(d, d.tags, known, nameless)
	}
	t := &tag{Name{d.uri(), d.String()}, d.String()}
	d.tags = append(d.tags, t)
	return t
}

func (d *Decoder) scope() (s *Scope) {
	fresh := d.Len()
	if known := d.Uint(); known != 0 {
		s = recall(d, d.scopes, known, nil)
	}
	for ; fresh > 0 && d.Err() == nil; fresh-- {
		var bindings []binding
		for left := d.Len(); left > 0 && d.Err() == nil; left-- {
			bindings = append(bindings, binding{d.String(), d.uri()})
		}
		s = s.extend(bindings)
		d.scopes = append(d.scopes, s)
	}
	return s
}
