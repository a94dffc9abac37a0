package flow

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// toMessage builds a WSDL message from a record. A part takes the field that has
// its name or that of its element. Failing that, a lone part is filled from the
// record as a whole.
func toMessage(m *wsdl.Message, record *tree.Node) (*value.Message, error) {
	message := &value.Message{Parts: make([]value.Value, len(m.Parts))}
	for i, part := range m.Parts {
		data := partData(part, record, len(m.Parts) == 1)
		if data == nil {
			return nil, fmt.Errorf("no field is named %q, as a part of message %s is", part.Name, m.Name.Local)
		}
		if part.IsSimple() {
			message.Parts[i] = value.Text(data.Text())
			continue
		}
		name := part.ElementName
		if !part.IsElement() {
			name = tree.Name{Local: part.Name}
		}
		n, err := toElement(name, part.Type, data)
		if err != nil {
			return nil, fmt.Errorf("message %s: %w", m.Name.Local, err)
		}
		message.Parts[i] = value.Element(n)
	}
	return message, nil
}

func partData(part *wsdl.Part, record *tree.Node, lone bool) *tree.Node {
	text := part.Type != nil && part.Type.Content == xsd.SimpleContent
	for _, name := range []string{part.Name, part.ElementName.Local} {
		if n := record.Element(tree.Name{Local: name}); n != nil && (text || isCompound(n)) {
			return n
		}
	}
	switch {
	case lone && !text:
		return record
	case lone && record.Len() == 1:
		return record.Child(0)
	}
	return nil
}

// toElement gives data the names and the order that a type calls for, and leaves
// out what the type has no place for.
func toElement(name tree.Name, t *xsd.Type, data *tree.Node) (*tree.Node, error) {
	if t == nil || t.Content == xsd.SimpleContent {
		return data.WithName(name, "").WithAttrs(nil), nil
	}
	var attrs []*tree.Node
	for _, use := range t.Attributes {
		if n := data.Element(tree.Name{Local: use.Name.Local}); n != nil && (n.Len() > 0 || use.Required) {
			attrs = append(attrs, tree.NewAttr(use.Name, "", n.Text()))
		}
	}
	var children []*tree.Node
	if t.Particle != nil {
		var err error
		if children, err = fill(t.Particle, data, true); err != nil {
			return nil, err
		}
	}
	if t.Content == xsd.MixedContent && !isCompound(data) {
		children = append(children, tree.NewText(data.Text()))
	}
	return tree.NewElement(name, "", nil, attrs, children...), nil
}

// fill returns the elements that a record gives for a particle. An optional one
// whose field is empty is left out.
func fill(p *xsd.Particle, record *tree.Node, required bool) ([]*tree.Node, error) {
	required = required && p.Min > 0
	switch {
	case p.Any != nil:
		return slices.Collect(record.Elements()), nil
	case p.Element != nil:
		return fillElement(p, record, required)
	}
	choice := p.Group.Compositor == xsd.Choice
	var all []*tree.Node
	for _, inner := range p.Group.Particles {
		some, err := fill(inner, record, required && !choice)
		if err != nil {
			return nil, err
		}
		if all = append(all, some...); choice && p.Max == 1 && len(all) > 0 {
			break
		}
	}
	return all, nil
}

func fillElement(p *xsd.Particle, record *tree.Node, required bool) ([]*tree.Node, error) {
	var given []*tree.Node
	for n := range record.Elements() {
		switch repeats := p.Max > 1; {
		case isList(record) && repeats: // the list stands for a wrapper around p
			given = append(given, n)
		case n.Name().Local != p.Element.Name.Local:
		case isList(n) && repeats:
			given = slices.AppendSeq(given, n.Elements())
		case required || n.Text() != "":
			given = append(given, n)
		}
	}
	if len(given) == 0 && required {
		return nil, fmt.Errorf("no field is named %q, as an element that it needs is", p.Element.Name.Local)
	}
	for i, n := range given {
		var err error
		if given[i], err = toElement(p.Element.Name, p.Element.Type, n); err != nil {
			return nil, err
		}
	}
	return given, nil
}

// fromMessage returns a message, which may be nil, as a record. A part is a
// member by its own name and that of its element; a lone part that has members
// is the record itself.
func fromMessage(m *wsdl.Message, message *value.Message) *tree.Node {
	if m == nil || message == nil {
		return element("data")
	}
	var members []*tree.Node
	for i, part := range m.Parts {
		if !message.Parts[i].IsSet() {
			continue
		}
		n := plain(nodeOf(part.Name, message.Parts[i]))
		if len(m.Parts) == 1 && isCompound(n) {
			return renamed(n, "data")
		}
		members = append(members, n)
		if name := part.ElementName.Local; name != "" && m.Part(name) == nil {
			members = append(members, renamed(n, name))
		}
	}
	return element("data", members...)
}
