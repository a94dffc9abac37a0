package tree

import (
	"slices"
	"strings"
)

// NewElement returns an element. The attributes must have distinct names.
// Among the children, adjacent text is merged, empty text is dropped, a
// document stands for its children and an attribute for its value. The prefix
// need not be bound in scope, and [Append] takes another if it clashes.
func NewElement(name Name, prefix string, scope *Scope, attrs []*Node, children ...*Node) *Node {
	n := &Node{kind: ElementNode, tag: &tag{name, prefix}, scope: scope}
	return n.fill(attrs, children)
}

// NewDocument returns a document node. Its children are tidied as in
// [NewElement], and may be text or several elements, as in a result of XSLT.
func NewDocument(children ...*Node) *Node {
	n := &Node{kind: DocumentNode, tag: nameless}
	return n.fill(nil, children)
}

// NewAttr returns an attribute.
func NewAttr(name Name, prefix, value string) *Node {
	return newLeaf(AttributeNode, &tag{name, prefix}, value)
}

// NewText returns a text node.
func NewText(s string) *Node { return newLeaf(TextNode, nameless, s) }

// NewComment returns a comment.
func NewComment(s string) *Node { return newLeaf(CommentNode, nameless, s) }

// NewInstruction returns a processing instruction.
func NewInstruction(target, data string) *Node {
	return newLeaf(InstructionNode, &tag{Name: Name{Local: target}}, data)
}

func newLeaf(kind Kind, t *tag, value string) *Node {
	n := &Node{kind: kind, tag: t}
	n.setLeaf(value)
	return n
}

// setLeaf finishes a new node that cannot have children.
func (n *Node) setLeaf(value string) {
	n.setValue(value)
	n.weight = leafWeight(n.tag, value)
}

func leafWeight(t *tag, value string) int32 {
	return int32(min(len(t.Local)+len(value)+2, maxWeight))
}

func tagsWeight(t *tag) int64 { return int64(2*len(t.Local) + len("<></>")) }

// fill finishes a new node with a slice of its own.
func (n *Node) fill(attrs, children []*Node) *Node {
	nodes := append(make([]*Node, 0, len(attrs)+len(children)), attrs...)
	n.setList(appendTidy(nodes, children))
	n.attrs = int32(len(attrs))
	return n.measure()
}

// An extent is the total weight and the greatest depth of some nodes.
type extent struct {
	weight int64
	depth  uint16
}

func (e extent) plus(o extent) extent {
	return extent{min(e.weight+o.weight, maxWeight), max(e.depth, o.depth)}
}

func extentOf(nodes []*Node) extent {
	var e extent
	for _, n := range nodes {
		e.weight += int64(n.weight)
		e.depth = max(e.depth, n.depth)
	}
	return e
}

// measure finishes a new element or document with its weight and depth.
func (n *Node) measure() *Node {
	e := extentOf(n.list()).plus(extent{weight: tagsWeight(n.tag)})
	if r := n.rope(); r != nil {
		e = e.plus(r.extent)
	} else if l := n.lazy(); l != nil {
		e = e.plus(extent{int64(len(l.source)), l.depth})
	}
	if n.kind == ElementNode && e.depth < maxDepth {
		e.depth++
	}
	n.weight, n.depth = int32(e.weight), e.depth
	return n
}

// appendTidy appends children to dst as [NewElement] describes.
func appendTidy(dst, children []*Node) []*Node {
	if slices.ContainsFunc(children, func(n *Node) bool { return !isChildKind(n.kind) }) {
		children = asChildren(children)
	}
	for len(children) > 0 {
		child, count := children[0], 1
		if child.kind == TextNode {
			for count < len(children) && children[count].kind == TextNode {
				count++
			}
			child = joinText(children[:count])
		}
		if child.kind != TextNode || child.value() != "" {
			dst = append(dst, child)
		}
		children = children[count:]
	}
	return dst
}

func isChildKind(k Kind) bool {
	return k == ElementNode || k == TextNode || k == CommentNode || k == InstructionNode
}

