// Package sample makes up documents from a schema, for a person to edit.
//
// A sample has every attribute and child once, optional or not, and the first
// branch of each choice. It is valid wherever a plain guess can be, and the same
// at every call. However a schema recurses or fans out, it is small.
package sample

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// Past the first of these counts of elements a sample has only what is required,
// and past the second not even that.
const (
	ample = 200
	most  = 2000
)

// maxDepth ends a type that requires itself.
const maxDepth = 32

// Element returns a sample of an element or, if that is abstract, of one that
// may stand for it.
func Element(e *xsd.Element) *tree.Node { return new(maker).element(e) }

// OfType returns an element with a sample of a type, or an empty one if t is nil.
func OfType(name tree.Name, t *xsd.Type) *tree.Node {
	if t == nil {
		return tree.NewElement(name, "", nil, nil)
	}
	return Element(&xsd.Element{Name: name, Type: t})
}

type maker struct {
	open     []*xsd.Type // the types of the elements around
	elements int
	ids      int
}

func (m *maker) element(e *xsd.Element) *tree.Node {
	for alternative := range e.Alternatives() {
		if e.Abstract {
			e = alternative
		}
	}
	m.elements++
	t, scope := concrete(e.Type), (*tree.Scope)(nil)
	var attrs, children []*tree.Node
	if t != e.Type {
		qname := t.Name.Local
		if t.Name.Space != "" {
			scope, qname = scope.Bind("t", t.Name.Space), "t:"+qname
		}
		attrs = append(attrs, tree.NewAttr(tree.Name{Space: xsd.InstanceNamespace, Local: "type"}, "xsi", qname))
	}
	for _, use := range t.Attributes {
		if use.Required || !refers(use.Type) {
			attrs = append(attrs, tree.NewAttr(use.Name, "", m.value(use.Name.Local, use.Type, use.Default)))
		}
	}
	if t.Content == xsd.SimpleContent {
		children = append(children, tree.NewText(m.value(e.Name.Local, t, e.Default)))
	} else if t.Particle != nil && len(m.open) < maxDepth {
		m.open = append(m.open, t)
		children = m.particle(nil, t.Particle)
		m.open = m.open[:len(m.open)-1]
	}
	return tree.NewElement(e.Name, "", scope, attrs, children...)
}

// concrete returns t or the first type derived from it that is not abstract.
func concrete(t *xsd.Type) *xsd.Type {
	for _, d := range t.Derived {
		if t.Abstract {
			if found := concrete(d); !found.Abstract {
				return found
			}
		}
	}
	return t
}

func (m *maker) particle(dst []*tree.Node, p *xsd.Particle) []*tree.Node {
	times := p.Min
	if times == 0 && p.Any == nil && m.elements < ample && !m.recurs(p) {
		times = 1
	}
	for i := 0; i < min(times, most) && m.elements < most; i++ {
		before := len(dst)
		switch {
		case p.Element != nil:
			dst = append(dst, m.element(p.Element))
		case p.Any != nil:
			m.elements++
			dst = append(dst, tree.NewElement(tree.Name{Space: allowedBy(p.Any), Local: "any"}, "", nil, nil))
		case p.Group.Compositor != xsd.Choice:
			for _, child := range p.Group.Particles {
				dst = m.particle(dst, child)
			}
		case len(p.Group.Particles) > 0:
			branch := slices.IndexFunc(p.Group.Particles, func(p *xsd.Particle) bool { return !m.recurs(p) })
			dst = m.particle(dst, p.Group.Particles[max(0, branch)])
		}
		if len(dst) == before {
			break // further rounds would be empty too, and nested ones multiply
		}
	}
	return dst
}

// recurs reports whether a particle holds an element of a type that is open.
func (m *maker) recurs(p *xsd.Particle) bool {
	if p.Group != nil {
		return slices.ContainsFunc(p.Group.Particles, m.recurs)
	}
	return p.Element != nil && slices.Contains(m.open, concrete(p.Element.Type))
}

func allowedBy(w *xsd.Wildcard) string {
	switch {
	case !w.Except && len(w.Namespaces) > 0:
		return w.Namespaces[0]
	case w.Allows(""):
		return ""
	}
	return "urn:example:any"
}
