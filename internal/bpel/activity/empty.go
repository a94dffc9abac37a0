package activity

import (
	"github.com/tutti/tutti/internal/vm"
)

// Empty does nothing (§10.8).
type Empty struct{ vm.Site }

// Enter implements [vm.Node].
func (*Empty) Enter(x *vm.Execution) vm.Next { return x.Complete() }

// finish completes x, or throws err if there is one.
func finish(x *vm.Execution, err error) vm.Next {
	if err != nil {
		return x.Throw(err)
	}
	return x.Complete()
}
