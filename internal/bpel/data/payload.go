package data

import (
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Payload ties a message to variables (§10.3.1): to a message variable, or
// part by part. An element variable is the one part of its message.
type Payload struct {
	Message *wsdl.Message
	// Variable is nil if the message goes by Parts.
	Variable *Variable
	Parts    []PartCopy
	// Use is how events show the variables.
	Use event.Use
}

// PartCopy ties one part of a message to a variable.
type PartCopy struct {
	Index int
	Shape Shape
	Place *Place
	// KeepName copies an element as it is, for a variable that stands for the
	// whole message.
	KeepName bool
}

// Load builds the message from its variables.
func (p *Payload) Load(x *vm.Execution) (*value.Message, error) {
	if p.Variable != nil {
		v, err := p.Variable.Whole(x)
		return v.Message(), err
	}
	m := &value.Message{Parts: make([]value.Value, len(p.Message.Parts))}
	for i := range p.Parts {
		part := &p.Parts[i]
		v, err := part.Place.Read(x)
		if err == nil && !part.KeepName {
			v, err = part.Shape.Fit(value.Value{}, v)
		}
		if err != nil {
			return nil, err
		}
		m.Parts[part.Index] = v
	}
	return m, nil
}

// Store writes a message to its variables, to all or none, and reports them.
func (p *Payload) Store(x *vm.Execution, m *value.Message) error {
	if p.Variable != nil {
		x.Set(p.Variable.Slot, value.Of(m))
	}
	var buffer [4]value.Value
	values := buffer[:0]
	for _, part := range p.Parts {
		v := m.Parts[part.Index]
		if !part.KeepName && v.IsSet() {
			var err error
			if v, err = part.Place.Fit(value.Value{}, v); err != nil {
				return err
			}
		}
		values = append(values, v)
	}
	for i, part := range p.Parts {
		x.Set(part.Place.Variable.Slot, values[i])
	}
	p.Report(x)
	return nil
}

// Report makes an event of the payload's variables.
func (p *Payload) Report(x *vm.Execution) {
	if !x.Reporting() {
		return
	}
	var changes []vm.Change
	add := func(v *Variable) {
		changes = append(changes, vm.Change{Use: p.Use, Slot: v.Slot, Value: *x.Get(v.Slot)})
	}
	if p.Variable != nil {
		add(p.Variable)
	}
	for _, part := range p.Parts {
		add(part.Place.Variable)
	}
	x.Report(changes...)
}
