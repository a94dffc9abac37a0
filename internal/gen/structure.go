package gen

import (
	"fmt"
	"strings"
)

// structure declares a struct with its conversions.
func (g *generator) structure(t *goType) {
	fs := t.fields
	g.line("type %s struct {", t.name)
	g.declareFields(fs.attributes)
	if fs.text != nil {
		g.declareFields([]*field{fs.text})
	}
	if fs.item != "" {
		g.line("%s []%s", fs.content, fs.item)
	} else {
		g.declareFields(fs.elements)
	}
	if fs.otherAttributes != "" {
		g.line("%s []value.Attr", fs.otherAttributes)
	}
	if fs.xsiType != "" {
		g.comment("%s names the derived type that the value is of, if any.", fs.xsiType)
		g.line("%s value.Name", fs.xsiType)
	}
	g.line("}\n")
	if fs.item != "" {
		g.comment("%s is one child element of a [%s]: one of its fields is set.", fs.item, t.name)
		g.line("type %s struct {", fs.item)
		g.declareFields(fs.elements)
		g.line("}\n")
	}
	g.encodeMethod(t)
	g.decodeMethod(t)
}

func (g *generator) declareFields(fields []*field) {
	for _, f := range fields {
		g.line("%s %s", f.name, f.typeName())
		if f.nilFlag != "" {
			g.line("%s bool // with %s nil, the element is there and has xsi:nil", f.nilFlag, f.name)
		}
	}
}

func (fs *fields) isEmpty() bool {
	return len(fs.attributes)+len(fs.elements) == 0 && fs.text == nil && fs.otherAttributes == ""
}

func (g *generator) encodeMethod(t *goType) {
	fs := t.fields
	g.comment("Encode adds v to the element that b has open.")
	if fs.isEmpty() {
		g.line("func (v *%s) Encode(*value.Builder) {}\n", t.name)
		return
	}
	g.line("func (v *%s) Encode(b *value.Builder) {", t.name)
	if fs.otherAttributes != "" { // first, while the prefixes in their values are free
		g.line("b.Attrs(v.%s)", fs.otherAttributes)
	}
	if fs.xsiType != "" {
		g.line("b.Type(v.%s)", fs.xsiType)
	}
	for _, f := range fs.attributes {
		set := fmt.Sprintf("b.Attr(%s, %s)", g.name(f.xml), f.text("v."+f.name))
		if f.optional {
			set = fmt.Sprintf("if v.%s != nil {\n%s\n}", f.name, set)
		}
		g.line("%s", set)
	}
	if fs.text != nil {
		g.line("b.Text(%s)", fs.text.text("v."+fs.text.name))
	}
	holder := "v"
	if fs.item != "" {
		holder = "item"
		g.line("for _, item := range v.%s {", fs.content)
	}
	for _, f := range fs.elements {
		g.encodeElements(f, holder)
	}
	if fs.item != "" {
		g.line("}")
	}
	g.line("}\n")
}

// text returns the expression for the text of a field, or of one of its items.
func (f *field) text(x string) string {
	if f.isPointer() && !strings.HasPrefix(f.format, "%s.") {
		x = "*" + x
	}
	return fmt.Sprintf(f.format, x)
}

func (g *generator) encodeElements(f *field, holder string) {
	x := holder + "." + f.name
	if f.many {
		g.line("for i := range %s {", x)
		defer g.line("}")
		x += "[i]"
	}
	var add string
	switch {
	case f.isWildcard():
		g.line("b.Add(%s)", x)
		return
	case f.kind == opaque:
		g.line("b.Add(%s.WithName(%s))", x, g.name(f.xml))
		return
	case f.kind == structure:
		add = fmt.Sprintf("b.Child(%s, %s.Encode)", g.name(f.xml), x)
	case f.isName():
		add = fmt.Sprintf("b.Child(%s, func(b *value.Builder) { b.Text(%s) })", g.name(f.xml), f.text(x))
	default:
		add = fmt.Sprintf("b.Leaf(%s, %s)", g.name(f.xml), f.text(x))
	}
	switch {
	case f.nilFlag != "":
		g.line("if %s != nil {\n%s\n} else if %s.%s {\nb.Nil(%s)\n}", x, add, holder, f.nilFlag, g.name(f.xml))
	case f.nillable:
		g.line("if %s != nil {\n%s\n} else {\nb.Nil(%s)\n}", x, add, g.name(f.xml))
	case f.optional && !f.many:
		g.line("if %s != nil {\n%s\n}", x, add)
	default:
		g.line("%s", add)
	}
}
