package activity

import (
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/vm"
)

// RepeatUntil runs its body, and again until its condition holds (§11.4).
type RepeatUntil struct {
	vm.Site
	Body      vm.Node
	Condition *data.Expr
}

// Enter implements [vm.Node].
func (r *RepeatUntil) Enter(x *vm.Execution) vm.Next { return x.Run(r.Body) }

// ChildDone implements [vm.Parent].
func (r *RepeatUntil) ChildDone(x, _ *vm.Execution) vm.Next {
	done, err := r.Condition.Bool(x)
	if done || err != nil {
		return finish(x, err)
	}
	return x.Run(r.Body)
}
