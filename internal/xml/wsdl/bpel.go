package wsdl

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// PartnerLinkType names the port type that each side of a conversation offers
// (WS-BPEL 2.0 §6.1).
type PartnerLinkType struct {
	Source
	Name  tree.Name
	Roles []*Role
}

// Role returns the role with that name, or nil.
func (t *PartnerLinkType) Role(name string) *Role {
	i := slices.IndexFunc(t.Roles, func(r *Role) bool { return r.Name == name })
	if i < 0 {
		return nil
	}
	return t.Roles[i]
}

// Role is one side of a partner link type.
type Role struct {
	Source
	Name         string
	PortTypeName tree.Name
	// PortType is nil if unresolved.
	PortType *PortType
}

// Property names a simple value that messages and variables can hold
// (WS-BPEL 2.0 §7.2). It should have one of a type and an element, which Load
// does not check: see [Source.Has].
type Property struct {
	Source
	Name                  tree.Name
	ElementName, TypeName tree.Name
	Element               *xsd.Element
	// Type is the element's type, if it has an element; nil if unresolved.
	Type *xsd.Type
}

// Alias says where a message, an element or a type holds a property
// (WS-BPEL 2.0 §7.3). Load does not check which attributes it combines: see
// [Source.Has]. A name is zero if it is not written, and a pointer is nil if
// its name is zero or unresolved.
type Alias struct {
	Source
	PropertyName tree.Name
	Property     *Property
	MessageName  tree.Name
	Message      *Message
	PartName     string
	Part         *Part
	// Header is the local name of a header that stands in place of Part. The
	// reader never sets it: it is for a caller that knows a vendor's form.
	Header      string
	ElementName tree.Name
	Element     *xsd.Element
	TypeName    tree.Name
	Type        *xsd.Type
	// Query is nil if the property is the whole value.
	Query *Query
}

// Query selects a property's node inside a value.
type Query struct {
	Source
	Text string
	// Language is the queryLanguage attribute, or "".
	Language   string
	Namespaces *tree.Scope
}

type aliasKey struct {
	property tree.Name
	kind     Kind
	target   tree.Name
}

// Alias returns the alias of a property for a target of MessageKind,
// ElementKind or TypeKind, or nil. One in a Direct file wins over any other.
func (d *Definitions) Alias(property tree.Name, kind Kind, target tree.Name) *Alias {
	return d.aliases[aliasKey{property, kind, target}]
}

func (r *reader) partnerLinkType(s Source) {
	t := &PartnerLinkType{Source: s, Name: r.declaredName(s)}
	for child := range s.children(PartnerLinkNamespace, "role") {
		role := &Role{Source: child, Name: r.required(child, "name")}
		r.required(child, "portType")
		role.PortTypeName, role.PortType = refer(r, child, "portType", PortTypeKind, r.PortType)
		t.Roles = append(t.Roles, role)
	}
	switch n := len(t.Roles); {
	case n != 1 && n != 2:
		r.errorf(s, "partner link type %q needs one or two roles, not %d", t.Name.Local, n)
	case n == 2 && t.Roles[0].Name == t.Roles[1].Name:
		r.errorf(t.Roles[1].Source, "partner link type %q has two roles named %q", t.Name.Local, t.Roles[1].Name)
	}
	r.PartnerLinkTypes = append(r.PartnerLinkTypes, t)
	declare(r, r.partnerLinkTypes, PartnerLinkTypeKind, t.Name, t)
}

func (r *reader) property(s Source) {
	p := &Property{Source: s, Name: r.declaredName(s)}
	p.ElementName, p.Element = r.element(s)
	p.TypeName, p.Type = r.schemaType(s)
	if p.Element != nil {
		p.Type = p.Element.Type
	}
	r.Properties = append(r.Properties, p)
	declare(r, r.properties, PropertyKind, p.Name, p)
}

func (r *reader) alias(s Source) {
	a := &Alias{Source: s, PartName: s.get("part")}
	r.required(s, "propertyName")
	a.PropertyName, a.Property = refer(r, s, "propertyName", PropertyKind, r.Property)
	a.MessageName, a.Message = refer(r, s, "messageType", MessageKind, r.Message)
	a.Part = r.partOf(s, a.Message, a.PartName)
	a.ElementName, a.Element = r.element(s)
	a.TypeName, a.Type = r.schemaType(s)
	if q, ok := s.child(PropertyNamespace, "query"); ok {
		a.Query = &Query{Source: q, Text: q.Node.Text(), Language: q.get("queryLanguage"), Namespaces: q.Node.Scope()}
	}
	r.Aliases = append(r.Aliases, a)
	r.indexAlias(a, MessageKind, a.MessageName)
	r.indexAlias(a, ElementKind, a.ElementName)
	r.indexAlias(a, TypeKind, a.TypeName)
}

func (r *reader) indexAlias(a *Alias, kind Kind, target tree.Name) {
	if target.Local == "" {
		return
	}
	key := aliasKey{a.PropertyName, kind, target}
	if first := r.aliases[key]; first != nil {
		r.duplicate(AliasKind, a.PropertyName, first.Source, a.Source)
		return
	}
	r.aliases[key] = a
}
