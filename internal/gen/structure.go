package gen

import (
	"fmt"
	"slices"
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
	if fs.xsiType != "" {
		g.line("b.Type(v.%s)", fs.xsiType)
	}
	if fs.otherAttributes != "" {
		g.line("for _, a := range v.%s {\nb.Attr(a.Name, a.Value)\n}", fs.otherAttributes)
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

func (g *generator) decodeMethod(t *goType) {
	fs := t.fields
	g.comment("Decode sets v to what e holds.")
	g.line("func (v *%s) Decode(e *value.Element) (err error) {\n*v = %[1]s{}", t.name)
	if fs.xsiType != "" {
		g.line("if v.%s, err = e.Type(); err != nil {\nreturn fmt.Errorf(\"@xsi:type: %%w\", err)\n}", fs.xsiType)
	}
	g.decodeAttributes(fs)
	switch {
	case fs.text != nil:
		g.assignContent(fs.text, "v."+fs.text.name, "e")
		g.line("return err")
	case len(fs.elements) == 0:
		g.line("for child := range e.Children() {\nreturn value.Unexpected(child)\n}\nreturn nil")
	default:
		g.decodeElements(fs)
		g.line("return nil")
	}
	g.line("}\n")
}

// fails reports whether decoding the field sets err.
func (f *field) fails() bool { return f.canFail || f.kind == structure }

// assign decodes an element, or text that belongs to it, into x. It may set err.
func (g *generator) assign(f *field, x, text, element string) {
	switch {
	case f.kind == opaque:
		g.line("%s = %s", x, element)
		return
	case f.isPointer() && !f.fails():
		g.line("%s = new(%s)", x, fmt.Sprintf(f.parse, text, element))
		return
	case f.isPointer():
		if g.line("%s = new(%s)", x, f.goType.name); f.kind == simple {
			x = "*" + x
		}
	}
	switch {
	case f.kind == structure:
		g.line("err = %s.Decode(%s)", x, element)
	case f.canFail:
		g.line("%s, err = %s", x, fmt.Sprintf(f.parse, text, element))
	default:
		g.line("%s = %s", x, fmt.Sprintf(f.parse, text, element))
	}
}

func (g *generator) decodeAttributes(fs *fields) {
	for _, f := range fs.attributes {
		g.line("if text, ok := e.Attr(%s); ok {", g.name(f.xml))
		g.assign(f, "v."+f.name, "text", "e")
		if f.preset != nil {
			g.line("} else {")
			g.assignPreset(f, "v."+f.name, "e")
		}
		g.line("}")
		if f.canFail {
			g.line("if err != nil {\nreturn fmt.Errorf(%q, err)\n}", "@"+literal(f.xml.Local)+": %w")
		}
	}
	if fs.otherAttributes == "" {
		return
	}
	var declared []string
	for _, f := range fs.attributes {
		declared = append(declared, g.name(f.xml))
	}
	g.line("v.%s = e.OtherAttrs(%s)", fs.otherAttributes, strings.Join(declared, ", "))
}

func (g *generator) decodeElements(fs *fields) {
	holder, wildcard := "v", slices.IndexFunc(fs.elements, (*field).isWildcard)
	if fs.item != "" {
		holder = "item"
	}
	for _, f := range fs.elements {
		if f.many && !f.isWildcard() {
			g.line("v.%s = slices.Grow(v.%[1]s, e.Count(%s))", f.name, g.name(f.xml))
		}
	}
	g.line("for child := range e.Children() {")
	if fs.item != "" {
		g.line("var item %s", fs.item)
	}
	g.decodeChild(fs.elements, holder, wildcard)
	if slices.ContainsFunc(fs.elements, (*field).fails) {
		g.line("if err != nil {\nreturn fmt.Errorf(\"%%s: %%w\", child.Name().Local, err)\n}")
	}
	if fs.item != "" {
		g.line("v.%s = append(v.%[1]s, item)", fs.content)
	}
	g.line("}")
}

func (g *generator) decodeChild(elements []*field, holder string, wildcard int) {
	if len(elements) > 1 || wildcard < 0 {
		g.line("switch child.Name() {")
		defer g.line("}")
		for _, f := range elements {
			if !f.isWildcard() {
				g.line("case %s:", g.name(f.xml))
				g.decodeElement(f, holder)
			}
		}
		g.line("default:")
	}
	if wildcard < 0 {
		g.line("return value.Unexpected(child)")
	} else {
		g.decodeElement(elements[wildcard], holder)
	}
}

func (g *generator) decodeElement(f *field, holder string) {
	x := holder + "." + f.name
	switch {
	case f.many && f.kind == opaque:
		g.line("%s = append(%[1]s, child)", x)
		return
	case f.many && !f.fails() && !f.nillable:
		g.line("%s = append(%[1]s, %s)", x, fmt.Sprintf(f.parse, f.textOf("child"), "child"))
		return
	case f.many:
		g.line("var item %s", strings.TrimPrefix(f.typeName(), "[]"))
		defer g.line("%s = append(%[1]s, item)", x)
		x = "item"
	}
	if f.nilFlag != "" {
		g.line("if %s.%s = child.IsNil(); !%[1]s.%[2]s {", holder, f.nilFlag)
		defer g.line("}")
	} else if f.nillable {
		g.line("if !child.IsNil() {")
		defer g.line("}")
	}
	g.assignContent(f, x, "child")
}
