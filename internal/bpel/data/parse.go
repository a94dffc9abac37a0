package data

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// Parser reads what an operator gives a variable, and holds it to its schema.
type Parser struct {
	*Variable
	Schemas *xsd.Set
}

// Parse implements [vm.Parser].
func (p Parser) Parse(old value.Value, part, text string) (value.Value, error) {
	switch {
	case p.Message == nil && part != "":
		return old, fmt.Errorf("$%s is not a message, and has no parts", p.Slot.Name)
	case p.Message == nil:
		return p.read(p.Shape, text)
	case part != "":
		return p.withPart(old, part, func(s Shape) (value.Value, error) { return p.read(s, text) })
	}
	message, err := parseElement(text)
	if err != nil || message.Name() != (tree.Name{Local: "message"}) {
		hint := fmt.Errorf("$%s is a message: name one of its parts (%s), or give <message> with a child for each",
			p.Slot.Name, strings.Join(p.Slot.Parts, ", "))
		return old, errors.Join(hint, err)
	}
	v := value.Of(&value.Message{Parts: make([]value.Value, len(p.Message.Parts))})
	for child := range message.Elements() {
		if v, err = p.withPart(v, child.Name().Local, func(s Shape) (value.Value, error) { return p.unwrap(s, child) }); err != nil {
			return old, err
		}
	}
	return v, nil
}

func (p Parser) withPart(old value.Value, name string, read func(Shape) (value.Value, error)) (value.Value, error) {
	i := slices.Index(p.Slot.Parts, name)
	if i < 0 {
		return old, fmt.Errorf("$%s has no part %.200q: it has %s", p.Slot.Name, name, strings.Join(p.Slot.Parts, ", "))
	}
	v, err := read(PartShape(p.Message.Parts[i]))
	if err != nil {
		return old, fmt.Errorf("part %s: %w", name, err)
	}
	return value.Of(old.Message().WithPart(i, len(p.Message.Parts), v)), nil
}

// unwrap reads the content of the element that stands for a part.
func (p Parser) unwrap(s Shape, wrapper *tree.Node) (value.Value, error) {
	switch inner := slices.Collect(wrapper.Elements()); {
	case s.Simple() && len(inner) == 0:
		return p.valid(s, value.Text(wrapper.Text()))
	case !s.Simple() && len(inner) == 1:
		return p.valid(s, value.Element(inner[0]))
	case s.Simple():
		return value.Value{}, errors.New("it must hold text")
	}
	return value.Value{}, errors.New("it must hold one element")
}

func (p Parser) read(s Shape, text string) (value.Value, error) {
	if !utf8.ValidString(text) {
		return value.Value{}, errors.New("the value is not UTF-8")
	}
	for _, r := range text {
		if !tree.IsChar(r) {
			return value.Value{}, fmt.Errorf("XML cannot hold the character %U", r)
		}
	}
	if s.Simple() {
		return p.valid(s, value.Text(text))
	}
	e, err := parseElement(text)
	if err != nil {
		return value.Value{}, err
	}
	return p.valid(s, value.Element(e))
}

func (p Parser) valid(s Shape, v value.Value) (value.Value, error) {
	switch {
	case s.Element != nil:
		return v, v.ValidateElement(p.Schemas, s.Element)
	case s.Type != nil:
		return v, v.ValidateType(p.Schemas, s.Type)
	}
	return v, nil
}

func parseElement(text string) (*tree.Node, error) {
	d, err := tree.Parse("value", []byte(text), tree.Options{Charset: "utf-8"})
	if err != nil {
		return nil, err
	}
	return d.Root(), nil
}
