package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

func (g *generator) decodeMethod(t *goType) {
	fs := t.fields
	g.comment("Decode sets v to what e holds.")
	g.line("func (v *%s) Decode(e *value.Element) (err error) {\n*v = %[1]s{}", t.name)
	if fs.xsiType != "" {
		g.line("if v.%s, err = e.Type(); err != nil {\nreturn fmt.Errorf(\"@xsi:type: %%w\", err)\n}", fs.xsiType)
	}
	g.refuseTheRest(t)
	g.decodeAttributes(fs)
	switch {
	case fs.text != nil:
		g.assignContent(fs.text, "v."+fs.text.name, "e")
		g.line("return err")
	case len(fs.elements) == 0:
		g.line("for child := range e.Children() {\nreturn value.Unexpected(child)\n}\nreturn nil")
	default:
		g.decodeElements(t)
		g.line("return nil")
	}
	g.line("}\n")
}

// refuseTheRest returns from Decode if e has a type, an attribute or a kind of content
// that no field would keep.
func (g *generator) refuseTheRest(t *goType) {
	fs, method, kept := t.fields, "CheckChildren", []string{"v." + t.fields.xsiType}
	if fs.text != nil {
		method = "CheckText"
	}
	if fs.xsiType == "" {
		kept[0] = g.nameOrZero(t.xsiType)
	}
	if fs.otherAttributes != "" {
		kept = append(kept, "value.Name{}")
	} else {
		for _, f := range fs.attributes {
			kept = append(kept, g.name(f.xml))
		}
	}
	g.line("if err = e.%s(%s); err != nil {\nreturn err\n}", method, strings.Join(kept, ", "))
}

func (g *generator) nameOrZero(n tree.Name) string {
	if n == (tree.Name{}) {
		return "value.Name{}"
	}
	return g.name(n)
}

// isChecked reports whether assignElement sets err.
func (f *field) isChecked() bool { return f.kind != opaque }

// assignElement decodes an element into x, or sets err if x cannot keep all of it.
func (g *generator) assignElement(f *field, x, element string) {
	if f.kind == simple {
		g.line("if err = %s.CheckText(%s); err == nil {", element, g.nameOrZero(f.xsiType))
		defer g.line("}")
	}
	g.assignContent(f, x, element)
}

// parsed returns the expression that converts text, which belongs to an element.
func (g *generator) parsed(f *field, text, element string) string {
	return fmt.Sprintf(f.parse, g.normalized(f.whiteSpace, text), element)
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
		g.line("%s = new(%s)", x, g.parsed(f, text, element))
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
		g.line("%s, err = %s", x, g.parsed(f, text, element))
	default:
		g.line("%s = %s", x, g.parsed(f, text, element))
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

func (g *generator) decodeElements(t *goType) {
	fs, holder, order := t.fields, "v", placeChildren(t)
	if fs.item != "" {
		holder = "item"
	}
	for _, f := range fs.elements {
		if f.many && !f.isWildcard() {
			g.line("v.%s = slices.Grow(v.%[1]s, e.Count(%s))", f.name, g.name(f.xml))
		}
	}
	if order.singles > 0 {
		g.line("var seen [%d]bool", order.singles)
	}
	if order.positional {
		g.line("reached := 0")
	}
	g.line("for child := range e.Children() {")
	if fs.item != "" {
		g.line("var item %s", fs.item)
	}
	g.decodeChild(fs.elements, holder, order)
	if slices.ContainsFunc(fs.elements, (*field).isChecked) {
		g.line("if err != nil {\nreturn fmt.Errorf(\"%%s: %%w\", child.Name().Local, err)\n}")
	}
	if fs.item != "" {
		g.line("v.%s = append(v.%[1]s, item)", fs.content)
	}
	g.line("}")
}

func (g *generator) decodeChild(elements []*field, holder string, order placement) {
	take := func(i int) {
		for _, note := range order.notes[i] {
			g.line("%s", note)
		}
		g.decodeElement(elements[i], holder)
	}
	if len(elements) > 1 || order.wildcard < 0 {
		head, test := "child.Name()", ""
		if len(order.conditions) > 0 {
			head, test = "name := child.Name();", "name == "
		}
		g.line("switch %s {", head)
		defer g.line("}")
		for i, f := range elements {
			if !f.isWildcard() {
				g.line("case %s:", strings.Join(append([]string{test + g.name(f.xml)}, order.conditions[i]...), " && "))
				take(i)
			}
		}
		g.line("default:")
	}
	if order.wildcard < 0 {
		g.line("return value.Unexpected(child)")
	} else {
		take(order.wildcard)
	}
}

func (g *generator) decodeElement(f *field, holder string) {
	x := holder + "." + f.name
	switch {
	case f.many && f.kind == opaque:
		g.line("%s = append(%[1]s, child)", x)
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
	g.assignElement(f, x, "child")
}
