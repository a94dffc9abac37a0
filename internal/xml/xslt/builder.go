package xslt

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tutti/tutti/internal/xml/tree"
)

// maxResultDepth bounds the nesting of a result, and so each recursion over it.
const maxResultDepth = 10_000

// builder makes the result tree, and any fragments on the way, from the top
// down. Since nodes are immutable, an element is made when it is closed.
type builder struct {
	open      []openNode
	nodes     []*tree.Node // the attributes, then the children, of each open node
	inherited map[[2]*tree.Scope]*tree.Scope

	unescaped unescaped
	marked    map[*tree.Node]markedTree // by the plain form of a fragment

	tally
	limit   int
	tooDeep bool
}

// tally is what the open nodes hold.
type tally struct {
	size  int // about in bytes
	marks int // of unescaped text
}

type markedTree struct {
	root  *tree.Node
	marks int
}

// openNode is an element or, if it has no name, a root.
type openNode struct {
	name   tree.Name
	prefix string
	scope  *tree.Scope
	start  int // in builder.nodes
	attrs  int
}

func (b *builder) start(limit int) {
	b.open, b.limit = append(make([]openNode, 0, 8), openNode{}), limit
}

// check reports whether a limit has been passed. The methods that add nodes
// leave that to it, so that they cannot fail.
func (b *builder) check() error {
	if b.size > b.limit || b.tooDeep {
		return b.tooLarge()
	}
	return nil
}

func (b *builder) tooLarge() error {
	if b.tooDeep {
		return fmt.Errorf("the result nests deeper than the limit of %d", maxResultDepth)
	}
	return fmt.Errorf("the result is larger than the limit of %d MB", b.limit>>20)
}

func (b *builder) top() *openNode { return &b.open[len(b.open)-1] }

// add adds a finished child, or the children of a document node.
func (b *builder) add(n *tree.Node) {
	if n.Kind() == tree.DocumentNode {
		if m, ok := b.marked[n]; ok {
			b.size += n.Weight()
			n, b.marks = m.root, b.marks+m.marks
		}
		for child := range n.Children() {
			b.add(child)
		}
		return
	}
	b.size += bytesPerNode + n.Weight()
	b.tooDeep = b.tooDeep || n.Depth() > maxResultDepth
	b.nodes = append(b.nodes, n)
}

func (b *builder) text(s string) {
	if s != "" {
		b.add(tree.NewText(s))
	}
}

// unescapedText adds text that is to be written as it is.
func (b *builder) unescapedText(s string) {
	if s != "" {
		b.add(b.unescaped.mark(s))
		b.size, b.marks = b.size+len(s), b.marks+1
	}
}

// openFragment starts a tree of its own, and returns what closeFragment needs.
func (b *builder) openFragment() tally {
	b.open = append(b.open, openNode{start: len(b.nodes)})
	return b.tally
}

// closeFragment returns the tree and its size. Its unescaped text is plain text
// to all but a copy of the whole (erratum E2).
func (b *builder) closeFragment(before tally) (root *tree.Node, size int) {
	root, size = b.close(), b.size-before.size
	if b.marks > before.marks {
		marked := root
		root = b.unescaped.asText(marked)
		if b.marked == nil {
			b.marked = map[*tree.Node]markedTree{}
		}
		b.marked[root] = markedTree{marked, b.marks - before.marks}
		before.size += size // it is kept to the end
	}
	b.tally = before
	return root, size
}

// openElement starts an element that has the namespaces of its parent, those of
// own, and that of its name.
func (b *builder) openElement(name tree.Name, prefix string, own *tree.Scope) {
	scope := b.inherit(b.top().scope, own).Bind(prefix, name.Space)
	b.open = append(b.open, openNode{name: name, prefix: prefix, scope: scope, start: len(b.nodes)})
	b.size += bytesPerNode + 2*len(name.Local)
}