// asChildren replaces the nodes that cannot be children with what they hold.
func asChildren(nodes []*Node) []*Node {
	var children []*Node
	for _, n := range nodes {
		switch {
		case isChildKind(n.kind):
			children = append(children, n)
		case n.kind == DocumentNode:
			children = slices.AppendSeq(children, n.Children())
		default:
			children = append(children, NewText(n.value()))
		}
	}
	return children
}

func joinText(texts []*Node) *Node {
	if len(texts) == 1 {
		return texts[0]
	}
	values := make([]string, len(texts))
	for i, text := range texts {
		values[i] = text.value()
	}
	return NewText(strings.Join(values, ""))
}

// WithName returns an element or attribute like n under another name. Like
// WithAttrs and WithScope, it leaves unparsed content unparsed.
func (n *Node) WithName(name Name, prefix string) *Node {
	if n.tag.is(name) && n.tag.prefix == prefix {
		return n
	}
	changed := *n
	changed.tag = &tag{name, prefix}
	if n.kind != ElementNode {
		changed.weight = leafWeight(changed.tag, n.value())
		return &changed
	}
	return changed.measure()
}

// WithAttrs returns an element like n with other attributes.
func (n *Node) WithAttrs(attrs []*Node) *Node {
	changed := *n
	if f := n.far(); f != nil {
		changed.setFar(&far{slices.Clone(attrs), f.rope, f.lazy})
	} else {
		changed.setList(slices.Concat(attrs, n.Run(0)))
	}
	changed.attrs = int32(len(attrs))
	return changed.measure()
}

// WithScope returns an element like n with other in-scope namespaces. Its
// descendants keep theirs.
func (n *Node) WithScope(scope *Scope) *Node {
	if scope == n.scope {
		return n
	}
	changed := *n
	changed.scope = scope
	return &changed
}

// WithText returns a node like n whose string-value is s. An element keeps its
// attributes and loses its children.
func (n *Node) WithText(s string) *Node {
	if n.kind > ElementNode {
		return newLeaf(n.kind, n.tag, s)
	}
	if n.attrs > 0 || s == "" {
		changed := *n
		return changed.fill(n.Attrs(), []*Node{NewText(s)})
	}
	all := &struct { // in one allocation
		changed, text Node
		list          [1]*Node
	}{changed: *n, text: Node{kind: TextNode, tag: nameless}}
	all.text.setLeaf(s)
	all.list[0] = &all.text
	all.changed.setList(all.list[:])
	return all.changed.measure()
}

// withChild returns an element or document like n in which child i is replaced.
func (n *Node) withChild(i int, with *Node) *Node {
	// Only text needs tidying, and only a long list a rope.
	if with.kind != ElementNode || n.far() != nil || n.Len() > maxFlat {
		return n.Splice(i, i+1, with)
	}
	changed, list := *n, slices.Clone(n.list())
	list[int(n.attrs)+i] = with
	changed.setList(list)
	return changed.measure()
}

// Splice returns an element or document like n in which children i up to j are
// replaced, and tidied as in [NewElement]. A long list becomes a rope at its
// first splice, and from then on a splice takes logarithmic time.
func (n *Node) Splice(i, j int, with ...*Node) *Node {
	length := n.Len()
	if i < 0 || j < i || j > length {
		panic("tree: Splice out of range")
	}
	// Text on either side may have to merge, so it is spliced in again.
	middle := make([]*Node, 0, 8)
	if i > 0 && n.Child(i-1).kind == TextNode {
		i--
		middle = append(middle, n.Child(i))
	}
	middle = append(middle, with...)
	if j < length && n.Child(j).kind == TextNode {
		middle = append(middle, n.Child(j))
		j++
	}
	middle = appendTidy(make([]*Node, 0, 8), middle)

	changed := *n
	r := n.rope()
	if r == nil && length > maxFlat {
		r = newRope(n.Run(0))
	}
	if r == nil {
		all := n.Run(0)
		changed.setList(slices.Concat(n.Attrs(), all[:i], middle, all[j:]))
		return changed.measure()
	}
	changed.setList(slices.Clone(n.Attrs()))
	if r = rootOf(r.splice(i, j, middle)); r != nil {
		changed.setRope(r)
	}
	return changed.measure()
}
