package tree

import (
	"strconv"
	"sync"
)

// Builder makes an element from top to bottom. It gives what [NewElement] would,
// but takes its nodes from slabs, as the parser does, and checks names: see [Node.Flaw].
type Builder struct {
	nodes   slab[Node]
	lists   slab[*Node]
	open    []openNode
	pending []*Node // the attributes and children of the open elements
	made    int     // nodes in this tree

	// These outlast a tree.
	tags  [256]*tag
	sizes [256]uint8 // how many nodes the last tree with a root's name had
}

type openNode struct {
	*Node
	start int   // in pending
	flaw  *Node // or nil
}

var builders = sync.Pool{New: func() any { return new(Builder) }}

// Build returns an element whose attributes and children content adds. The
// builder is valid until content returns.
func Build(name Name, content func(*Builder)) *Node {
	b := builders.Get().(*Builder)
	size := &b.sizes[slotOf(name)]
	b.nodes = newSlab[Node](max(int(*size), 1))
	b.Start(name)
	content(b)
	if len(b.open) != 1 {
		panic("tree: an element was started and not ended")
	}
	root := b.finish()
	*size = uint8(min(b.made, maxBuilderSlab))
	b.nodes, b.lists, b.made = slab[Node]{}, slab[*Node]{}, 0
	builders.Put(b)
	return root
}

// maxBuilderSlab keeps slabs small, as one lives as long as any node in it.
const maxBuilderSlab = 255

// slotOf is a poor hash, but a quick one: a collision only costs an allocation.
func slotOf(name Name) uint8 {
	s := name.Local
	if s == "" {
		return 0
	}
	return s[0]*31 + s[len(s)/2]*7 + s[len(s)-1]*3 + uint8(len(s))
}

// known returns the tag of a name that has been checked, or else nil.
func (b *Builder) known(name Name) *tag {
	if t := b.tags[slotOf(name)]; t != nil && t.is(name) {
		return t
	}
	return nil
}

// learn returns a new tag. A name that XML cannot hold is a flaw of the open element.
func (b *Builder) learn(name Name, flaw *tag) *tag {
	if err := name.Check(); err != nil {
		b.spoil(flaw, err.Error())
		return &tag{Name: name.mended()}
	}
	t := &tag{Name: name}
	b.tags[slotOf(name)] = t
	return t
}

func (b *Builder) node(kind Kind, t *tag) *Node {
	if b.nodes.left() == 0 {
		b.nodes = newSlab[Node](min(b.made+2, maxBuilderSlab))
	}
	b.made++
	n := &b.nodes.next(1)[0]
	n.kind, n.tag = kind, t
	return n
}

func (b *Builder) leaf(kind Kind, t *tag, value string) *Node {
	n := b.node(kind, t)
	n.setLeaf(value)
	return n
}

func (b *Builder) list(n int) []*Node {
	if b.lists.left() < n {
		b.lists = newSlab[*Node](n + b.nodes.left() + min(len(b.pending), 16))
	}
	return b.lists.next(n)
}

func (b *Builder) top() *openNode { return &b.open[len(b.open)-1] }

// Start opens a child element.
func (b *Builder) Start(name Name) {
	if len(b.open) == maxDepth {
		panic("tree: elements nest without end")
	}
	n := b.node(ElementNode, b.known(name))
	b.open = append(b.open, openNode{Node: n, start: len(b.pending)})
	if n.tag == nil {
		n.tag = b.learn(name, flawOfName)
	}
}

// End closes the element that Start opened last.
func (b *Builder) End() {
	if len(b.open) == 1 {
		panic("tree: an element was ended and not started")
	}
	mark := b.top().flaw
	n := b.finish()
	b.pending = append(b.pending, n)
	if mark != nil {
		b.spoil(flawOfContent, mark.value())
	}
}

func (b *Builder) finish() *Node {
	n := *b.top()
	if n.flaw != nil {
		b.pending = append(b.pending, n.flaw)
	}
	content := b.pending[n.start:]
	list := b.list(len(content))
	for i := range content {
		list[i], content[i] = content[i], nil
	}
	n.setList(list)
	b.open[len(b.open)-1] = openNode{}
	b.open, b.pending = b.open[:len(b.open)-1], b.pending[:n.start]
	return n.measure()
}

// Leaf adds a child element that holds only text.
func (b *Builder) Leaf(name Name, text string) {
	t := b.known(name)
	if t == nil {
		b.Start(name)
		b.Text(text)
		b.End()
		return
	}
	n := b.node(ElementNode, t)
	weight := tagsWeight(n.tag)
	if text != "" {
		list := b.list(1)
		list[0] = b.leaf(TextNode, nameless, text)
		n.setList(list)
		weight += int64(list[0].weight)
	}
	n.weight, n.depth = int32(min(weight, maxWeight)), 1
	b.pending = append(b.pending, n)
}

// Attr adds an attribute to the open element.
func (b *Builder) Attr(name Name, value string) {
	if name == (Name{Local: "xmlns"}) {
		b.spoil(flawOfContent, `an attribute cannot be named "xmlns"`)
		return
	}
	t := b.known(name)
	if t == nil {
		t = b.learn(name, flawOfContent)
	}
	n, attr := b.top(), b.leaf(AttributeNode, t, value)
	end := n.start + int(n.attrs)
	for i := n.start; i < end; i++ {
		if b.pending[i].tag.is(t.Name) {
			b.spoil(flawOfContent, "attribute "+t.String()+" is given twice")
			return
		}
	}
	b.pending = append(b.pending, nil)
	copy(b.pending[end+1:], b.pending[end:])
	b.pending[end] = attr
	n.attrs++
}

// Text adds text to the open element.
func (b *Builder) Text(s string) {
	switch last := len(b.pending) - 1; {
	case s == "":
	case last >= b.top().start && b.pending[last].kind == TextNode:
		b.pending[last] = b.leaf(TextNode, nameless, b.pending[last].value()+s)
	default:
		b.pending = append(b.pending, b.leaf(TextNode, nameless, s))
	}
}

// Add adds an element that exists, without looking into it.
func (b *Builder) Add(element *Node) {
	b.pending = append(b.pending, element)
	if mark := element.flaw(); mark != nil {
		b.spoil(flawOfContent, mark.value())
	}
}

// Declare binds a prefix in the scope of the open element, and reports whether it
// could: it changes the meaning of none.
func (b *Builder) Declare(prefix, space string) bool {
	n := b.top()
	if n.scope.uri(prefix) == "" {
		n.scope = n.scope.Bind(prefix, space)
	}
	return n.scope.uri(prefix) == space
}

// QName returns how a name is written in the text or attributes of the open
// element, in whose scope it binds a prefix if need be.
func (b *Builder) QName(name Name) string {
	if b.known(name) == nil {
		name = b.learn(name, flawOfContent).Name
	}
	n := b.top()
	if name.Space == "" {
		// With no prefix of its own, the element would be written with a default namespace.
		n.tag = &tag{n.tag.Name, "e"}
		return name.Local
	}
	prefix, bound := n.scope.PrefixOf(name.Space)
	for i := 1; !bound; i++ {
		prefix = "q" + strconv.Itoa(i)
		if _, taken := n.scope.Lookup(prefix); !taken {
			n.scope, bound = n.scope.Bind(prefix, name.Space), true
		}
	}
	return prefix + ":" + name.Local
}