func (b *builder) inherit(outer, own *tree.Scope) *tree.Scope {
	if own == nil || own == outer {
		return outer
	}
	if outer == nil {
		return own
	}
	key := [2]*tree.Scope{outer, own}
	scope, ok := b.inherited[key]
	if !ok {
		scope = outer
		for prefix, uri := range own.All() {
			scope = scope.Bind(prefix, uri)
		}
		const maxRemembered = 4096
		if b.inherited == nil || len(b.inherited) >= maxRemembered {
			b.inherited = map[[2]*tree.Scope]*tree.Scope{}
		}
		b.inherited[key] = scope
	}
	return scope
}

func (b *builder) closeElement() {
	n := b.close()
	b.tooDeep = b.tooDeep || n.Depth() > maxResultDepth
	b.nodes = append(b.nodes, n)
}

// close ends the innermost open node, and returns it.
func (b *builder) close() *tree.Node {
	o := b.top()
	nodes := b.nodes[o.start:]
	b.open, b.nodes = b.open[:len(b.open)-1], b.nodes[:o.start]
	if o.name.Local == "" {
		return tree.NewDocument(nodes...)
	}
	return tree.NewElement(o.name, o.prefix, o.scope, lastOfEachName(nodes[:o.attrs]), nodes[o.attrs:]...)
}

// endStartTag makes any further attributes come too late.
func (b *builder) endStartTag() { b.add(tree.NewText("")) }

// startTag returns the open element if it can still take attributes. Any that
// come at another time are dropped (§7.1.3).
func (b *builder) startTag() *openNode {
	if o := b.top(); o.name.Local != "" && len(b.nodes) == o.start+o.attrs {
		return o
	}
	return nil
}

func (b *builder) attribute(a *tree.Node) {
	o := b.startTag()
	if o == nil {
		return
	}
	if name := a.Name(); name.Space != "" {
		a = a.WithName(name, o.prefixFor(name.Space, a.Prefix()))
	}
	o.attrs++
	b.add(a)
}

// prefixFor returns a prefix for an attribute's namespace, having bound it.
func (o *openNode) prefixFor(space, wish string) string {
	uri, taken := o.scope.Lookup(wish)
	if wish != "" && uri == space {
		return wish
	}
	if taken || wish == "" || wish == "xmlns" || space == tree.XMLNamespace {
		if prefix, _ := o.scope.PrefixOf(space); prefix != "" {
			return prefix
		}
		for i := o.attrs + 1; ; i++ {
			wish = "ns" + strconv.Itoa(i)
			if _, taken := o.scope.Lookup(wish); !taken {
				break
			}
		}
	}
	o.scope = o.scope.Bind(wish, space)
	return wish
}

// namespace adds a namespace node, unless the element's name needs its prefix.
func (b *builder) namespace(prefix, uri string) {
	if o := b.startTag(); o != nil && prefix != o.prefix {
		o.scope = o.scope.Bind(prefix, uri)
	}
}

// lastOfEachName lets each attribute replace an earlier one of its name, in place.
func lastOfEachName(attrs []*tree.Node) []*tree.Node {
	const few = 16
	var places map[tree.Name]int
	if len(attrs) > few {
		places = make(map[tree.Name]int, len(attrs))
	}
	kept := attrs[:0]
	for _, a := range attrs {
		i, found := places[a.Name()]
		if places == nil {
			i = slices.IndexFunc(kept, func(k *tree.Node) bool { return k.Name() == a.Name() })
			found = i >= 0
		} else if !found {
			places[a.Name()] = len(kept)
		}
		if found {
			kept[i] = a
		} else {
			kept = append(kept, a)
		}
	}
	return kept
}

// copy adds a node of any kind, with all that is in it (§11.3).
func (b *builder) copy(n *tree.Node) {
	switch n.Kind() {
	case tree.AttributeNode:
		b.attribute(n)
	case tree.NamespaceNode:
		b.namespace(n.Name().Local, n.Text())
	default:
		b.add(n)
	}
}
