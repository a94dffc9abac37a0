package gen

import (
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// A message is how Go code holds a WSDL message: as nothing, as its one part, or
// as a struct of its parts.
type message struct {
	*wsdl.Message
	parts []*field
	// holder is nil if there is no part.
	holder *goType
	// encode and decode name its functions, once some code calls them.
	encode, decode string
}

func (g *generator) message(source *wsdl.Message) *message {
	if m := g.messages[source]; m != nil {
		return m
	}
	m, taken := &message{Message: source}, names{}
	for _, p := range source.Parts {
		m.parts = append(m.parts, g.part(p, taken))
	}
	if name := exported(source.Name.Local); len(m.parts) > 1 {
		m.holder = &goType{kind: structure, name: g.names.claim(name, suffixed(name, "Message"))}
	} else if len(m.parts) == 1 {
		m.holder = m.parts[0].goType
	}
	g.messages[source], g.used = m, append(g.used, m)
	return m
}

// part returns the field for a part. One with no XML name may be any element.
func (g *generator) part(p *wsdl.Part, taken names) *field {
	f := &field{name: taken.claim(exported(p.Name)), goType: opaqueType()}
	switch {
	case p.Element != nil && len(p.Element.Members) == 0:
		f.xml, f.goType, f.preset = p.ElementName, g.typeOfElement(p.Element, ""), p.Element.Default
		f.nillable = p.Element.Nillable && f.kind != opaque
	case p.Element == nil && p.Type != nil:
		if f.xml, f.goType = (tree.Name{Local: p.Name}), g.typeOf(p.Type, "", ""); f.isName() {
			f.goType = stringType() // a simple part keeps no namespaces
		}
	}
	return f
}

// valueName returns the type that holds the message's content, as a fault's Detail does.
func (m *message) valueName() string {
	if len(m.parts) == 1 {
		return m.parts[0].typeName()
	}
	return m.holder.name
}

// isNillable reports whether the message is one part, for which nil means xsi:nil.
func (m *message) isNillable() bool { return len(m.parts) == 1 && m.parts[0].nillable }

// byAddress reports whether a parameter or result points at the content, only so
// that a struct is not copied.
func (m *message) byAddress() bool { return m.holder.kind == structure && !m.isNillable() }

// typeName returns the type of a parameter or result.
func (m *message) typeName() string {
	if m.byAddress() {
		return "*" + m.valueName()
	}
	return m.valueName()
}

func (m *message) zero() string {
	if m.byAddress() || m.isNillable() {
		return "nil"
	}
	return m.holder.zero
}

// encoded returns the expression for the value.Message that x holds.
func (g *generator) encoded(m *message, x string) string {
	if m.holder == nil {
		return "value.Message{}"
	}
	if m.encode == "" {
		m.encode = g.names.claim("encode" + exported(m.Name.Local))
	}
	return m.encode + "(" + x + ")"
}

// decoded returns the expression that decodes x, or gives an error.
func (g *generator) decoded(m *message, x string) string {
	if m.decode == "" {
		m.decode = g.names.claim("decode" + exported(m.Name.Local))
	}
	return m.decode + "(" + x + ")"
}

func (g *generator) messageCode(m *message) {
	at := func(*field) string { return "v" }
	if len(m.parts) > 1 {
		at = func(f *field) string { return "v." + f.name }
		g.comment("%s is message %s. %s", m.holder.name, m.Name, documentation(m.Node))
		g.line("type %s struct {", m.holder.name)
		g.declareFields(m.parts)
		g.line("}\n")
	}
	if m.encode != "" {
		g.encodeFunction(m, at)
	}
	if m.decode != "" {
		g.decodeFunction(m, at)
	}
}

func (g *generator) encodeFunction(m *message, at func(*field) string) {
	g.line("func %s(v %s) value.Message {", m.encode, m.typeName())
	if m.byAddress() {
		g.line("if v == nil {\nreturn value.Message{}\n}")
	}
	var parts []string
	for i, f := range m.parts {
		part := g.element(f, at(f))
		if f.nillable {
			g.line("part%d := value.Nil(%s)\nif %s != nil {\npart%[1]d = %[4]s\n}", i, g.name(f.xml), at(f), part)
			part = fmt.Sprint("part", i)
		}
		parts = append(parts, part)
	}
	if len(parts) == 1 {
		g.line("return value.NewMessage(%s)\n}\n", parts[0])
	} else {
		g.line("return value.NewMessage(\n%s,\n)\n}\n", strings.Join(parts, ",\n"))
	}
}

// element returns the expression for the element of a part that x holds.
func (g *generator) element(f *field, x string) string {
	switch {
	case f.isWildcard():
		return x
	case f.kind == opaque:
		return fmt.Sprintf("%s.WithName(%s)", x, g.name(f.xml))
	case f.kind == structure:
		return fmt.Sprintf("value.Build(%s, %s.Encode)", g.name(f.xml), x)
	case f.isName():
		return fmt.Sprintf("value.Build(%s, func(b *value.Builder) { b.Text(%s) })", g.name(f.xml), f.text(x))
	}
	return fmt.Sprintf("value.Leaf(%s, %s)", g.name(f.xml), f.text(x))
}

func (g *generator) decodeFunction(m *message, at func(*field) string) {
	g.line("func %s(m value.Message) (v %s, err error) {", m.decode, m.typeName())
	g.line("if len(m.Parts) != %d {\nreturn %s, errors.New(%q)\n}", len(m.parts), m.zero(), "it is not a message "+m.Name.Local)
	if m.byAddress() {
		g.line("v = new(%s)", m.holder.name)
	}
	for i, f := range m.parts {
		part := fmt.Sprintf("m.Parts[%d]", i)
		if f.nillable {
			g.line("if !%s.IsNil() {", part)
		}
		if g.assignElement(f, at(f), part); f.nillable {
			g.line("}")
		}
		if f.isChecked() {
			g.line("if err != nil {\nreturn %s, fmt.Errorf(%q, err)\n}", m.zero(), "part "+literal(m.Parts[i].Name)+": %w")
		}
	}
	g.line("return v, nil\n}\n")
}

// literal returns text for a format string that is to print it.
func literal(text string) string { return strings.ReplaceAll(text, "%", "%%") }
