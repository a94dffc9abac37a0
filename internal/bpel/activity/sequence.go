package activity

import (
	"github.com/tutti/tutti/internal/vm"
)

// Sequence runs activities one after another (§11.1).
type Sequence struct {
	vm.Site
	Body []vm.Node
}

// Enter implements [vm.Node].
func (s *Sequence) Enter(x *vm.Execution) vm.Next { return runNext(x, s.Body) }

// ChildDone implements [vm.Parent].
func (s *Sequence) ChildDone(x, _ *vm.Execution) vm.Next { return runNext(x, s.Body) }

// runNext runs the next of the nodes. The phase counts those that have begun.
func runNext(x *vm.Execution, nodes []vm.Node) vm.Next {
	if x.Phase == len(nodes) {
		return x.Complete()
	}
	x.Phase++
	return x.Run(nodes[x.Phase-1])
}
