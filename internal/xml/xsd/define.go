package xsd

import (
	"strings"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

// shell makes a type whose contents complete will fill in.
func (l *loading) shell(s site, n *tree.Node, name tree.Name) *Type {
	t := &Type{Origin: s.at(n), Name: name, Derivation: Restriction, simple: tag(n) == "simpleType"}
	t.unbuilt = &s
	l.queue = append(l.queue, t)
	return t
}

func (l *loading) globalType(d *definition) *Type {
	if d.typ == nil {
		d.typ = l.shell(d.site(), d.Node, d.name)
	}
	return d.typ
}

func (l *loading) localType(s site, n *tree.Node) *Type {
	return l.shell(site{schema: s.schema}, n, tree.Name{})
}

// typeOf returns the type that an attribute of n names, or else the one inside
// n, or nil.
func (l *loading) typeOf(s site, n *tree.Node, attr string) *Type {
	if text, ok := n.Attr(tree.Name{Local: attr}); ok {
		if attr != "base" {
			s.owner = nil
		}
		return l.typeRef(s, n, text)
	}
	if inner := firstOf(n, "simpleType", "complexType"); inner != nil {
		return l.localType(s, inner)
	}
	return nil
}

func (l *loading) typeRef(s site, n *tree.Node, text string) *Type {
	name, ok := l.qname(s, n, text)
	if !ok {
		return nil
	}
	if t := l.set.builtinNamed(name); t != nil {
		return t
	}
	if d := l.lookupOriginal(s, n, typeKind, name); d != nil {
		return l.globalType(d)
	}
	return nil
}

// simpleOrAny returns t if it is a simple type, and else anySimpleType.
func (l *loading) simpleOrAny(t *Type, at Origin) *Type {
	if t != nil && t.simple {
		return t
	}
	if t != nil {
		l.fail(at, "expected a simple type, but %s is complex", t)
	}
	return l.set.anySimpleType()
}

// complete fills in a shell and returns it. It returns nil if t is nil, or if
// the type at from cannot be derived from it.
func (l *loading) complete(t *Type, from Origin) *Type {
	switch {
	case t == nil:
		return nil
	case t.unbuilt == nil && t.depth >= maxNesting:
		l.fail(from, "the derivation is past the limit of %d steps", maxNesting)
		return nil
	case t.unbuilt == nil:
		return t
	case t.unbuilt.schema == nil:
		l.fail(from, "%s is derived from itself", t)
		return nil
	case !l.descend(from):
		return nil
	}
	s := *t.unbuilt
	t.unbuilt.schema = nil // marks it as under way
	if t.simple {
		l.fillSimple(s, t)
	} else {
		l.fillComplex(s, t)
	}
	t.depth = max(t.depth, t.Base.depth+1)
	t.unbuilt = nil
	l.ascend()
	return t
}

func (l *loading) completeSimple(t *Type, from Origin) *Type {
	return l.simpleOrAny(l.complete(t, from), from)
}

// fillSimple follows §3.14.2.
func (l *loading) fillSimple(s site, t *Type) {
	t.Final = derivations(t.Node, "final", s.final) &^ Substitution
	t.Content, t.textType = SimpleContent, t
	t.Base = l.set.anySimpleType()
	t.Datatype = t.Base.Datatype
	n := firstOf(t.Node, "restriction", "list", "union")
	if n == nil {
		l.fail(t.Origin, "a simpleType needs a restriction, a list or a union")
		return
	}
	switch tag(n) {
	case "restriction":
		t.restrict(l.requiredSimple(s, n, "base"), n)
	case "list":
		t.Item = l.requiredSimple(s, n, "itemType")
		t.Datatype = datatype.ListOf(t.Item.Datatype)
	default:
		t.unite(l.members(s, n))
	}
	for _, part := range append([]*Type{t.Item}, t.Members...) {
		if part != nil {
			t.size, t.depth = plus(t.size, part.size+1), max(t.depth, part.depth+1)
		}
	}
	if t.size > maxParticles {
		l.fail(t.Origin, "the type is past the limit of %d member types", maxParticles)
		t.Item, t.Members, t.size, t.Datatype = nil, nil, 0, l.set.anySimpleType().Datatype
	}
}

func (l *loading) requiredSimple(s site, n *tree.Node, attr string) *Type {
	if !has(n, attr) && firstOf(n, "simpleType") == nil {
		l.fail(s.at(n), "a %s needs the attribute %s or a simpleType", tag(n), attr)
	}
	return l.completeSimple(l.typeOf(s, n, attr), s.at(n))
}

func (l *loading) members(s site, n *tree.Node) []*Type {
	var members []*Type
	for text := range strings.FieldsSeq(n.Get("memberTypes")) {
		members = append(members, l.completeSimple(l.typeRef(site{schema: s.schema}, n, text), s.at(n)))
	}
	for child := range n.Elements() {
		if tag(child) == "simpleType" {
			members = append(members, l.completeSimple(l.localType(s, child), s.at(child)))
		}
	}
	if members == nil {
		l.fail(s.at(n), "a union needs a member type")
		return []*Type{l.set.anySimpleType()}
	}
	return members
}

func (t *Type) unite(members []*Type) {
	datatypes := make([]*datatype.Type, len(members))
	for i, m := range members {
		datatypes[i] = m.Datatype
	}
	t.Members, t.Datatype = members, datatype.UnionOf(datatypes...)
}

// restrict derives the simple type t from base by the facets under n.
func (t *Type) restrict(base *Type, n *tree.Node) {
	var facets []datatype.Facet
	for child := range n.Elements() {
		if k, ok := datatype.FacetNamed(tag(child)); ok {
			f := datatype.Facet{Kind: k, Value: child.Get("value"), Fixed: isTrue(child.Get("fixed")), Node: child}
			facets = append(facets, f)
		}
	}
	t.Base, t.Item, t.Members = base, base.Item, base.Members
	t.Datatype = datatype.Restrict(base.Datatype, facets...)
}

// fillComplex follows §3.4.2.
func (l *loading) fillComplex(s site, t *Type) {
	t.Abstract = isTrue(t.Node.Get("abstract"))
	t.Block = derivations(t.Node, "block", s.block) & (Extension | Restriction)
	t.Final = derivations(t.Node, "final", s.final) & (Extension | Restriction)
	t.Base = l.set.anyType
	body, mixed := t.Node, isTrue(t.Node.Get("mixed"))
	content := firstOf(t.Node, "simpleContent", "complexContent")
	if content != nil {
		if body = l.derive(s, t, content); body == nil {
			t.Content, t.Particle, t.AnyAttribute = t.Base.Content, t.Base.Particle, t.Base.AnyAttribute
			return
		}
		if has(content, "mixed") {
			mixed = isTrue(content.Get("mixed"))
		}
	}
	if content != nil && tag(content) == "simpleContent" {
		l.fillSimpleContent(s, t, body)
	} else {
		l.fillComplexContent(s, t, body, mixed)
	}
	l.inheritAttributes(t, l.attributeSet(s, body))
}

// derive sets t's base and returns the extension or restriction under content,
// or nil if the base cannot be known.
func (l *loading) derive(s site, t *Type, content *tree.Node) *tree.Node {
	n := firstOf(content, "extension", "restriction")
	if n == nil || !has(n, "base") {
		l.fail(s.at(content), "a %s needs an extension or a restriction with a base", tag(content))
		return nil
	}
	base := l.complete(l.typeOf(s, n, "base"), s.at(n))
	if base == nil {
		return nil
	}
	t.Base = base
	if tag(n) == "extension" {
		t.Derivation = Extension
	}
	return n
}

func (l *loading) fillSimpleContent(s site, t *Type, n *tree.Node) {
	base, text := t.Base, t.Base.textType
	inner := firstOf(n, "simpleType")
	if t.Derivation == Restriction && inner != nil {
		text = l.completeSimple(l.localType(s, inner), s.at(inner))
	}
	if text == nil {
		l.fail(s.at(n), "simpleContent needs a base with simple content, which %s lacks", base)
		text = l.set.anySimpleType()
	}
	if t.Derivation == Restriction {
		restricted := simpleType(nil, nil)
		restricted.Origin = s.at(n)
		restricted.restrict(text, n)
		text = restricted
	}
	t.Content, t.textType, t.Datatype = SimpleContent, text, text.Datatype
}

func (l *loading) fillComplexContent(s site, t *Type, n *tree.Node, mixed bool) {
	base, own := t.Base, l.explicitContent(s, n)
	if base.simple {
		l.object(s.at(n), "complexContent needs a complex base type, which %s is not", base)
	}
	switch {
	case mixed:
		t.Content = MixedContent
	case own != nil:
		t.Content = ElementContent
	}
	t.Particle = own
	switch {
	case t.Derivation == Restriction:
	case t.Content == EmptyContent:
		t.Content, t.Particle, t.textType, t.Datatype = base.Content, base.Particle, base.textType, base.Datatype
	case own == nil:
		t.Particle = base.Particle
	case base.Particle != nil:
		if base.Particle.isAll() || own.isAll() {
			l.object(s.at(n), "an all group must be the whole content of a type, so it cannot extend or be extended")
		}
		t.Particle = groupParticle(s.at(n), Sequence, base.Particle, own)
		t.Particle.Group = l.bounded(s.at(n), t.Particle.Group)
	}
}

// explicitContent returns the particle under n, or nil if it is written as empty.
func (l *loading) explicitContent(s site, n *tree.Node) *Particle {
	model := firstOf(n, "sequence", "choice", "all", "group")
	if model == nil {
		return nil
	}
	p := l.particle(s, model)
	if p == nil {
		return nil
	}
	if p.isAll() && p.Max > 1 {
		l.object(p.Origin, "an all group cannot be repeated")
	}
	bare := tag(model) != "group" && firstOf(model, "element", "any", "group", "sequence", "choice", "all") == nil
	if bare && (p.Group.Compositor != Choice || p.Min == 0) {
		return nil
	}
	return p
}
