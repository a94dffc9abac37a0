package activity

import (
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/vm"
)

// If runs the first branch whose condition holds, if any does (§11.2).
type If struct {
	vm.Site
	// Conditions has one entry for each branch, which is nil for the else.
	Conditions []*data.Expr
	Branches   Branches
}

// Enter implements [vm.Node].
func (n *If) Enter(x *vm.Execution) vm.Next {
	for i, condition := range n.Conditions {
		if condition == nil {
			return n.Branches.take(x, i)
		}
		switch holds, err := condition.Bool(x); {
		case err != nil:
			return x.Throw(err)
		case holds:
			return n.Branches.take(x, i)
		}
	}
	n.Branches.kill(x, none)
	return x.Complete()
}

// ChildDone implements [vm.Parent].
func (*If) ChildDone(x, _ *vm.Execution) vm.Next { return x.Complete() }
