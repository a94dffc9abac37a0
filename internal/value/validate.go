package value

import (
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

var (
	errUnset   = errors.New("it has no value")
	errMessage = errors.New("it is a whole message")
)

// Validate checks that m has every part of t, and that each is valid.
func (m *Message) Validate(defs *wsdl.Definitions, t *wsdl.Message) error {
	for i, p := range t.Parts {
		var v Value
		if m != nil && i < len(m.Parts) {
			v = m.Parts[i]
		}
		if err := v.ValidatePart(defs, p); err != nil {
			return err
		}
	}
	return nil
}

// ValidatePart checks v against the element or type of a part. The error
// names the part.
func (v Value) ValidatePart(defs *wsdl.Definitions, p *wsdl.Part) error {
	var err error
	switch {
	case p.Element != nil:
		err = v.ValidateElement(defs.Schemas, p.Element)
	case p.Type != nil:
		err = v.ValidateType(defs.Schemas, p.Type)
	default:
		err = errors.New("no schema defines its element or type")
	}
	if err != nil {
		return fmt.Errorf("part %q: %w", p.Name, err)
	}
	return nil
}

// ValidateElement checks that v is a valid element e, or a valid member of its
// substitution group.
func (v Value) ValidateElement(schemas *xsd.Set, e *xsd.Element) error {
	switch v.kind {
	case Unset:
		return errUnset
	case ElementKind:
		return schemas.ValidateElement(v.Element(), e)
	default:
		return fmt.Errorf("it is not an element %s", e.Name)
	}
}

// ValidateType checks that v is a value of a simple or complex type.
func (v Value) ValidateType(schemas *xsd.Set, t *xsd.Type) error {
	switch {
	case v.kind == Unset:
		return errUnset
	case v.kind == MessageKind:
		return errMessage
	case v.kind == ElementKind:
		return schemas.ValidateType(v.Element(), t)
	case t.IsSimple():
		return t.ValidateText(v.Text(), nil)
	default:
		return schemas.ValidateType(tree.NewElement(tree.Name{Local: "value"}, "", nil, nil, tree.NewText(v.Text())), t)
	}
}
