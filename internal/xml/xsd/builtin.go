package xsd

import (
	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

func xsdName(local string) tree.Name { return tree.Name{Space: Namespace, Local: local} }
func xsiName(local string) tree.Name { return tree.Name{Space: InstanceNamespace, Local: local} }

// newSet returns a set of the built-in types. Each set has its own, because a
// type lists those derived from it.
func newSet() *Set {
	anyType := &Type{
		Name: xsdName("anyType"), Derivation: Restriction, Content: MixedContent,
		Particle:     groupParticle(Origin{}, Sequence, anyElements()),
		AnyAttribute: &Wildcard{Except: true, Process: Lax},
	}
	s := &Set{
		elements:   map[tree.Name]*Element{},
		types:      map[tree.Name]*Type{anyType.Name: anyType},
		attributes: map[tree.Name]*Attribute{},
		anyType:    anyType,
	}
	for d := range datatype.Builtins() {
		base := anyType
		if d.Base != nil {
			base = s.builtin(d.Base.Builtin)
		}
		t := simpleType(base, d)
		t.Name = xsdName(d.Builtin)
		if d.Item != nil {
			t.Item = s.builtin(d.Item.Builtin)
		}
		base.Derived = append(base.Derived, t)
		s.types[t.Name] = t
	}
	return s
}

func (s *Set) builtin(local string) *Type { return s.types[xsdName(local)] }
func (s *Set) anySimpleType() *Type       { return s.builtin("anySimpleType") }

// builtinNamed returns the built-in type of a name, or nil.
func (s *Set) builtinNamed(name tree.Name) *Type {
	if name.Space != Namespace {
		return nil
	}
	if t := s.types[name]; t != nil && t.Node == nil {
		return t
	}
	return nil
}

func simpleType(base *Type, d *datatype.Type) *Type {
	t := &Type{Base: base, Derivation: Restriction, Content: SimpleContent, Datatype: d, simple: true}
	t.textType = t
	return t
}

// anyElements returns a particle that accepts any children.
func anyElements() *Particle {
	return &Particle{Max: Unbounded, Any: &Wildcard{Except: true, Process: Lax}}
}

// declareBuiltinAttributes adds the xsi attributes, and those of the xml
// namespace that no schema defines. It returns the group xml:specialAttrs.
func (l *loading) declareBuiltinAttributes() *attributeSet {
	s := l.set
	declare := func(name tree.Name, t *Type) *Attribute {
		a := &Attribute{Name: name, Type: t}
		if l.definitions[symbol{attributeKind, name}] == nil {
			s.attributes[name] = a
		}
		return a
	}
	oneOf := func(base string, values ...string) *Type {
		var facets []datatype.Facet
		for _, v := range values {
			facets = append(facets, datatype.Facet{Kind: datatype.Enumeration, Value: v})
		}
		return simpleType(s.builtin(base), datatype.Restrict(datatype.Builtin(base), facets...))
	}
	declare(xsiName("type"), s.builtin("QName"))
	declare(xsiName("nil"), s.builtin("boolean"))
	declare(xsiName("noNamespaceSchemaLocation"), s.builtin("anyURI"))
	locations := simpleType(s.anySimpleType(), datatype.ListOf(datatype.Builtin("anyURI")))
	locations.Item = s.builtin("anyURI")
	declare(xsiName("schemaLocation"), locations)

	lang := simpleType(s.anySimpleType(), nil)
	lang.unite([]*Type{s.builtin("language"), oneOf("string", "")})
	special := &attributeSet{}
	for _, a := range []struct {
		local string
		t     *Type
	}{
		{"base", s.builtin("anyURI")},
		{"lang", lang},
		{"space", oneOf("NCName", "default", "preserve")},
		{"id", s.builtin("ID")},
	} {
		name := tree.Name{Space: tree.XMLNamespace, Local: a.local}
		special.uses = append(special.uses, &AttributeUse{Attribute: declare(name, a.t)})
	}
	return special
}
