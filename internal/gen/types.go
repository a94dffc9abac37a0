package gen

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

type kind uint8

const (
	simple    kind = iota // a Go value that is written as text
	structure             // a struct with Encode and Decode
	opaque                // a *value.Element
)

// A goType is what stands for a schema type.
type goType struct {
	kind kind
	name string

	// These are formats that convert a simple type: parse takes the text and its
	// element, and returns an error too if it can fail.
	parse, format string
	canFail       bool
	zero          string

	// These are set if the package declares the type.
	source   *xsd.Type
	about    string
	fields   *fields // of a structure, once they are worked out
	building bool
	// textPreset is the default of the one global element that has the type.
	textPreset *xsd.Default
}

func opaqueType() *goType { return &goType{kind: opaque, name: "*value.Element", zero: "nil"} }

func stringType() *goType { return &goType{name: "string", parse: "%[1]s", format: "%s", zero: `""`} }

// hasNil reports whether the type needs no pointer to be absent.
func (t *goType) hasNil() bool { return t.zero == "nil" }

// isName reports whether the type is QName, whose text depends on its element.
func (t *goType) isName() bool { return t.name == "value.Name" }

func simpleType(d *datatype.Type) *goType {
	parsed := func(name, parse, format, zero string) *goType {
		return &goType{name: name, parse: parse + "(%[1]s)", format: format + "(%s)", canFail: true, zero: zero}
	}
	if d == nil || d.Variety != datatype.Atomic {
		return stringType()
	}
	if integer := integerType(d.Builtin); integer != "" {
		return parsed(integer, "value.ParseInt["+integer+"]", "value.FormatInt", "0")
	}
	switch d.Builtin {
	case "boolean":
		return parsed("bool", "value.ParseBool", "strconv.FormatBool", "false")
	case "float":
		return parsed("float32", "value.ParseFloat[float32]", "value.FormatFloat", "0")
	case "double":
		return parsed("float64", "value.ParseFloat[float64]", "value.FormatFloat", "0")
	case "decimal":
		t := parsed("value.Decimal", "value.ParseDecimal", "", `""`)
		t.format = "%s.String()"
		return t
	case "dateTime":
		return parsed("time.Time", "value.ParseTime", "value.FormatTime", "time.Time{}")
	case "base64Binary":
		return parsed("[]byte", "value.ParseBase64", "base64.StdEncoding.EncodeToString", "nil")
	case "hexBinary":
		return parsed("[]byte", "value.ParseHex", "hex.EncodeToString", "nil")
	case "QName":
		return parsed("value.Name", "%[2]s.ParseName", "b.FormatName", "value.Name{}")
	}
	return stringType()
}

func integerType(builtin string) string {
	return map[string]string{
		"byte": "int8", "short": "int16", "int": "int32", "long": "int64",
		"unsignedByte": "uint8", "unsignedShort": "uint16", "unsignedInt": "uint32", "unsignedLong": "uint64",
		"integer": "int64", "nonNegativeInteger": "int64", "positiveInteger": "int64",
		"nonPositiveInteger": "int64", "negativeInteger": "int64",
	}[builtin]
}

// nameTypes declares the global types, and the types of global elements.
func (g *generator) nameTypes() {
	schemas := g.Definitions.Schemas
	for _, name := range schemas.ElementNames() {
		if e := schemas.Element(name); e.Document != nil {
			g.typeOfElement(e, "")
		}
	}
	for _, name := range schemas.TypeNames() {
		if t := schemas.Type(name); t.Document != nil {
			g.typeOf(t, "", "")
		}
	}
	for i := 0; i < len(g.declared); i++ { //nolint:intrange // Fields declare further types.
		g.fieldsOf(g.declared[i])
	}
}

// typeOfElement names an anonymous type after its element and, if that is local,
// after the struct that holds it.
func (g *generator) typeOfElement(e *xsd.Element, outer string) *goType {
	about := fmt.Sprintf("is element %s of %s. %s", e.Name.Local, outer, documentation(e.Node))
	if e.Global {
		outer, about = "", fmt.Sprintf("is element %s. %s", e.Name, documentation(e.Node))
	}
	t := g.typeOf(e.Type, outer+exported(e.Name.Local), about)
	if e.Global && e.Type.Name == (tree.Name{}) && e.Head == nil && len(e.Members) == 0 {
		t.textPreset = e.Default
	}
	return t
}

// typeOf returns what stands for t. The name and description are for an anonymous one.
func (g *generator) typeOf(t *xsd.Type, name, about string) *goType {
	if known := g.types[t]; known != nil {
		return known
	}
	alternative := name + "Element"
	if t.Name != (tree.Name{}) {
		name, about = exported(t.Name.Local), fmt.Sprintf("is type %s. %s", t.Name, documentation(t.Node))
		alternative = name + "Type"
	}
	var made *goType
	switch {
	case t.IsSimple():
		made = simpleType(t.Datatype)
		if made.name == "string" && t.Name != (tree.Name{}) && len(enumeration(t)) > 0 {
			made.name = g.names.claim(name, alternative)
			made.parse, made.format, made.source = made.name+"(%[1]s)", "string(%s)", t
		}
	case t.Content == xsd.MixedContent || t.Document == nil:
		made = opaqueType()
	default:
		made = &goType{kind: structure, name: g.names.claim(name, alternative), source: t}
	}
	if g.types[t] = made; made.source != nil {
		made.about, g.declared = about, append(g.declared, made)
	}
	return made
}

func enumeration(t *xsd.Type) []string {
	var values []string
	if t.Datatype != nil {
		for _, f := range t.Datatype.Effective(datatype.Enumeration) {
			if !slices.Contains(values, f.Value) {
				values = append(values, f.Value)
			}
		}
	}
	return values
}

func (g *generator) declare(t *goType) {
	g.comment("%s %s", t.name, t.about)
	if t.kind == structure {
		g.structure(t)
		return
	}
	g.line("type %s string\n", t.name)
	g.comment("The values of %s.", t.name)
	g.line("const (")
	for _, v := range enumeration(t.source) {
		g.line("%s %s = %q", g.names.claim(t.name+camel(v), t.name+camel(v)+"Value"), t.name, v)
	}
	g.line(")\n")
}
