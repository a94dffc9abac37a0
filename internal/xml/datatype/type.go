// Package datatype implements XML Schema 1.0 Part 2: the built-in simple
// types, their value spaces, facets and regular expressions.
//
// A [Type] is immutable and safe between goroutines. Deriving one costs almost
// nothing: its facets and patterns are compiled when it first parses a value.
// The package must not read schema documents; package xsd does.
package datatype

import (
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Variety tells how a type's values are built.
type Variety uint8

// The varieties (Part 2 §2.5.1).
const (
	Atomic Variety = iota
	List
	Union
)

// Role tells whether a type's values name or refer to elements of a document.
type Role uint8

// The roles of the types derived from xsd:ID and xsd:IDREF, and of all others.
const (
	NoRole Role = iota
	ID
	IDRef
)

// Type is a simple type. Its fields must not be changed.
type Type struct {
	// Builtin is the local name of the nearest built-in type that this one is
	// or restricts.
	Builtin string
	Base    *Type // nil for anySimpleType
	Variety Variety
	Kind    Kind    // the value space of an atomic type
	Role    Role    // of an atomic type
	Item    *Type   // of a list
	Members []*Type // of a union
	Facets  []Facet // those that this step of the derivation adds

	form  func(string) bool // the lexical rule of a built-in derived type
	once  sync.Once
	rules rules
}

// Restrict derives a type from base by facets. A facet that [Type.Check]
// finds unreadable is ignored, except that a broken pattern matches nothing.
func Restrict(base *Type, facets ...Facet) *Type {
	return &Type{
		Builtin: base.Builtin, Base: base, Variety: base.Variety, Kind: base.Kind, Role: base.Role,
		Item: base.Item, Members: base.Members, Facets: facets, form: base.form,
	}
}

// ListOf derives a list type.
func ListOf(item *Type) *Type { return listOf(Builtin(anySimpleType), item) }

func listOf(base, item *Type) *Type {
	return &Type{
		Builtin: anySimpleType, Base: base, Variety: List, Item: item,
		Facets: []Facet{{Kind: WhiteSpace, Value: "collapse", Fixed: true}},
	}
}

// UnionOf derives a union type.
func UnionOf(members ...*Type) *Type {
	return &Type{Builtin: anySimpleType, Base: Builtin(anySimpleType), Variety: Union, Members: members}
}

// Error says why a text is no value of a type.
type Error struct {
	Text     string
	Expected string
}

func (e *Error) Error() string {
	return "invalid value " + Quote(e.Text) + ": expected " + e.Expected
}

// Quote quotes a text for a message, cutting a long one short.
func Quote(s string) string {
	end := 80
	if len(s) <= end {
		return strconv.Quote(s)
	}
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return strconv.Quote(s[:end]) + "..."
}

// Parse returns the value that text stands for, or an [*Error]. The scope
// resolves the prefix of a QName.
func (t *Type) Parse(text string, scope *tree.Scope) (Value, error) {
	var v Value
	if expected := t.parse(&v, text, scope); expected != "" {
		return Value{}, &Error{Text: text, Expected: expected}
	}
	return v, nil
}

// parse fills in v, or says what was expected instead of text.
func (t *Type) parse(v *Value, text string, scope *tree.Scope) (expected string) {
	r := t.compiled()
	if expected := t.parseLexical(v, text, scope); expected != "" {
		return expected
	}
	if r.present&^(1<<WhiteSpace) == 0 {
		return ""
	}
	if expected := r.checkBounds(v); expected != "" {
		return expected
	}
	return r.checkOthers(v)
}

// parseLexical maps text to a value, before any facet but whiteSpace applies.
func (t *Type) parseLexical(v *Value, text string, scope *tree.Scope) (expected string) {
	r := t.compiled()
	switch t.Variety {
	case List:
		return t.parseList(v, collapse(text), scope)
	case Union:
		for _, m := range t.Members {
			if m.parse(v, text, scope) == "" {
				return ""
			}
		}
		return r.expected
	}
	text = r.whiteSpace.apply(text)
	*v = Value{kind: t.Kind, role: t.Role, lexical: text}
	if t.form != nil && !t.form(text) {
		return r.expected
	}
	switch v.parse(scope) {
	case malformed:
		return r.expected
	case tooLarge:
		return r.expected + " within the limit of " + strconv.Itoa(maxYears) + " years"
	case unbound:
		return r.expected + " whose prefix is declared"
	}
	return ""
}

func (t *Type) parseList(v *Value, text string, scope *tree.Scope) (expected string) {
	*v = Value{kind: kindList, lexical: text, item: t.Item, scope: scope}
	var item Value
	for word := range words(text) {
		if expected := t.Item.parse(&item, word, scope); expected != "" {
			return "a list in which each item is " + expected + ", unlike " + Quote(word)
		}
		v.role = max(v.role, item.role)
	}
	return ""
}
