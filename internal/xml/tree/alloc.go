package tree

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"
)

// parsers keeps stacks and names from one parse to the next, so that a small
// message allocates little but its nodes.
var parsers = sync.Pool{New: func() any {
	return &parser{names: &nameCache{seed: maphash.MakeSeed()}}
}}

func newParser(src string, maxDepth int) *parser {
	p := parsers.Get().(*parser)
	p.src, p.maxDepth = src, maxDepth
	return p
}

// release returns p to the pool, holding on to nothing of its document.
func (p *parser) release() {
	*p = parser{
		scanner:    scanner{buf: emptied(p.buf)},
		open:       emptied(p.open),
		namespaces: declarations{stack: emptied(p.namespaces.stack)},
		attrs:      emptied(p.attrs),
		pending:    emptied(p.pending),
		names:      p.names,
	}
	parsers.Put(p)
}

// emptied returns a stack for reuse, unless it has grown too large to clear
// after every small message.
func emptied[T any](stack []T) []T {
	if cap(stack) > 256 {
		return nil
	}
	clear(stack[:cap(stack)])
	return stack[:0]
}

// slabSize guesses how many nodes the next stretch of source holds. A slab
// lives as long as any node in it, so it is kept small.
func (p *parser) slabSize() int {
	if p.lazyDepth > 0 && !p.prebuild {
		return 4 // a document, an envelope, its body and a part
	}
	tags := strings.Count(p.src[p.pos:min(p.pos+4096, len(p.src))], "<")
	return min(tags+4, 400)
}

// A slab hands out parts of one allocation. It counts what is used, because
// storing a shorter slice would cost a write barrier each time.
type slab[T any] struct {
	items []T
	used  int
}

// newSlab returns a slab of at least n items: as many as its size class holds.
func newSlab[T any](n int) slab[T] {
	items := slices.Grow([]T(nil), n)
	return slab[T]{items: items[:cap(items)]}
}

func (s *slab[T]) left() int { return len(s.items) - s.used }

func (s *slab[T]) next(n int) []T {
	s.used += n
	return s.items[s.used-n : s.used : s.used]
}

func (p *parser) newNode(kind Kind, t *tag, start int) *Node {
	if p.nodes.left() == 0 {
		p.nodes = newSlab[Node](p.slabSize())
	}
	n := &p.nodes.next(1)[0]
	n.kind, n.tag, n.offset = kind, t, int32(p.base+start)
	return n
}

// newList returns room for n nodes.
func (p *parser) newList(n int) []*Node {
	if p.lists.left() < n {
		p.lists = newSlab[*Node](n + p.nodes.left() + min(len(p.pending), 16))
	}
	return p.lists.next(n)
}

// take moves the pending nodes from place start on into a list of their own.
func (p *parser) take(start int) []*Node {
	if start == len(p.pending) {
		return nil
	}
	list := p.newList(len(p.pending) - start)
	for i, n := range p.pending[start:] { //nolint:staticcheck // copy is slower on lists this short
		list[i] = n
	}
	p.pending = p.pending[:start]
	return list
}

// A nameCache lets documents share their names and scopes. It keeps copies,
// never parts of a source, and a new entry pushes out the one in its slot.
type nameCache struct {
	seed    maphash.Seed
	tags    [1024]cachedTag
	strings [256]string
	scopes  [64]*Scope
}

type cachedTag struct {
	written string
	tag     *tag
}

// maxCachedName is the length of the longest name that is worth keeping.
const maxCachedName = 256

// tag returns the tag for a name in a namespace, which has been interned.
func (c *nameCache) tag(space string, name qname) *tag {
	if len(name.text) > maxCachedName {
		return &tag{Name{space, name.localPart()}, name.prefix()}
	}
	// Names are short, and a collision costs only an allocation.
	hash := uint(len(space))
	for i := range len(name.text) {
		hash = hash*31 + uint(name.text[i])
	}
	slot := &c.tags[hash%uint(len(c.tags))]
	if slot.written != name.text || slot.tag.Space != space {
		name.text = strings.Clone(name.text)
		*slot = cachedTag{name.text, &tag{Name{space, name.localPart()}, name.prefix()}}
	}
	return slot.tag
}

func (c *nameCache) intern(s string) string {
	slot := &c.strings[maphash.String(c.seed, s)%uint64(len(c.strings))]
	if *slot != s {
		*slot = strings.Clone(s)
	}
	return *slot
}

// scope returns parent with an element's own declarations, which have been
// interned.
func (c *nameCache) scope(parent *Scope, own []declaration) *Scope {
	slot := &c.scopes[(maphash.String(c.seed, own[0].uri)+uint64(parent.chain()))%uint64(len(c.scopes))]
	same := func(b binding, d declaration) bool { return b == d.binding }
	if s := *slot; s != nil && s.parent == parent && slices.EqualFunc(s.bindings, own, same) {
		return s
	}
	bindings := make([]binding, 0, len(own))
	for _, d := range own {
		if d.prefix != "xml" {
			bindings = append(bindings, d.binding)
		}
	}
	*slot = parent.extend(bindings)
	return *slot
}
