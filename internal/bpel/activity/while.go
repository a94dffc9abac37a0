package activity

import (
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/vm"
)

// While repeats its body for as long as its condition holds (§11.3).
type While struct {
	vm.Site
	Condition *data.Expr
	Body      vm.Node
}

// Enter implements [vm.Node].
func (w *While) Enter(x *vm.Execution) vm.Next { return w.ChildDone(x, nil) }

// ChildDone implements [vm.Parent].
func (w *While) ChildDone(x, _ *vm.Execution) vm.Next {
	again, err := w.Condition.Bool(x)
	if again {
		return x.Run(w.Body)
	}
	return finish(x, err)
}
