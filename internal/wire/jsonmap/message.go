package jsonmap

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/sample"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// sole returns the part that stands for its whole message, or nil: the only one,
// if its JSON is an object. Any other message is an object of its parts.
func (c *Codec) sole(m *wsdl.Message) *wsdl.Part {
	if len(m.Parts) == 1 && !c.shape(c.typeOf(m.Parts[0])).scalar {
		return m.Parts[0]
	}
	return nil
}

func (c *Codec) typeOf(p *wsdl.Part) *xsd.Type { return cmp.Or(p.Type, c.anyType) }

// Message returns the message of type m that v stands for. The optional parts
// may be left out. An error is an [*Error].
func (c *Codec) Message(v *Value, m *wsdl.Message, mode Mode, optional ...*wsdl.Part) (*value.Message, error) {
	d := &decoder{Codec: c, mode: mode}
	parts := make([]value.Value, len(m.Parts))
	var err error
	if c.sole(m) != nil || len(parts) == 1 && v.Kind != Object {
		parts[0], err = d.part(v, m.Parts[0])
	} else {
		err = d.parts(parts, v, m, optional)
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return nil, e.place(v)
	}
	return &value.Message{Parts: parts}, nil
}

// Part is like [Codec.Message], for one part. If that is an object with one
// field, and a list, then a bare array will do for it.
func (c *Codec) Part(v *Value, p *wsdl.Part, mode Mode) (value.Value, error) {
	if s := c.shape(c.typeOf(p)); v.Kind == Array && len(s.fields) == 1 && s.fields[0].list() {
		v = &Value{Kind: Object, Items: []*Value{{Kind: Array, Key: s.fields[0].key, Items: v.Items}}}
	}
	part, err := (&decoder{Codec: c, mode: mode}).part(v, p)
	if e, ok := errors.AsType[*Error](err); ok {
		return part, e.place(v)
	}
	return part, nil
}

func (d *decoder) parts(parts []value.Value, v *Value, m *wsdl.Message, optional []*wsdl.Part) (err error) {
	if v.Kind != Object {
		return d.errorf(v, "expected an object, found %s", v.describe())
	}
	for _, member := range v.Items {
		switch p := m.Part(member.Key); {
		case p != nil && parts[p.Index].IsSet():
			return d.errorf(member, "it is given twice")
		case p != nil:
			if parts[p.Index], err = d.part(member, p); err != nil {
				return err
			}
		case d.mode != Foreign:
			var names []string
			for _, p := range m.Parts {
				names = append(names, p.Name)
			}
			return d.unknown(member, names)
		}
	}
	for i, p := range m.Parts {
		if !parts[i].IsSet() && !slices.Contains(optional, p) {
			return d.lacks(v, p.Name)
		}
	}
	return nil
}

func (d *decoder) part(v *Value, p *wsdl.Part) (value.Value, error) {
	n, err := d.validElement(v, p)
	if _, invalid := errors.AsType[*xsd.Invalid](err); invalid {
		// Only a second pass notes where each node came from.
		d.sources = map[*tree.Node]*Value{}
		_, err = d.validElement(v, p)
	}
	if invalid, ok := errors.AsType[*xsd.Invalid](err); ok {
		return value.Value{}, d.errorf(cmp.Or(d.sources[invalid.Node], v), "%s", invalid.Message)
	} else if _, placed := errors.AsType[*Error](err); err != nil && !placed {
		return value.Value{}, d.errorf(v, "%v", err)
	} else if err != nil {
		return value.Value{}, err
	}
	return value.OfPart(p, n), nil
}

func (d *decoder) validElement(v *Value, p *wsdl.Part) (*tree.Node, error) {
	n, err := d.element(v, p.Carrier(), p.Type, p.Element != nil && p.Element.Nillable)
	switch {
	case err != nil || d.mode == Foreign || p.Type == nil:
		return n, err
	case p.Element != nil:
		return n, d.schemas.ValidateElement(n, p.Element)
	}
	return n, d.schemas.ValidateType(n, p.Type)
}

// AppendMessage writes a message of type m, without the parts that are not set.
func (c *Codec) AppendMessage(dst []byte, message *value.Message, m *wsdl.Message) []byte {
	var parts []value.Value
	if message != nil {
		parts = message.Parts[:min(len(message.Parts), len(m.Parts))]
	}
	if p := c.sole(m); p != nil && len(parts) == 1 && parts[0].IsSet() {
		return c.Append(dst, parts[0], p.Type)
	}
	dst = append(dst, '{')
	for i, part := range parts {
		if part.IsSet() {
			dst = c.Append(appendKey(dst, m.Parts[i].Name), part, m.Parts[i].Type)
		}
	}
	return append(dst, '}')
}

// Append writes an element or simple value of type t, which is nil if unknown.
func (c *Codec) Append(dst []byte, v value.Value, t *xsd.Type) []byte {
	n := v.Element()
	if n == nil {
		return appendScalar(dst, v.Text(), textType(cmp.Or(t, c.anyType)), nil)
	}
	if global := c.schemas.Element(n.Name()); global != nil && (t == nil || global.Head != nil) {
		t = global.Type
	}
	return c.appendElement(dst, n, t)
}

// Sample returns a made-up message of type m.
func Sample(m *wsdl.Message) *value.Message {
	message := &value.Message{}
	for _, p := range m.Parts {
		if p.Element != nil {
			message.Parts = append(message.Parts, value.Element(sample.Element(p.Element)))
		} else {
			message.Parts = append(message.Parts, value.OfPart(p, sample.OfType(p.Carrier(), p.Type)))
		}
	}
	return message
}

// KnownKeys counts the members of v that a message of type m has a place for.
func (c *Codec) KnownKeys(v *Value, m *wsdl.Message) (n int) {
	sole := c.sole(m)
	for _, member := range v.Items {
		if sole == nil && m.Part(member.Key) != nil || sole != nil && c.shape(c.typeOf(sole)).byKey[member.Key] != nil {
			n++
		}
	}
	return n
}
