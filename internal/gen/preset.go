package gen

import (
	"fmt"
	"strconv"
)

// textOf returns the expression for the text of an element, or its preset if it is empty.
func (f *field) textOf(element string) string {
	if f.preset == nil {
		return element + ".Text()"
	}
	return fmt.Sprintf("cmp.Or(%s.Text(), %q)", element, f.preset.Text)
}

// assignContent decodes an element into x. An empty one has its default or fixed
// value (XML Schema Part 1 §3.3.4). It may set err.
func (g *generator) assignContent(f *field, x, element string) {
	if f.preset == nil || f.kind == opaque || f.kind == simple && !f.isName() {
		g.assign(f, x, f.textOf(element), element)
		return
	}
	g.line("if %s.Text() == \"\" {", element)
	g.assignPreset(f, x, element)
	g.line("} else {")
	g.assign(f, x, element+".Text()", element)
	g.line("}")
}

// assignPreset sets x to the field's preset. The prefix of a QName is the schema's,
// which means nothing in a message, so it is resolved here.
func (g *generator) assignPreset(f *field, x, element string) {
	name, err := f.preset.Scope.Resolve(f.preset.Text)
	isName := err == nil && f.isName()
	switch {
	case f.kind == structure && err == nil && f.fields.text != nil && f.fields.text.isName():
		g.assign(f, x, "", fmt.Sprintf("%s.WithDefault(%q)", element, name.Local))
		g.line("%s.%s = %s", x, f.fields.text.name, g.name(name))
	case f.kind == structure:
		g.assign(f, x, "", fmt.Sprintf("%s.WithDefault(%q)", element, f.preset.Text))
	case isName && f.isPointer():
		g.line("%s = new(%s)", x, g.name(name))
	case isName:
		g.line("%s = %s", x, g.name(name))
	default:
		g.assign(f, x, strconv.Quote(f.preset.Text), element)
	}
}
