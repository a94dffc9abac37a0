package jsonmap

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// arrange puts a draft's children in the order of the content model, which the
// members of a JSON object do not have. Any that find no place go last, where
// validation will object to them. It is a guess if the rounds of a sequence came
// out unlike each other, as nothing then says which children go together.
func (s *shape) arrange(e *draft) (children []*tree.Node, guess bool) {
	a := arrangement{shape: s, draft: e}
	if s.model != nil {
		a.place(s.model)
	}
	return slices.Concat(a.placed, slices.Concat(e.children...), e.open), a.guess
}

type arrangement struct {
	*shape
	draft  *draft
	placed []*tree.Node
	// rounds has what each sequence took the first time.
	rounds map[*xsd.Group][]*tree.Node
	guess  bool
}

func (a *arrangement) noteRound(sequence *xsd.Group, took []*tree.Node) {
	switch first := a.rounds[sequence]; {
	case !a.loose, len(took) == 0, len(sequence.Particles) == 1:
	case first != nil:
		a.guess = a.guess || !sameNames(first, took)
	case a.rounds == nil:
		a.rounds = map[*xsd.Group][]*tree.Node{sequence: took}
	default:
		a.rounds[sequence] = took
	}
}

func sameNames(a, b []*tree.Node) bool {
	return slices.EqualFunc(a, b, func(x, y *tree.Node) bool { return x.Name() == y.Name() })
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
			a.noteRound(p.Group, a.placed[before:])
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
