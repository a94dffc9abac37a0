package datatype

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/tutti/tutti/internal/xml/tree"
)

const anySimpleType = "anySimpleType"

// Builtin returns the built-in type with the given local name, or nil.
func Builtin(local string) *Type { return builtins().byName[local] }

// Builtins yields every built-in type, each after its base and its item type.
func Builtins() iter.Seq[*Type] { return slices.Values(builtins().ordered) }

type catalog struct {
	byName  map[string]*Type
	ordered []*Type
}

var builtins = sync.OnceValue(func() *catalog {
	c := &catalog{byName: map[string]*Type{}}
	root := c.add(anySimpleType, &Type{})
	for kind := KindString; kind <= KindNotation; kind++ {
		space := Facet{Kind: WhiteSpace, Value: "collapse", Fixed: true}
		if kind == KindString {
			space = Facet{Kind: WhiteSpace, Value: "preserve"}
		}
		c.add(kind.String(), &Type{Base: root, Kind: kind, Facets: []Facet{space}})
	}
	c.addStrings()
	c.addIntegers()
	return c
})

func (c *catalog) add(name string, t *Type) *Type {
	t.Builtin = name
	c.byName[name] = t
	c.ordered = append(c.ordered, t)
	return t
}

func (c *catalog) derive(name, base string, facets ...Facet) *Type {
	return c.add(name, Restrict(c.byName[base], facets...))
}

func (c *catalog) addStrings() {
	c.derive("normalizedString", "string", Facet{Kind: WhiteSpace, Value: "replace"})
	c.derive("token", "normalizedString", Facet{Kind: WhiteSpace, Value: "collapse"})
	c.derive("language", "token").form = isLanguage
	c.derive("NMTOKEN", "token").form = isNameToken
	c.derive("Name", "token").form = isName
	c.derive("NCName", "Name").form = tree.IsNCName
	c.derive("ID", "NCName").Role = ID
	c.derive("IDREF", "NCName").Role = IDRef
	c.derive("ENTITY", "NCName")
	for _, l := range [][2]string{{"NMTOKENS", "NMTOKEN"}, {"IDREFS", "IDREF"}, {"ENTITIES", "ENTITY"}} {
		t := c.add(l[0], listOf(c.byName[anySimpleType], c.byName[l[1]]))
		t.Facets = append(t.Facets, Facet{Kind: MinLength, Value: "1"})
	}
}

func (c *catalog) addIntegers() {
	c.derive("integer", "decimal", Facet{Kind: FractionDigits, Value: "0", Fixed: true}).form = hasNoPoint
	for _, t := range []struct{ name, base, least, most string }{
		{"nonPositiveInteger", "integer", "", "0"},
		{"negativeInteger", "nonPositiveInteger", "", "-1"},
		{"long", "integer", "-9223372036854775808", "9223372036854775807"},
		{"int", "long", "-2147483648", "2147483647"},
		{"short", "int", "-32768", "32767"},
		{"byte", "short", "-128", "127"},
		{"nonNegativeInteger", "integer", "0", ""},
		{"unsignedLong", "nonNegativeInteger", "", "18446744073709551615"},
		{"unsignedInt", "unsignedLong", "", "4294967295"},
		{"unsignedShort", "unsignedInt", "", "65535"},
		{"unsignedByte", "unsignedShort", "", "255"},
		{"positiveInteger", "nonNegativeInteger", "1", ""},
	} {
		var facets []Facet
		if t.least != "" {
			facets = append(facets, Facet{Kind: MinInclusive, Value: t.least})
		}
		if t.most != "" {
			facets = append(facets, Facet{Kind: MaxInclusive, Value: t.most})
		}
		c.derive(t.name, t.base, facets...)
	}
}

func hasNoPoint(s string) bool { return strings.IndexByte(s, '.') < 0 }
