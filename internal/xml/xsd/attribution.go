package xsd

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
)

// checkConsistent is Element Declarations Consistent (§3.8.6).
func (c *checker) checkConsistent(t *Type) {
	types := map[tree.Name]*Type{}
	t.Particle.walk(map[*Group]bool{}, func(p *Particle) bool {
		if p.Element == nil {
			return true
		}
		for e := range p.Element.Alternatives() {
			if first := types[e.Name]; first != nil && first != e.Type {
				c.fail(p.Origin, "element %s has two types in one content model", e.Name)
			}
			types[e.Name] = e.Type
		}
		return true
	})
}

// checkDeterministic is Unique Particle Attribution (§3.8.6, appendix H).
func (c *checker) checkDeterministic(t *Type) {
	m := t.compile().model
	contested := m.contested()
	if len(contested) == 0 {
		return
	}
	for _, from := range append([]*term{nil}, m.leaves...) {
		var next []*term
		for _, to := range contested {
			if moves(nil, from, to) == nil {
				continue
			}
			for _, other := range next {
				if overlap(other.Particle, to.Particle) && compete(from, other, to) {
					c.fail(t.Origin, "the content model is ambiguous: one element can match %s and %s",
						other.describe(), to.describe())
					return
				}
			}
			next = append(next, to)
		}
	}
}

// contested returns the leaves that match some name that another leaf matches.
func (m *model) contested() []*term {
	marked := make([]bool, len(m.leaves))
	for _, candidates := range m.byLocal {
		first := map[string]*term{}
		for _, c := range candidates {
			if other := first[c.element.Name.Space]; other != nil {
				marked[other.number], marked[c.leaf.number] = true, true
			}
			first[c.element.Name.Space] = c.leaf
		}
	}
	for _, w := range m.wildcards {
		for _, leaf := range m.leaves {
			if leaf != w.leaf && overlap(leaf.Particle, w.leaf.Particle) {
				marked[leaf.number], marked[w.leaf.number] = true, true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(m.leaves), func(t *term) bool { return !marked[t.number] })
}

func overlap(p, q *Particle) bool {
	if p.Any != nil && q.Any != nil {
		return !p.Any.intersection(q.Any).isEmpty()
	}
	if p.Any != nil {
		p, q = q, p
	}
	for e := range p.Element.Alternatives() {
		if q.Any != nil {
			if q.Any.Allows(e.Name.Space) {
				return true
			}
			continue
		}
		for f := range q.Element.Alternatives() {
			if e.Name == f.Name {
				return true
			}
		}
	}
	return false
}

// compete reports whether some counts allow a move from one leaf to both a and b.
func compete(from, a, b *term) bool {
	// A term with an exact count is either repeated or left, never both.
	excludes := func(x, y move) bool {
		return x.bump && y.keep < x.keep && from.counters[x.keep-1].least == from.counters[x.keep-1].most
	}
	for _, x := range moves(nil, from, a) {
		for _, y := range moves(nil, from, b) {
			if !excludes(x, y) && !excludes(y, x) {
				return true
			}
		}
	}
	return false
}

// describe names a particle for a message.
func (p *Particle) describe() string {
	name := "the wildcard"
	switch {
	case p.Element != nil:
		name = "element " + p.Element.Name.String()
	case p.Group != nil:
		name = [...]string{"the sequence", "the choice", "the all group"}[p.Group.Compositor]
	}
	if p.Document == nil {
		return name
	}
	return name + " at " + p.Position().String()
}
