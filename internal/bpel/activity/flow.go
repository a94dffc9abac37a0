package activity

import (
	"github.com/tutti/tutti/internal/vm"
)

// Flow runs activities side by side and ends with the last of them (§11.6).
// Its frame holds its links.
type Flow struct {
	vm.Site
	Body   []vm.Node
	Spread Spread
}

// Enter implements [vm.Node].
func (f *Flow) Enter(x *vm.Execution) vm.Next {
	if len(x.Env().Hosts) > 0 {
		return f.spread(x)
	}
	for _, n := range f.Body {
		x.Spawn(n)
	}
	return f.ChildDone(x, nil)
}

// ChildDone implements [vm.Parent].
func (*Flow) ChildDone(x, _ *vm.Execution) vm.Next {
	if x.Busy() {
		return x.Wait()
	}
	return x.Complete()
}
