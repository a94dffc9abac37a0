package activity

import (
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Throw raises a fault (§10.6).
type Throw struct {
	vm.Site
	Fault tree.Name
	// Variable is nil for a fault with no data.
	Variable *data.Variable
}

// Enter implements [vm.Node].
func (t *Throw) Enter(x *vm.Execution) vm.Next {
	f := &value.Fault{Name: t.Fault}
	if v := t.Variable; v != nil {
		var err error
		if f.Data, err = v.Whole(x); err != nil {
			return x.Throw(blame(t.Source, err))
		}
		switch {
		case v.Message != nil:
			f.Type = v.Message.Name
		case v.Element != nil:
			f.Type = v.Element.Name
		}
		x.Report(vm.Change{Use: event.Fault, Slot: v.Slot, Value: f.Data})
	}
	return x.Throw(f)
}

// blame gives a fault that the runtime raises the position of its activity.
// It returns nil for nil.
func blame(activity vm.Source, err error) error {
	if err == nil {
		return nil
	}
	return fault.At(activity.Position(), err)
}

// Rethrow raises again the fault that is being handled, with its data as it
// was thrown (§10.11).
type Rethrow struct {
	vm.Site
	Catch *vm.Layout
}

// Enter implements [vm.Node].
func (r *Rethrow) Enter(x *vm.Execution) vm.Next {
	return x.Throw(x.Frame(r.Catch).Parent().Fault())
}
