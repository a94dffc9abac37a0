// Package xsd reads XML Schema 1.0 documents into components, and validates
// elements against them.
//
// [Load] is cheap and tolerant: it resolves references, and a component that
// is missing or broken is replaced by one that accepts anything. [Set.Check]
// applies the remaining constraints on schemas. Content models, facets and
// patterns are compiled when a validation first needs them.
//
// A [Set] and its components must not be changed, and are safe between
// goroutines. No chain of Base, Head or Group pointers is circular. The package
// reads documents only through the loader that it is given, and must never
// follow an instance's xsi:schemaLocation.
package xsd

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

// The namespaces of schemas and of the xsi attributes.
const (
	Namespace         = "http://www.w3.org/2001/XMLSchema"
	InstanceNamespace = "http://www.w3.org/2001/XMLSchema-instance"
)

// Origin is where a component is written. It is zero for a built-in one.
type Origin struct {
	Document *tree.Document
	Node     *tree.Node
}

// Position returns the place of the component's element.
func (o Origin) Position() tree.Position {
	if o.Document == nil {
		return tree.Position{}
	}
	return o.Document.Position(o.Node)
}

// Set is the components of some schemas.
type Set struct {
	// Rivals lists the definitions that lost to an earlier one. They are not
	// among the errors of [Load].
	Rivals []Rival
	// Redefines lists the xsd:redefine elements.
	Redefines []Origin

	elements   map[tree.Name]*Element
	types      map[tree.Name]*Type
	attributes map[tree.Name]*Attribute
	anyType    *Type
	inventory  inventory
}

// Rival is two definitions of one kind and name. The first holds.
type Rival struct {
	Kind          string // element, type, attribute, group, attributeGroup or notation
	Name          tree.Name
	First, Second Origin
}

// Element returns a global element, or nil.
func (s *Set) Element(name tree.Name) *Element { return s.elements[name] }

// Type returns a global or built-in type, or nil.
func (s *Set) Type(name tree.Name) *Type { return s.types[name] }

// Attribute returns a global attribute, or nil.
func (s *Set) Attribute(name tree.Name) *Attribute { return s.attributes[name] }

// ElementNames returns the names of the global elements, sorted.
func (s *Set) ElementNames() []tree.Name {
	return slices.SortedFunc(maps.Keys(s.elements), compareNames)
}

// TypeNames returns the names of the global and built-in types, sorted.
func (s *Set) TypeNames() []tree.Name { return slices.SortedFunc(maps.Keys(s.types), compareNames) }

func compareNames(a, b tree.Name) int {
	return cmp.Or(cmp.Compare(a.Space, b.Space), cmp.Compare(a.Local, b.Local))
}

// Derivation is a way to get one component from another, or a set of ways.
type Derivation uint8

// The members of block and final attributes.
const (
	Extension Derivation = 1 << iota
	Restriction
	Substitution
	List
	Union
)

// Element is an element declaration.
type Element struct {
	Origin
	Name               tree.Name
	Type               *Type // never nil
	Global             bool
	Nillable, Abstract bool
	Default            *Default   // nil if there is no default or fixed value
	Head               *Element   // of its substitution group, or nil
	Members            []*Element // those whose Head it is
	Block, Final       Derivation
	Identities         []*Identity
}

// Default is a default or fixed value.
type Default struct {
	Text  string
	Scope *tree.Scope // resolves a QName in Text
	Fixed bool
}

// Content is what an element of some type may hold.
type Content uint8

// The kinds of content. That of a simple type is SimpleContent.
const (
	EmptyContent Content = iota
	SimpleContent
	ElementContent
	MixedContent
)

// Type is a simple or complex type definition.
type Type struct {
	Origin
	Name         tree.Name  // zero if it is anonymous
	Base         *Type      // nil only for anyType
	Derivation   Derivation // Extension or Restriction of Base
	Derived      []*Type    // the global types of which it is the nearest global ancestor
	Abstract     bool
	Block, Final Derivation
	Content      Content

	// Datatype gives the values and facets of SimpleContent, and is else nil.
	Datatype *datatype.Type
	Item     *Type   // of a list type
	Members  []*Type // of a union type

	// These include what a complex type inherits.
	Particle     *Particle // nil if no child element is allowed
	Attributes   []*AttributeUse
	AnyAttribute *Wildcard // or nil

	simple   bool
	textType *Type // the simple type of SimpleContent
	depth    int   // the steps of derivation from a built-in type
	size     int   // how many item and member types it has, at any depth

	unbuilt *site // during Load, until the type is filled in

	once     sync.Once
	compiled *compiledType
}

// Unbounded is the Max of a particle with maxOccurs="unbounded".
const Unbounded = math.MaxInt

// Particle is a term that occurs from Min to Max times. Exactly one of
// Element, Group and Any is set, and Max is never 0.
type Particle struct {
	Origin
	Min, Max int
	Element  *Element
	Group    *Group
	Any      *Wildcard
}

// Compositor is how a group combines its particles.
type Compositor uint8

// The compositors.
const (
	Sequence Compositor = iota
	Choice
	All
)

// Group is a model group. All references to a named group share one.
type Group struct {
	Compositor Compositor
	Particles  []*Particle

	size, depth int // of its expansion: how many particles, and how deeply nested
}

// Attribute is an attribute declaration.
type Attribute struct {
	Origin
	Name    tree.Name
	Type    *Type    // simple; never nil
	Default *Default // of a global declaration, or nil
}

// AttributeUse is an attribute as a complex type has it.
type AttributeUse struct {
	*Attribute
	Required bool
	Default  *Default // the use's own, else the declaration's, or nil

	origin Origin
}

// IdentityKind is the kind of an identity constraint.
type IdentityKind uint8

// The kinds of identity constraint.
const (
	Unique IdentityKind = iota
	Key
	KeyRef
)

// Identity is an identity constraint.
type Identity struct {
	Origin
	Name  tree.Name
	Kind  IdentityKind
	Refer *Identity // of a KeyRef

	selector selection
	fields   []selection

	// The name tests in the selector and fields.
	elementTests, attributeTests []nameTest
}
