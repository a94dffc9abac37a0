package xsd

import (
	"cmp"
	"fmt"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

func (v *validator) attributes(n *tree.Node, t *Type) *Invalid {
	c := t.compile()
	demanded, wildID := 0, false
	for _, a := range n.Attrs() {
		use := c.use(a.Name())
		var err error
		if use == nil {
			err = v.undeclaredAttribute(n, a, t, &wildID)
		} else {
			err = v.attribute(use.Attribute, a.Text(), n.Scope(), use.Default)
			if use.Required || use.Default != nil {
				demanded++
			}
		}
		if err != nil {
			return v.invalid("%v", err).at(a)
		}
	}
	if demanded < len(c.demanded) {
		return v.absentAttributes(n, c)
	}
	return nil
}

func (v *validator) attribute(a *Attribute, text string, scope *tree.Scope, preset *Default) error {
	value, err := v.value(a.Type.Datatype, text, scope, preset)
	if err == nil && v.watches(a.Name) {
		v.noteAttribute(a.Name, value.Key())
	}
	return err
}

func (v *validator) absentAttributes(n *tree.Node, c *compiledType) *Invalid {
	for _, use := range c.demanded {
		switch {
		case n.AttrNode(use.Name) != nil:
		case use.Required:
			return v.invalid("missing attribute: expected %s", use.Name)
		case v.watches(use.Name) || use.Type.Datatype.Role != datatype.NoRole:
			if err := v.attribute(use.Attribute, use.Default.Text, use.Default.Scope, nil); err != nil {
				return v.invalid("the default of attribute %s: %v", use.Name, err)
			}
		}
	}
	return nil
}

// undeclaredAttribute validates an attribute that t does not list. wildID
// tells whether the element already has such an attribute that is an ID.
func (v *validator) undeclaredAttribute(n, a *tree.Node, t *Type, wildID *bool) error {
	name := a.Name()
	global := v.set.attributes[name]
	switch {
	case global != nil && name.Space == InstanceNamespace:
	case !t.AnyAttribute.Allows(name.Space):
		var names []string
		for _, use := range t.Attributes {
			names = append(names, use.Name.String())
		}
		return fmt.Errorf("unexpected attribute %s: expected %s", name, cmp.Or(oneOf(names), "none"))
	case global == nil && t.AnyAttribute.Process == Strict:
		return fmt.Errorf("unknown attribute %s: expected one that a schema declares", name)
	case global == nil || t.AnyAttribute.Process == Skip:
		v.noteUntyped(a)
		return nil
	case global.Type.isID():
		if *wildID || countIDs(t.Attributes) > 0 {
			return fmt.Errorf("unexpected attribute %s: expected at most one of type xsd:ID", name)
		}
		*wildID = true
	}
	return v.attribute(global, a.Text(), n.Scope(), global.Default)
}

func (t *Type) isID() bool { return t.Datatype != nil && t.Datatype.Role == datatype.ID }

func countIDs(uses []*AttributeUse) (n int) {
	for _, use := range uses {
		if use.Type.isID() {
			n++
		}
	}
	return n
}
