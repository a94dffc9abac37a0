package xsd

import (
	"iter"
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Child returns the declaration of a child element that an element of type t
// may have, also through a substitution group or xsi:type, or nil. It is open
// if such a child may have another declaration, or none: a wildcard allows the
// name, or derived types declare it with another type. So a name can never
// match just when the result is nil and not open.
func (t *Type) Child(name tree.Name) (e *Element, open bool) {
	for leaf := range t.leaves() {
		if leaf.Any != nil {
			open = open || leaf.Any.Allows(name.Space)
			continue
		}
		for m := range leaf.Element.Alternatives() {
			switch {
			case m.Name != name:
			case e == nil:
				e = m
			case !m.Type.derives(e.Type, 0):
				open = true
			}
		}
	}
	return e, open
}

// ChildNames returns the names for which Child finds a declaration, in the
// order of the schema.
func (t *Type) ChildNames() []tree.Name {
	var names []tree.Name
	for leaf := range t.leaves() {
		if leaf.Element != nil {
			for m := range leaf.Element.Alternatives() {
				names = append(names, m.Name)
			}
		}
	}
	return distinct(names)
}

// Attribute is like Child, for an attribute. The xsi attributes are open.
func (t *Type) Attribute(name tree.Name) (use *AttributeUse, open bool) {
	open = name.Space == InstanceNamespace
	for _, d := range t.family() {
		open = open || d.AnyAttribute.Allows(name.Space)
		i := slices.IndexFunc(d.Attributes, func(u *AttributeUse) bool { return u.Name == name })
		switch {
		case i < 0:
		case use == nil:
			use = d.Attributes[i]
		case !d.Attributes[i].Type.derives(use.Type, 0):
			open = true
		}
	}
	return use, open
}

// AttributeNames returns the names for which Attribute finds a declaration.
func (t *Type) AttributeNames() []tree.Name {
	var names []tree.Name
	for _, d := range t.family() {
		for _, use := range d.Attributes {
			names = append(names, use.Name)
		}
	}
	return distinct(names)
}

func distinct[T comparable](list []T) []T {
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(list, func(x T) bool {
		again := seen[x]
		seen[x] = true
		return again
	})
}

// family returns t and the types that xsi:type may name instead. For anyType,
// whose wildcards already allow everything, that is left out.
func (t *Type) family() []*Type {
	family := []*Type{t}
	for i := 0; i < len(family) && t.Base != nil; i++ {
		for _, d := range family[i].Derived {
			if d.Derivation&t.Block == 0 {
				family = append(family, d)
			}
		}
	}
	return family
}

// leaves yields the element and wildcard particles of t's family.
func (t *Type) leaves() iter.Seq[*Particle] {
	return func(yield func(*Particle) bool) {
		seen := map[*Group]bool{}
		for _, d := range t.family() {
			if d.Particle != nil && !d.Particle.walk(seen, yield) {
				return
			}
		}
	}
}

// walk yields the leaves under p, entering no group twice.
func (p *Particle) walk(seen map[*Group]bool, yield func(*Particle) bool) bool {
	if p.Group == nil {
		return yield(p)
	}
	if seen[p.Group] {
		return true
	}
	seen[p.Group] = true
	for _, child := range p.Group.Particles {
		if !child.walk(seen, yield) {
			return false
		}
	}
	return true
}
