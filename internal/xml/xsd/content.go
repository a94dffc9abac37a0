package xsd

import (
	"math"
	"slices"
)

// model is a compiled content model. Its states are its leaves, the element
// and wildcard particles, together with a count for each enclosing particle
// with bounds such as 2..5000. A move between two leaves is worked out from
// the tree, so a model takes no more room than its particles, whatever their
// bounds.
type model struct {
	root      *term
	leaves    []*term
	byLocal   map[string][]candidate
	wildcards []candidate
	width     int // of a state: a leaf's number, then its counts
}

// candidate is a leaf that can match some name.
type candidate struct {
	leaf    *term
	element *Element // nil for a wildcard
}

// term is a particle at one place in a model.
type term struct {
	*Particle
	parent   *term
	depth    int
	number   int32 // of a leaf
	nullable bool

	// index is the term's place among its siblings, and required how many of
	// the earlier ones are not nullable.
	index, required int
	// The term can begin each ancestor down from depth first, and can end each
	// down from depth last.
	first, last int

	repeats  bool
	counted  bool
	counters []bounds // of the counted terms from the root down to this one
}

type bounds struct{ least, most int32 }

const noMost = math.MaxInt32

func compileModel(p *Particle) *model {
	m := &model{byLocal: map[string][]candidate{}, width: 1}
	children := map[*term][]*term{}
	m.root = m.expand(p, nil, children)
	m.place(m.root, children)
	return m
}

// ordered reports whether t is a sequence. An all group that the standard
// forbids at this place is taken for a repeated choice.
func (t *term) ordered() bool { return t.Group != nil && t.Group.Compositor == Sequence }

// expand builds the tree, and finds from the bottom up what is nullable.
func (m *model) expand(p *Particle, parent *term, children map[*term][]*term) *term {
	t := &term{Particle: p, parent: parent}
	if p.Group == nil {
		m.addLeaf(t)
		t.nullable = p.Min == 0
		return t
	}
	required := 0
	for i, child := range p.Group.Particles {
		c := m.expand(child, t, children)
		c.index, c.required = i, required
		if !c.nullable {
			required++
		}
		children[t] = append(children[t], c)
	}
	t.nullable = p.Min == 0 || required == 0
	if p.Group.Compositor == Choice {
		t.nullable = p.Min == 0 || required < len(p.Group.Particles)
	}
	return t
}

func (m *model) addLeaf(t *term) {
	t.number = int32(len(m.leaves))
	m.leaves = append(m.leaves, t)
	if t.Any != nil {
		m.wildcards = append(m.wildcards, candidate{leaf: t})
		return
	}
	for e := range t.Element.Alternatives() {
		m.byLocal[e.Name.Local] = append(m.byLocal[e.Name.Local], candidate{t, e})
	}
}

// place works out from the top down what a term owes to its ancestors.
func (m *model) place(t *term, children map[*term][]*term) {
	b := bounds{int32(t.Min), int32(min(t.Max, noMost))}
	if t.nullable { // empty rounds make up any minimum
		b.least = 0
	}
	if t.isAll() {
		b = bounds{0, noMost}
	}
	t.repeats = b.most > 1
	if t.counted = t.repeats && (b.least > 1 || b.most != noMost); t.counted {
		t.counters = append(slices.Clip(t.counters), b)
		m.width = max(m.width, 1+len(t.counters))
	}
	requiredLater := false
	for _, c := range slices.Backward(children[t]) {
		c.depth, c.first, c.last, c.counters = t.depth+1, t.first, t.last, t.counters
		if t.ordered() && c.required > 0 {
			c.first = c.depth
		}
		if t.ordered() && requiredLater {
			c.last = c.depth
		}
		requiredLater = requiredLater || !c.nullable
		m.place(c, children)
	}
}

// move is a way from one leaf to another. The first keep counts stay, and if
// it repeats a counted term, the last of them goes up.
type move struct {
	keep int
	bump bool
}

// moves appends the ways from one leaf to another; from is nil at the start.
func moves(dst []move, from, to *term) []move {
	if from == nil {
		if to.first == 0 {
			dst = append(dst, move{})
		}
		return dst
	}
	top := max(from.last, to.first)
	a, b := from, to
	for a.depth > b.depth {
		a = a.parent
	}
	for b.depth > a.depth {
		b = b.parent
	}
	if a != b {
		for a.parent != b.parent {
			a, b = a.parent, b.parent
		}
		if a.parent.ordered() && top <= a.depth && a.precedes(b) {
			dst = append(dst, move{keep: len(a.parent.counters)})
		}
		a = a.parent
	}
	for ; a != nil && a.depth >= top; a = a.parent {
		if mv := (move{len(a.counters), a.counted}); a.repeats && !slices.Contains(dst, mv) {
			dst = append(dst, mv)
		}
	}
	return dst
}

// precedes reports whether only nullable siblings lie between t and a later u.
func (t *term) precedes(u *term) bool {
	between := u.required - t.required
	return t.index < u.index && (between == 0 || between == 1 && !t.nullable)
}
