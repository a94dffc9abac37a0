package jsonmap

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// arrange puts a draft's children in the order of the content model, which the
// members of a JSON object do not have. Any that find no place go last, where
// validation will object to them.
func (s *shape) arrange(e *draft, p *xsd.Particle) []*tree.Node {
	a := arrangement{shape: s, draft: e}
	if p != nil {
		a.place(p)
	}
	return slices.Concat(a.placed, slices.Concat(e.children...), e.open)
}

type arrangement struct {
	*shape
	draft  *draft
	placed []*tree.Node
}

// place repeats a particle for as long as it may, and has children to take.
func (a *arrangement) place(p *xsd.Particle) {
	for range p.Max {
		before := len(a.placed)
		switch {
		case p.Group == nil:
			if queue := a.queue(p); queue != nil {
				a.placed, *queue = append(a.placed, (*queue)[0]), (*queue)[1:]
			}
		case p.Group.Compositor != xsd.Choice:
			for _, child := range p.Group.Particles {
				a.place(child)
			}
		case len(p.Group.Particles) > 0:
			a.place(slices.MaxFunc(p.Group.Particles, func(x, y *xsd.Particle) int { return a.wanted(x) - a.wanted(y) }))
		}
		if len(a.placed) == before {
			return
		}
	}
}

// queue returns the children that wait for an element or wildcard, or nil.
func (a *arrangement) queue(p *xsd.Particle) *[]*tree.Node {
	if p.Any != nil {
		if len(a.draft.open) == 0 {
			return nil
		}
		return &a.draft.open
	}
	for e := range p.Element.Alternatives() {
		if f := a.children[e.Name]; f != nil && len(a.draft.children[f.index]) > 0 {
			return &a.draft.children[f.index]
		}
	}
	return nil
}

// wanted counts the leaves under a particle for which children wait.
func (a *arrangement) wanted(p *xsd.Particle) (n int) {
	if p.Group == nil {
		if a.queue(p) != nil {
			return 1
		}
		return 0
	}
	for _, child := range p.Group.Particles {
		n += a.wanted(child)
	}
	return n
}
