package vm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/value"
)

// Why an operator cannot have a variable.
var (
	ErrNoVariable = errors.New("there is no such variable")
	ErrAmbiguous  = errors.New("several scopes have a variable of that name")
	ErrAway       = errors.New("a branch that can see the variable is running on another host")
)

// Parser is the declaration of a variable, as far as an operator needs it.
type Parser interface {
	// Parse returns the value that a text stands for, in the form that events
	// give. With the name of a part, it returns old with that part replaced.
	Parse(old value.Value, part, text string) (value.Value, error)
}

// Variable returns the variable of a name. Run names the execution that has it,
// and may be 0 if only one does.
func (s *State) Variable(name string, run uint64) (Content, uint64, error) {
	x, slot, err := s.findVariable(name, run)
	if err != nil {
		return Content{}, 0, err
	}
	c := Content{slot, *x.Get(slot)}
	if slot.Name != name {
		c, _ = c.field(name)
	}
	return c, x.serial, nil
}

// findVariable returns the slot of a name, or the one that has it among its [Fields].
func (s *State) findVariable(name string, run uint64) (frame *Execution, slot *Slot, err error) {
	err = fmt.Errorf("%w as %.200q in a scope that is running", ErrNoVariable, name)
	s.root().walk(0, func(x *Execution, _ int) bool {
		if x.site.Layout == nil || name == "" || run != 0 && run != x.serial {
			return true
		}
		variables := x.site.Layout.byKind[VariableSlot]
		i := slices.IndexFunc(variables, func(s *Slot) bool { return s.Name == name })
		if i < 0 {
			i = slices.IndexFunc(variables, func(s *Slot) (has bool) {
				if s.Fields != nil {
					_, has = Content{s, *x.Get(s)}.field(name)
				}
				return has
			})
		}
		switch {
		case i < 0:
		case frame != nil:
			err = fmt.Errorf("%w: choose one by its run, such as %d or %d", ErrAmbiguous, frame.serial, x.serial)
			return false
		default:
			frame, slot, err = x, variables[i], nil
		}
		return true
	})
	return frame, slot, err
}

// Edit is the [Input] by which an operator changes a variable. Its fields are as
// for [State.Variable] and [Parser].
type Edit struct {
	Variable   string
	Run        uint64
	Part, Text string
	// Err is set by the step, to say why the input is refused.
	Err error
}

func (e *Edit) apply(s *State) bool {
	e.Err = e.try(s)
	return e.Err == nil
}

func (e *Edit) try(s *State) error {
	x, slot, err := s.findVariable(e.Variable, e.Run)
	if err != nil {
		return err
	}
	if slot.Parser == nil {
		return fmt.Errorf("%s is kept by the process itself, and cannot be changed", slot.Name)
	}
	if limit := s.env.MaxValueSize; limit > 0 && len(e.Text) > limit {
		return fmt.Errorf("the value is over the limit of %d bytes (limits.variable_size)", limit)
	}
	// A host works on a copy, which would overwrite the change or never see it.
	if !x.walk(0, func(y *Execution, _ int) bool {
		return !slices.ContainsFunc(y.waits, func(w *wait) bool { return w.kind == tripWait })
	}) {
		return ErrAway
	}
	part := e.Part
	if slot.Name != e.Variable {
		if part = e.Variable; e.Part != "" {
			part += "." + e.Part
		}
	}
	v, err := slot.Parser.Parse(*x.Get(slot), part, e.Text)
	if err != nil {
		return err
	}
	x.Stage(slot, v)
	x.Commit()
	return nil
}
