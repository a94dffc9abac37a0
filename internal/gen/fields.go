package gen

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// fields are those of a struct.
type fields struct {
	attributes []*field
	text       *field // of simple content
	elements   []*field
	// item, unless empty, is a struct of the elements, of which the type holds a list
	// named content. That keeps an order which fields of their own would lose.
	item, content string
	// These are the names of fields, or "": for the attributes that the type does
	// not declare, and for xsi:type.
	otherAttributes, xsiType string
}

// A field stands for an attribute, an element, or a wildcard, which has no XML name.
type field struct {
	name string
	xml  tree.Name
	*goType
	optional, many, nillable bool
	// nilFlag names the field that tells xsi:nil from absence, where both can be.
	nilFlag string
	// preset is the value of an empty element or an absent attribute, or nil.
	preset *xsd.Default
	// term is the particle of a wildcard, or nil for that of what derived types add.
	term *xsd.Particle
}

func (f *field) isWildcard() bool { return f.xml == tree.Name{} }

// isPointer reports whether the field, or each of its items, points at its type.
func (f *field) isPointer() bool { return !f.hasNil() && (f.nillable || f.optional && !f.many) }

func (f *field) typeName() string {
	name := f.goType.name
	if f.isPointer() {
		name = "*" + name
	}
	if f.many {
		name = "[]" + name
	}
	return name
}

// A leaf is an element of a content model or, with none, a wildcard.
type leaf struct {
	element        *xsd.Element
	optional, many bool
	term           *xsd.Particle // of a wildcard
}

// leaves flattens a particle. It reports whether a field for each leaf keeps the
// order of any valid content.
func leaves(p *xsd.Particle, optional, many bool) (all []leaf, ordered bool) {
	optional, many, ordered = optional || p.Min == 0, many || p.Max > 1, true
	switch {
	case p.Element != nil:
		for e := range p.Element.Alternatives() {
			if !e.Abstract {
				all = append(all, leaf{e, optional || len(p.Element.Members) > 0, many, nil})
			}
		}
	case p.Group != nil:
		choice := p.Group.Compositor == xsd.Choice && len(p.Group.Particles) > 1
		for _, inner := range p.Group.Particles {
			more, innerOrdered := leaves(inner, optional || choice, many)
			all, ordered = append(all, more...), ordered && innerOrdered
		}
	default:
		all = []leaf{{nil, optional, many, p}}
	}
	return all, ordered && (p.Max == 1 || len(all) <= 1)
}

func (l leaf) name() tree.Name {
	if l.element == nil {
		return tree.Name{}
	}
	return l.element.Name
}

// distinct returns the first leaf of each name.
func distinct(all []leaf) []leaf {
	seen := map[tree.Name]bool{}
	return slices.DeleteFunc(slices.Clone(all), func(l leaf) bool {
		repeats := seen[l.name()]
		seen[l.name()] = true
		return repeats
	})
}

func (g *generator) fieldsOf(t *goType) {
	if t.kind != structure || t.fields != nil {
		return
	}
	source, fs := t.source, &fields{}
	t.fields, t.building = fs, true
	defer func() { t.building = false }()

	taken := names{"Encode": true, "Decode": true}
	// What a derived type adds is kept, though not in fields of its own.
	open := source.Abstract || len(source.Derived) > 0
	if source.Content == xsd.SimpleContent {
		fs.text = &field{name: taken.claim("Value"), goType: g.textType(source), preset: t.textPreset}
	} else {
		g.elementFields(t, taken, open)
	}
	for _, use := range source.Attributes {
		name := exported(use.Name.Local)
		fs.attributes = append(fs.attributes, &field{
			name: taken.claim(name, name+"Attr"), xml: use.Name, goType: g.typeOf(use.Type, "", ""), optional: !use.Required,
			preset: use.Default,
		})
	}
	if open || source.AnyAttribute != nil {
		fs.otherAttributes = taken.claim("AnyAttr")
	}
	if open {
		fs.xsiType = taken.claim("XSIType")
	}
	for _, f := range fs.elements {
		if f.nillable && f.optional && !f.many {
			f.nilFlag = taken.claim(f.name + "Nil")
		}
	}
}

func (g *generator) elementFields(t *goType, taken names, open bool) {
	var all []leaf
	ordered := true
	if p := t.source.Particle; p != nil {
		all, ordered = leaves(p, false, false)
	}
	if open && (len(all) == 0 || all[len(all)-1].element != nil) {
		all = append(all, leaf{})
	}
	fs, unique := t.fields, distinct(all)
	if !ordered || len(unique) < len(all) {
		fs.item, fs.content, taken = g.names.claim(t.name+"Content"), taken.claim("Content"), names{}
	}
	for _, l := range unique {
		f := &field{xml: l.name(), goType: opaqueType(), optional: l.optional, many: l.many, term: l.term}
		switch {
		case l.element == nil:
			f.name, f.many = taken.claim("Any"), true
		case l.element.Nillable && fs.item != "": // nil would mean that the item is another element
			f.name = taken.claim(exported(f.xml.Local))
		default:
			f.name, f.goType = taken.claim(exported(f.xml.Local)), g.typeOfElement(l.element, t.name)
			f.nillable, f.preset = l.element.Nillable && f.kind != opaque, l.element.Default
		}
		if fs.item != "" {
			f.optional, f.many = true, false
		}
		if !f.many && !f.isPointer() {
			g.fieldsOf(f.goType)
			f.optional = f.optional || f.building // no struct can hold itself
		}
		fs.elements = append(fs.elements, f)
	}
}
