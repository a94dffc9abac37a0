package xsd

import (
	"cmp"
	"slices"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

// inventory is what Load leaves for Check.
type inventory struct {
	schemas     []Origin
	definitions []*definition
	types       []*Type
	elements    []*Element
	attributes  []*Attribute
	defaulted   []*AttributeUse // the uses with a default or fixed value of their own
	objections  []*tree.Error
}

// Check applies the constraints on schemas that validation does not depend on:
// the schema for schemas, rival definitions, the rules of derivation, unique
// particle attribution and the rest. The schemas are correct just when neither
// Load nor Check finds an error. After an error of Load, Check may also report
// its consequences.
func (s *Set) Check() []*tree.Error {
	inv := &s.inventory
	c := &checker{Set: s, errs: slices.Clone(inv.objections), notations: map[tree.Name]bool{}}
	for _, at := range distinct(slices.Clone(inv.schemas)) {
		c.checkMarkup(at, "schema", map[string]bool{})
	}
	for _, r := range s.Rivals {
		c.fail(r.Second, "%s %s is already defined at %s", r.Kind, r.Name, r.First.Position())
	}
	for _, d := range inv.definitions {
		c.checkDefinition(d)
	}
	for _, t := range inv.types {
		if t.simple {
			c.checkSimple(t)
		} else {
			c.checkComplex(t)
		}
	}
	for _, e := range inv.elements {
		c.checkElement(e)
	}
	for _, a := range inv.attributes {
		c.checkAttribute(a)
	}
	for _, use := range inv.defaulted {
		c.checkDefault(use.origin, use.Type, use.Default)
		if !keepsFixed(use.Type, use.Default, use.Type, use.Attribute.Default) {
			c.fail(use.origin, "attribute %s is fixed to %q", use.Name, use.Attribute.Default.Text)
		}
	}
	return sortErrors(c.errs)
}

// sortErrors orders errors by position, without repeats.
func sortErrors(errs []*tree.Error) []*tree.Error {
	slices.SortFunc(errs, func(a, b *tree.Error) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(errs, func(a, b *tree.Error) bool { return *a == *b })
}

type checker struct {
	*Set
	errs      []*tree.Error
	notations map[tree.Name]bool
}

func (c *checker) fail(at Origin, format string, args ...any) {
	c.errs = append(c.errs, at.errorf(format, args...))
}

func (c *checker) checkDefinition(d *definition) {
	if d.kind == notationKind {
		c.notations[d.name] = true
	}
	if d.attributes != nil {
		c.checkOneID(d.Origin, d.attributes.uses)
	}
	if d.redefines != nil {
		c.checkRedefinition(d, d.redefines)
	}
}

// checkRedefinition is Redefinition Constraints and Semantics (§4.2.2).
func (c *checker) checkRedefinition(d, old *definition) {
	var err error
	switch {
	case d.kind == typeKind:
		if d.typ.Base != old.typ || d.typ.simple != old.typ.simple {
			c.fail(d.Origin, "a redefinition of type %s must have that type as its base", d.name)
		}
	case d.selfRefs > 1:
		c.fail(d.Origin, "a redefinition of %s %s may refer to it only once", d.kind, d.name)
	case d.selfRefs == 1:
	case d.kind == groupKind:
		err = restrictsParticle(&Particle{Min: 1, Max: 1, Group: d.group}, &Particle{Min: 1, Max: 1, Group: old.group})
	case d.kind == attributeGroupKind:
		err = restrictsAttributes(d.attributes, old.attributes)
	}
	if err != nil {
		c.fail(d.Origin, "a redefinition of %s %s must refer to it or restrict it: %v", d.kind, d.name, err)
	}
}

// checkSimple is Derivation Valid (Restriction, Simple), §3.14.6.
func (c *checker) checkSimple(t *Type) {
	switch {
	case t.Base != c.anySimpleType():
		c.checkFinal(t, t.Base, Restriction)
		c.checkFacets(t)
	case t.Item != nil:
		c.checkFinal(t, t.Item, List)
		if t.Item.holdsList() || t.Item == t.Base {
			c.fail(t.Origin, "the items of a list must be atomic, which %s is not", t.Item)
		}
	case t.Members != nil:
		for _, m := range t.Members {
			c.checkFinal(t, m, Union)
			if m == t.Base {
				c.fail(t.Origin, "%s cannot be a member of a union", m)
			}
		}
	default:
		c.fail(t.Origin, "%s cannot be restricted", t.Base)
	}
}

func (t *Type) holdsList() bool {
	return t.Item != nil || slices.ContainsFunc(t.Members, (*Type).holdsList)
}

func (c *checker) checkFinal(t, from *Type, by Derivation) {
	if from.Final&by != 0 {
		c.fail(t.Origin, "the final attribute of %s forbids this derivation", from)
	}
}

func (c *checker) checkFacets(t *Type) {
	for _, p := range t.Datatype.Check() {
		c.fail(Origin{t.Document, p.Facet.Node}, "%v", p.Err)
	}
	if t.Datatype.Kind != datatype.KindNotation {
		return
	}
	for _, f := range t.Datatype.Facets {
		name, err := f.Node.Scope().Resolve(f.Value)
		if f.Kind == datatype.Enumeration && err == nil && !c.notations[name] {
			c.fail(Origin{t.Document, f.Node}, "notation %s is not defined", name)
		}
	}
}

func (c *checker) checkComplex(t *Type) {
	c.checkFinal(t, t.Base, t.Derivation)
	c.checkOneID(t.Origin, t.Attributes)
	if t.Particle != nil {
		c.checkConsistent(t)
		c.checkDeterministic(t)
	}
	if t.Derivation == Extension {
		// Derivation Valid (Extension), §3.4.6: the rest holds by construction.
		if t.Content != t.Base.Content && t.Base.Content != EmptyContent {
			c.fail(t.Origin, "an extension must keep the kind of content of %s: simple, mixed or element-only", t.Base)
		}
		return
	}
	if t.Content == SimpleContent {
		c.checkFacets(t.textType)
	}
	if err := restrictsType(t, t.Base); err != nil {
		c.fail(t.Origin, "this is no restriction of %s: %v", t.Base, err)
	}
}

func (c *checker) checkOneID(at Origin, uses []*AttributeUse) {
	if countIDs(uses) > 1 {
		c.fail(at, "at most one attribute may be of type xsd:ID")
	}
}

// checkElement is Element Declaration Properties Correct (§3.3.6).
func (c *checker) checkElement(e *Element) {
	c.checkDefault(e.Origin, e.Type, e.Default)
	c.checkNotationUse(e.Origin, e.Type)
	if e.Head != nil && !e.Type.derives(e.Head.Type, e.Head.Final) {
		c.fail(e.Origin, "%s cannot substitute for %s: its type is not derived from %s in a way that is allowed",
			e.Name, e.Head.Name, e.Head.Type)
	}
}

// checkAttribute applies §3.2.6.
func (c *checker) checkAttribute(a *Attribute) {
	c.checkDefault(a.Origin, a.Type, a.Default)
	c.checkNotationUse(a.Origin, a.Type)
	if a.Name.Local == "xmlns" || a.Name.Space == InstanceNamespace {
		c.fail(a.Origin, "attribute %s cannot be declared", a.Name)
	}
}

func (c *checker) checkNotationUse(at Origin, t *Type) {
	d := t.Datatype
	if d != nil && d.Kind == datatype.KindNotation && d.Effective(datatype.Enumeration) == nil {
		c.fail(at, "xsd:NOTATION can be used only through an enumeration")
	}
}

func (c *checker) checkDefault(at Origin, t *Type, d *Default) {
	switch {
	case d == nil:
	case t.isID():
		c.fail(at, "an xsd:ID cannot have a default or fixed value")
	case t.Content != SimpleContent && t.Content != MixedContent:
		c.fail(at, "a default or fixed value needs simple or mixed content")
	default:
		if err := t.ValidateText(d.Text, d.Scope); err != nil {
			c.fail(at, "the default or fixed value: %v", err)
		}
	}
}

// keepsFixed reports whether d, of type t, is fixed to the same value as base,
// if that is fixed.
func keepsFixed(t *Type, d *Default, baseType *Type, base *Default) bool {
	switch {
	case base == nil || !base.Fixed:
		return true
	case d == nil || !d.Fixed:
		return false
	case t.Datatype == nil || baseType.Datatype == nil || baseType.Name == xsdName("anySimpleType"):
		return d.Text == base.Text
	}
	a, errA := t.Datatype.Parse(d.Text, d.Scope)
	b, errB := baseType.Datatype.Parse(base.Text, base.Scope)
	return errA != nil || errB != nil || a.Key() == b.Key() // checkDefault reports an invalid one
}
