package data

import (
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// Variable is a declared variable (§8.1). It has a Message, or else a Shape.
type Variable struct {
	Slot    *vm.Slot
	Message *wsdl.Message
	Shape
	// Document is the first of the numbers that tell the trees of this
	// variable, one for each part, from every other tree in an expression.
	Document int
	// Blank, if it is not nil, is the message that the first write of a part changes.
	Blank *value.Message
	// Loose lets a part of a simple type keep the elements that are copied to it.
	Loose bool
}

// BlankMessage returns a message whose parts are all empty.
func BlankMessage(m *wsdl.Message) *value.Message {
	blank := &value.Message{}
	for _, part := range m.Parts {
		shape := PartShape(part)
		blank.Parts = append(blank.Parts, shape.orBlank(value.Value{}))
	}
	return blank
}

// message returns the message that a write of a part changes, or nil.
func (v *Variable) message(x *vm.Execution) *value.Message {
	if m := x.Get(v.Slot).Message(); m != nil {
		return m
	}
	return v.Blank
}

// Shape is the declared type of something that is not a message.
type Shape struct {
	// Element is nil if it is declared with a type.
	Element *xsd.Element
	Type    *xsd.Type
	// Root is the name of its element, or that given to the element around the
	// content of a complex type. It is zero for a simple type.
	Root tree.Name
}

// NewShape returns the shape of a variable or part with the given name.
func NewShape(name string, element *xsd.Element, t *xsd.Type) Shape {
	switch {
	case element != nil:
		return Shape{Element: element, Type: element.Type, Root: element.Name}
	case t != nil && t.IsSimple():
		return Shape{Type: t}
	}
	return Shape{Type: t, Root: tree.Name{Local: name}}
}

// PartShape returns the shape of a message part.
func PartShape(p *wsdl.Part) Shape {
	if p.IsElement() {
		return Shape{Element: p.Element, Type: p.Type, Root: p.ElementName}
	}
	return NewShape(p.Name, nil, p.Type)
}

// Simple reports whether values of this shape are text, not elements.
func (s *Shape) Simple() bool { return s.Root.Local == "" }

// Whole returns the variable's value. A message must have all its parts.
func (v *Variable) Whole(x *vm.Execution) (value.Value, error) {
	content := *x.Get(v.Slot)
	if v.Message != nil && len(v.Message.Parts) == 0 && !content.IsSet() {
		return value.Of(&value.Message{}), nil
	}
	if !content.IsSet() {
		return content, uninitialized(v.Slot.Name)
	}
	if m := content.Message(); m != nil {
		for i, part := range m.Parts {
			if !part.IsSet() {
				return content, uninitialized(v.Slot.Name + "." + v.Message.Parts[i].Name)
			}
		}
	}
	return content, nil
}

func uninitialized(name string) error {
	return fault.UninitializedVariable.Errorf("$%s is read before it has a value", name)
}

// Validate checks the variable against its schema (§8.1).
func (v *Variable) Validate(x *vm.Execution, defs *wsdl.Definitions) error {
	content, err := v.Whole(x)
	if err != nil {
		return err
	}
	switch {
	case v.Message != nil:
		err = content.Message().Validate(defs, v.Message)
	case v.Element != nil:
		err = content.ValidateElement(defs.Schemas, v.Element)
	default:
		err = content.ValidateType(defs.Schemas, v.Type)
	}
	if err != nil {
		return fault.InvalidVariables.Errorf("$%s: %v", v.Slot.Name, err)
	}
	return nil
}

// Place is a variable that is no message, or one part of a message variable.
type Place struct {
	Variable *Variable
	Shape
	part     int // -1 for the variable itself
	document int
}

// Place returns the given part of the variable, or the variable itself if the
// part is nil.
func (v *Variable) Place(part *wsdl.Part) *Place {
	if part == nil {
		return &Place{Variable: v, Shape: v.Shape, part: -1, document: v.Document}
	}
	return &Place{Variable: v, Shape: PartShape(part), part: part.Index, document: v.Document + part.Index}
}

func (p *Place) String() string {
	if p.part < 0 {
		return p.Variable.Slot.Name
	}
	return p.Variable.Slot.Name + "." + p.Variable.Message.Parts[p.part].Name
}

// peek returns what the place holds, which may be unset. It must not be
// written through.
func (p *Place) peek(x *vm.Execution) *value.Value {
	v := x.Get(p.Variable.Slot)
	if p.part >= 0 && v.IsSet() {
		return &v.Message().Parts[p.part]
	}
	return v
}

// Read returns what the place holds.
func (p *Place) Read(x *vm.Execution) (value.Value, error) {
	v := p.peek(x)
	if !v.IsSet() {
		return *v, uninitialized(p.String())
	}
	return *v, nil
}

// stage writes v, which has the place's shape, as part of the current change.
func (p *Place) stage(x *vm.Execution, v value.Value) error {
	if v.Kind() != value.NumberKind {
		if err := p.checkSize(v, x.Env()); err != nil {
			return err
		}
	}
	slot := p.Variable.Slot
	if p.part >= 0 {
		v = value.Of(p.Variable.message(x).WithPart(p.part, len(p.Variable.Message.Parts), v))
	}
	x.Stage(slot, v)
	return nil
}

// checkSize stops a loop that doubles a value, which costs nothing until the
// value is sent.
func (p *Place) checkSize(v value.Value, env *vm.Env) error {
	var size, depth int
	if e := v.Element(); e != nil {
		size, depth = e.Weight(), e.Depth()
	} else {
		size = len(v.Text())
	}
	switch {
	case env.MaxValueSize > 0 && size > env.MaxValueSize:
		return fault.Limitf("$%s would pass the limit of %d bytes (limits.variable_size)", p, env.MaxValueSize)
	case env.MaxValueDepth > 0 && depth > env.MaxValueDepth:
		return fault.Limitf("$%s would pass the limit of %d nested elements (limits.variable_depth)", p, env.MaxValueDepth)
	}
	return nil
}
