package data

import (
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// From gives the source of a copy. It is unset if nothing is selected.
type From func(*vm.Execution) (value.Value, error)

// To stages the writing of a copy's source.
type To func(*vm.Execution, value.Value) error

// Copy is one copy of an assign, or a variable's initial value (§8.4).
type Copy struct {
	From          From
	To            To
	IgnoreMissing bool
	fault.Origin
}

// Stage does the copy as part of the execution's current change.
func (c *Copy) Stage(x *vm.Execution) error {
	v, err := c.From(x)
	switch {
	case err != nil:
	case v.IsSet():
		err = c.To(x, v)
	case !c.IgnoreMissing:
		err = fault.SelectionFailure.Errorf("<from> selects no node")
	}
	if err != nil {
		return c.Blame(err)
	}
	return nil
}

// SkipUnset is a source that, in place of reading a variable that has no value,
// makes its copy do nothing. It returns the target to go with it.
func SkipUnset(from From, to To) (From, To) {
	skip := value.Of(&value.Message{})
	return func(x *vm.Execution) (value.Value, error) {
			v, err := from(x)
			if err != nil && fault.Of(err).Name == fault.UninitializedVariable.Name() {
				return skip, nil
			}
			return v, err
		}, func(x *vm.Execution, v value.Value) error {
			if v.Message() == skip.Message() {
				return nil
			}
			return to(x, v)
		}
}

// FromValue copies a literal.
func FromValue(v value.Value) From {
	return func(*vm.Execution) (value.Value, error) { return v, nil }
}

// FromExpr copies the result of an expression.
func FromExpr(code xpath.Code) From {
	if number := code.Number; code.Type == xpath.NumberType {
		return func(x *vm.Execution) (value.Value, error) {
			f, err := number(x.Context())
			return value.Number(f), err
		}
	}
	return func(x *vm.Execution) (value.Value, error) { return selectValue(&code, x.Context()) }
}

// FromMessage copies a whole message, with whichever parts it has.
func FromMessage(v *Variable) From {
	return func(x *vm.Execution) (value.Value, error) {
		if m := *x.Get(v.Slot); m.IsSet() {
			return m, nil
		}
		return v.Whole(x)
	}
}

// FromQuery copies what a query selects in a place, or all of it if q is nil.
func FromQuery(p *Place, q *Query) From {
	if q == nil {
		return p.Read
	}
	return func(x *vm.Execution) (value.Value, error) {
		v, err := p.Read(x)
		if err != nil {
			return v, err
		}
		c := x.Context()
		q.enter(c, v, p.document)
		return selectValue(&q.Code, c)
	}
}

// ToMessage writes a whole message. The compiler has matched the types.
func ToMessage(v *Variable) To {
	return func(x *vm.Execution, m value.Value) error {
		x.Stage(v.Slot, m)
		return nil
	}
}

// ToFault is the target of a copy that can only fail.
func ToFault(f *value.Fault) To {
	return func(*vm.Execution, value.Value) error { return f }
}
