package check

import (
	"slices"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// uses is what a process takes directly from its imports.
type uses struct {
	aliases    map[*wsdl.Alias]*tree.Node // each with its first use
	messages   map[*wsdl.Message]bool
	properties map[*wsdl.Property]bool
	variables  []*syntax.Variable
}

func usesOf(p *syntax.Process) *uses {
	u := &uses{aliases: map[*wsdl.Alias]*tree.Node{}, messages: map[*wsdl.Message]bool{}, properties: map[*wsdl.Property]bool{}}
	for s := range syntax.All[*syntax.Scope](p) {
		u.scope(s)
	}
	for _, x := range p.Interactions {
		u.messages[x.In.Message], u.messages[x.Out.Message] = true, true
		for _, k := range x.Correlations {
			for _, a := range slices.Concat(k.In, k.Out) {
				u.alias(a, k.Node)
			}
		}
	}
	for a := range syntax.All[*syntax.Assign](p) {
		for _, op := range a.Operations {
			if k, ok := op.(*syntax.Copy); ok {
				u.alias(k.From.Alias, k.From.Node)
				u.alias(k.To.Alias, k.To.Node)
			}
		}
	}
	for _, e := range p.Exprs {
		for _, use := range e.Properties {
			u.alias(use.Alias, e.Node)
		}
	}
	return u
}

func (u *uses) scope(s *syntax.Scope) {
	u.variables = append(u.variables, s.Variables...)
	for _, v := range s.Variables {
		if v.Init != nil {
			u.alias(v.Init.Alias, v.Init.Node)
		}
	}
	for _, h := range s.Catches {
		if h.Variable != nil {
			u.variables = append(u.variables, h.Variable)
		}
	}
	for _, set := range s.CorrelationSets {
		for _, ref := range set.Properties {
			u.properties[ref.Decl] = true
		}
	}
}

func (u *uses) alias(a *wsdl.Alias, at *tree.Node) {
	if a != nil && u.aliases[a] == nil {
		u.aliases[a], u.properties[a.Property] = at, true
	}
}

// positions returns the place of every element and attribute in the
// definitions that are used, directly or through others.
func (u *uses) positions() map[tree.Position]bool {
	w := &closure{nodes: map[*tree.Node]bool{}, places: map[tree.Position]bool{}}
	for _, v := range u.variables {
		u.messages[v.Message.Decl] = true
		w.value(v.Element.Decl, v.Type.Decl)
	}
	for m := range u.messages {
		if m != nil {
			w.mark(m.Document, m.Node)
			for _, part := range m.Parts {
				w.value(part.Element, part.Type)
			}
		}
	}
	for p := range u.properties {
		if p != nil {
			w.mark(p.Document, p.Node)
			w.value(p.Element, p.Type)
		}
	}
	for a := range u.aliases {
		w.mark(a.Document, a.Node)
	}
	w.finish()
	return w.places
}

// A closure gathers schema components without recursion, since a chain of
// types can be as long as its schema.
type closure struct {
	nodes     map[*tree.Node]bool
	places    map[tree.Position]bool
	types     []*xsd.Type
	particles []*xsd.Particle
}

func (w *closure) mark(doc *tree.Document, n *tree.Node) {
	if n == nil || w.nodes[n] {
		return
	}
	w.nodes[n], w.places[doc.Position(n)] = true, true
	for _, a := range n.Attrs() {
		w.places[doc.Position(a)] = true
	}
	for child := range n.Elements() {
		w.mark(doc, child)
	}
}

func (w *closure) value(e *xsd.Element, t *xsd.Type) {
	if e != nil {
		w.mark(e.Document, e.Node)
		t = e.Type
	}
	w.types = append(w.types, t)
}

func (w *closure) finish() {
	types, groups := map[*xsd.Type]bool{nil: true}, map[*xsd.Group]bool{nil: true}
	for len(w.types)+len(w.particles) > 0 {
		if len(w.types) > 0 {
			if t := pop(&w.types); !types[t] {
				types[t] = true
				w.typ(t)
			}
		} else if p := pop(&w.particles); p != nil {
			w.mark(p.Document, p.Node)
			w.value(p.Element, nil)
			if !groups[p.Group] {
				groups[p.Group] = true
				w.particles = append(w.particles, p.Group.Particles...)
			}
		}
	}
}

func (w *closure) typ(t *xsd.Type) {
	w.mark(t.Document, t.Node)
	w.types = append(append(w.types, t.Base, t.Item), t.Members...)
	w.particles = append(w.particles, t.Particle)
	for _, a := range t.Attributes {
		w.mark(a.Document, a.Node)
		w.types = append(w.types, a.Type)
	}
}

func pop[T any](stack *[]T) T {
	last := (*stack)[len(*stack)-1]
	*stack = (*stack)[:len(*stack)-1]
	return last
}
