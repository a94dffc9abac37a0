package xsd

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
)

// attributeSet is the attributes that an attribute group or a type declares.
type attributeSet struct {
	uses       []*AttributeUse
	prohibited []tree.Name
	wildcard   *Wildcard
	depth      int // of nested attribute groups
}

func (l *loading) globalAttribute(d *definition) *Attribute {
	if d.attribute == nil {
		d.attribute = l.attribute(d.site(), d.Node, d.name)
		d.attribute.Default = defaultOf(d.Node)
	}
	return d.attribute
}

func (l *loading) attribute(s site, n *tree.Node, name tree.Name) *Attribute {
	a := &Attribute{Origin: s.at(n), Name: name, Type: l.simpleOrAny(l.typeOf(s, n, "type"), s.at(n))}
	l.set.inventory.attributes = append(l.set.inventory.attributes, a)
	return a
}

func (l *loading) attributeUse(s site, n *tree.Node) *AttributeUse {
	use := &AttributeUse{origin: s.at(n), Required: token(n, "use") == "required", Default: defaultOf(n)}
	if has(n, "ref") {
		use.Attribute = l.attributeRef(s, n)
	} else {
		use.Attribute = l.attribute(s, n, l.localName(s, n, s.qualifiedAttributes))
	}
	if use.Default == nil {
		use.Default = use.Attribute.Default
	} else {
		l.set.inventory.defaulted = append(l.set.inventory.defaulted, use)
	}
	return use
}

func (l *loading) attributeRef(s site, n *tree.Node) *Attribute {
	name, ok := l.qname(s, n, n.Get("ref"))
	if a := l.set.attributes[name]; ok && a != nil {
		return a
	}
	if ok {
		if d := l.lookup(s, n, attributeKind, name); d != nil {
			return l.globalAttribute(d)
		}
	}
	return &Attribute{Origin: s.at(n), Name: name, Type: l.set.anySimpleType()}
}

// anyAttributes stands in for attributes that cannot be known.
func anyAttributes() *attributeSet {
	return &attributeSet{wildcard: &Wildcard{Except: true, Process: Lax}}
}

func (l *loading) globalAttributeGroup(d *definition, from Origin) *attributeSet {
	if d.attributes == nil {
		if !l.enter(d, from) {
			return anyAttributes()
		}
		d.attributes = l.attributeSet(d.site(), d.Node)
		l.leave(d)
		if d.attributes.depth > maxNesting {
			l.fail(d.Origin, "attribute groups are nested past the limit of %d levels", maxNesting)
			d.attributes = anyAttributes()
		}
	}
	return d.attributes
}

func (l *loading) attributeGroupRef(s site, n *tree.Node) *attributeSet {
	name, ok := l.qname(s, n, n.Get("ref"))
	if !ok {
		return anyAttributes()
	}
	special := symbol{attributeGroupKind, tree.Name{Space: tree.XMLNamespace, Local: "specialAttrs"}}
	if name == special.name && l.definitions[special] == nil {
		return l.specialAttrs
	}
	if d := l.lookupOriginal(s, n, attributeGroupKind, name); d != nil {
		return l.globalAttributeGroup(d, s.at(n))
	}
	return anyAttributes()
}

// attributeSet reads the attributes, attribute groups and wildcard under n.
func (l *loading) attributeSet(s site, n *tree.Node) *attributeSet {
	set := &attributeSet{}
	var wildcards []*Wildcard // the first gives the result its Process
	for child := range n.Elements() {
		switch tag(child) {
		case "attribute":
			if use := l.attributeUse(s, child); token(child, "use") == "prohibited" {
				set.prohibited = append(set.prohibited, use.Name)
			} else {
				set.uses = append(set.uses, use)
			}
		case "attributeGroup":
			group := l.attributeGroupRef(s, child)
			set.uses, set.depth = append(set.uses, group.uses...), max(set.depth, group.depth+1)
			if group.wildcard != nil {
				wildcards = append(wildcards, group.wildcard)
			}
		case "anyAttribute":
			wildcards = slices.Insert(wildcards, 0, wildcardOf(s, child))
		}
	}
	for _, w := range slices.Backward(wildcards) {
		if set.wildcard != nil {
			w = w.intersection(set.wildcard)
		}
		set.wildcard = w
	}
	if !set.wildcard.expressible() {
		l.object(s.at(n), "the intersection of the attribute wildcards cannot be expressed")
	}
	set.uses = l.distinctUses(s.at(n), set.uses)
	return set
}

// distinctUses keeps the first use of each name.
func (l *loading) distinctUses(at Origin, uses []*AttributeUse) []*AttributeUse {
	seen := map[tree.Name]*AttributeUse{}
	return slices.DeleteFunc(uses, func(use *AttributeUse) bool {
		first := seen[use.Name]
		if first == nil {
			seen[use.Name] = use
		} else if first != use {
			l.object(at, "attribute %s is declared twice", use.Name)
		}
		return first != nil
	})
}

// inheritAttributes gives t its own attributes and those of its base (§3.4.2).
func (l *loading) inheritAttributes(t *Type, own *attributeSet) {
	base := t.Base
	t.Attributes, t.AnyAttribute = own.uses, own.wildcard
	if t.Derivation == Restriction {
		t.Attributes = restrictUses(base.Attributes, own)
		return
	}
	t.Attributes = l.distinctUses(t.Origin, slices.Concat(base.Attributes, own.uses))
	if own.wildcard == nil {
		t.AnyAttribute = base.AnyAttribute
	} else if base.AnyAttribute != nil {
		t.AnyAttribute = own.wildcard.union(base.AnyAttribute)
		if !t.AnyAttribute.expressible() {
			l.object(t.Origin, "the union of the attribute wildcards cannot be expressed")
		}
	}
}

func restrictUses(inherited []*AttributeUse, own *attributeSet) []*AttributeUse {
	if len(inherited) == 0 {
		return own.uses
	}
	replaced := usesByName(own.uses)
	for _, name := range own.prohibited {
		replaced[name] = nil
	}
	kept := slices.DeleteFunc(slices.Clone(inherited), func(use *AttributeUse) bool {
		_, ok := replaced[use.Name]
		return ok
	})
	return append(kept, own.uses...)
}

func usesByName(uses []*AttributeUse) map[tree.Name]*AttributeUse {
	byName := make(map[tree.Name]*AttributeUse, len(uses))
	for _, use := range uses {
		byName[use.Name] = use
	}
	return byName
}
