package tree

import (
	"sync"
	"sync/atomic"
)

// lazy is the content of an element, held as source text that is known to be
// well-formed in its scope. Renamed copies of the element share it.
type lazy struct {
	source string
	scope  *Scope
	offset int32  // of source in its document
	depth  uint16 // of the elements in source

	once  sync.Once
	read  atomic.Bool
	nodes []*Node
}

// setLazy gives a new element its content. Children that it has already are kept as
// the nodes of that content.
func (n *Node) setLazy(source string, scope *Scope, offset, depth int) {
	both := &struct { // in one allocation
		far     far
		content lazy
	}{content: lazy{source: source, scope: scope, offset: int32(offset), depth: uint16(depth)}}
	both.far = far{attrs: n.Attrs(), lazy: &both.content}
	both.content.nodes = n.Run(0)
	n.setFar(&both.far)
}

// lazy returns the source text that holds n's children, or nil.
func (n *Node) lazy() *lazy {
	if f := n.far(); f != nil {
		return f.lazy
	}
	return nil
}

// WasRead is false only for an element whose content is held as text (see
// [Options.LazyDepth]) and has not been looked into, even if it was prebuilt.
func (n *Node) WasRead() bool {
	l := n.lazy()
	return l == nil || l.read.Load()
}

// Packed returns an element like n whose content is held as text, which makes it
// quick to write again and again. Any other node is returned as it is.
func (n *Node) Packed() *Node {
	if n.kind != ElementNode || n.depth == 1 || n.lazy() != nil {
		return n
	}
	w := writer{namespaces: declarations{outer: n.scope}}
	w.children(n, surroundings{n.scope, n.scope.uri("")})
	packed := *n
	packed.setList(n.Attrs())
	packed.setLazy(string(w.buf), n.scope, 0, n.Depth()-1)
	return packed.measure()
}

func (l *lazy) children() []*Node {
	if !l.read.Load() {
		l.once.Do(l.build)
	}
	return l.nodes
}

func (l *lazy) build() {
	if len(l.nodes) == 0 {
		p := newParser(l.source, maxDepth)
		defer p.release()
		p.base = int(l.offset)
		if err := p.fragment(l.scope); err != nil {
			panic("tree: checked content does not parse: " + err.message)
		}
		l.nodes = p.take(0)
	}
	l.read.Store(true)
}

// checkContent checks that source is well-formed as the content of an element
// with that scope, and returns how deep elements nest in it.
func checkContent(source string, scope *Scope) (depth int, err *syntaxError) {
	if err := checkChars(source); err != nil {
		return 0, err
	}
	p := newParser(source, maxDepth)
	defer p.release()
	p.skimming = true
	err = p.fragment(scope)
	return p.deepest - 1, err
}
