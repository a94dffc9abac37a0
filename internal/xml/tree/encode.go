package tree

import (
	"slices"

	"github.com/tutti/tutti/internal/pack"
)

// The stored format, in the values of package pack:
//
//	piece = formDetached id
//	      | formLeaf list | formInner list            pieces of a rope
//	      | TextNode value | CommentNode value
//	      | AttributeNode tag value                   also instructions and namespaces
//	      | ElementNode tag scope list children       the list is of attributes
//	      | DocumentNode children
//	children = heldFlat list | heldRope piece | heldLazy scope source
//	list  = count piece...
//	tag   = 0 uri local prefix | number
//	uri   = 0 string | number
//	scope = count number (count (prefix uri)...)...   new scopes, outermost first, inside a known one
//
// Tags, URIs and scopes are each numbered from 1 as they first appear.
const (
	formDetached = 16 + iota
	formLeaf
	formInner
)

const (
	heldFlat = iota
	heldRope
	heldLazy
)

// The weights from which a piece is worth storing on its own. That for the
// parts of a rope is lower, because an edit to one of them writes all of its
// attached siblings again.
const (
	detachWeight     = 2048
	detachPartWeight = 256
)

// Piece is a part of a tree that can be stored on its own: a *Node, or a
// stretch of a long list of children. Pieces compare by identity, and an edit
// keeps the identity of every piece that it does not touch.
type Piece interface {
	// Weight returns about the size of the piece in bytes.
	Weight() int
	encode(e *Encoder)
}

// Encoder writes trees and names, among any other values. Each name, namespace
// and scope is written once and referred to after that. The zero Encoder is
// ready to use.
type Encoder struct {
	pack.Writer
	// Detach, if set, is given each piece that weighs 2 KB or more, and some
	// lighter stretches of long lists. It returns an id that is written in the
	// piece's place. It must not use this Encoder.
	Detach func(Piece) uint64

	known *numberings // nil until a name is written
}

type numberings struct {
	uris   numbering[string]
	tags   numbering[tag]
	scopes numbering[*Scope]
}

// Reset empties e for a new encoding, which reuses Buf. Detach stays.
func (e *Encoder) Reset() {
	e.Buf = e.Buf[:0]
	if e.known != nil {
		*e.known = numberings{}
	}
}

func (e *Encoder) numbers() *numberings {
	if e.known == nil {
		e.known = new(numberings)
	}
	return e.known
}

// Name writes a name.
func (e *Encoder) Name(name Name) { e.tag(tag{Name: name}) }

// Node writes a tree, or only its id if it is detached.
func (e *Encoder) Node(n *Node) { e.part(n, detachWeight) }

// Piece writes p itself, whatever it weighs. Pieces in it may be detached.
func (e *Encoder) Piece(p Piece) { p.encode(e) }

func (e *Encoder) part(p Piece, detachFrom int) {
	if e.Detach == nil || p.Weight() < detachFrom {
		p.encode(e)
		return
	}
	id := e.Detach(p)
	e.Uint(formDetached)
	e.Uint(id)
}

func (e *Encoder) nodes(list []*Node) {
	e.Uint(uint64(len(list)))
	for _, n := range list {
		e.part(n, detachWeight)
	}
}

func (r *rope) encode(e *Encoder) {
	if r.parts == nil {
		e.Uint(formLeaf)
		e.nodes(r.nodes)
		return
	}
	e.Uint(formInner)
	e.Uint(uint64(len(r.parts)))
	for _, part := range r.parts {
		e.part(part, detachPartWeight)
	}
}

func (n *Node) encode(e *Encoder) {
	e.Uint(uint64(n.kind))
	switch n.kind {
	case DocumentNode:
		e.children(n)
	case ElementNode:
		e.tag(*n.tag)
		e.scope(n.scope)
		e.nodes(n.Attrs())
		e.children(n)
	case TextNode, CommentNode:
		e.String(n.value())
	default:
		e.tag(*n.tag)
		e.String(n.value())
	}
}

func (e *Encoder) children(n *Node) {
	if r := n.rope(); r != nil {
		e.Uint(heldRope)
		e.part(r, detachWeight)
	} else if l := n.lazy(); l != nil {
		e.Uint(heldLazy)
		e.scope(l.scope)
		e.String(l.source)
	} else {
		e.Uint(heldFlat)
		e.nodes(n.Run(0))
	}
}

// A numbering counts keys from 1. Most encodings have too few to be worth a map.
type numbering[K comparable] struct {
	first [8]K
	count int
	later map[K]uint64
}

// of returns the number of a key, or 0.
func (n *numbering[K]) of(key K) uint64 {
	if i := slices.Index(n.first[:min(n.count, len(n.first))], key); i >= 0 || n.later == nil {
		return uint64(i + 1)
	}
	return n.later[key]
}

func (n *numbering[K]) add(key K) {
	switch n.count++; {
	case n.count <= len(n.first):
		n.first[n.count-1] = key
	case n.later == nil:
		n.later = map[K]uint64{key: uint64(n.count)}
	default:
		n.later[key] = uint64(n.count)
	}
}

func (e *Encoder) uri(uri string) {
	known := e.numbers().uris.of(uri)
	e.Uint(known)
	if known == 0 {
		e.known.uris.add(uri)
		e.String(uri)
	}
}

func (e *Encoder) tag(t tag) {
	known := e.numbers().tags.of(t)
	e.Uint(known)
	if known == 0 {
		e.known.tags.add(t)
		e.uri(t.Space)
		e.String(t.Local)
		e.String(t.prefix)
	}
}

func (e *Encoder) scope(s *Scope) {
	fresh, scopes := make([]*Scope, 0, 8), &e.numbers().scopes
	for ; s != nil && scopes.of(s) == 0; s = s.parent {
		fresh = append(fresh, s)
	}
	e.Uint(uint64(len(fresh)))
	e.Uint(scopes.of(s))
	for _, s := range slices.Backward(fresh) {
		scopes.add(s)
		e.Uint(uint64(len(s.bindings)))
		for _, b := range s.bindings {
			e.String(b.prefix)
			e.uri(b.uri)
		}
	}
}
