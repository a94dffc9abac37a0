package gen

import (
	"fmt"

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
	whiteSpace    whiteSpace // to apply before parse

	// xsiType is the name of the schema type, unless that is anonymous or built in.
	xsiType tree.Name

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
	text := stringType()
	if text.whiteSpace = whiteSpaceOf(d); d == nil || d.Variety != datatype.Atomic {
		return text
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
	return text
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
	case t.IsSimple() && t.Name == tree.Name{}:
		made = g.textType(t)
	case t.IsSimple():
		made = simpleType(t.Datatype)
		if made.name == "string" && len(enumeration(t)) > 0 {
			made.name = g.names.claim(name, alternative)
			made.parse, made.format, made.source = made.name+"(%[1]s)", "string(%s)", t
		}
	case t.Content == xsd.MixedContent || t.Document == nil:
		made = opaqueType()
	default:
		made = &goType{kind: structure, name: g.names.claim(name, alternative), source: t}
	}
	if t.Document != nil {
		made.xsiType = t.Name
	}
	if g.types[t] = made; made.source != nil {
		made.about, g.declared = about, append(g.declared, made)
	}
	return made
}

// textType returns what stands for the text of an anonymous simple type, or of a
// complex one: the named enumeration that it derives from, if there is one.
func (g *generator) textType(t *xsd.Type) *goType {
	text, base := simpleType(t.Datatype), t.Base
	for base != nil && (!base.IsSimple() || base.Name == tree.Name{}) {
		base = base.Base
	}
	if base != nil && text.name == "string" {
		if named := g.typeOf(base, "", ""); named.source != nil {
			text.name, text.parse, text.format = named.name, named.parse, named.format
		}
	}
	return text
}

func (g *generator) declare(t *goType) {
	g.comment("%s %s", t.name, t.about)
	if t.kind == structure {
		g.structure(t)
	} else {
		g.constants(t)
	}
}
