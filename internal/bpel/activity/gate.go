package activity

import (
	"github.com/tutti/tutti/internal/vm"
)

// Gate stands around an isolated scope whose boundary links cross. A link that
// leaves the scope has no status outside until the scope has ended, and is
// false unless it ended with no fault (§12.8).
type Gate struct {
	vm.Site
	// Awaited are the links that enter from other isolated scopes. The scope
	// takes no lock until they are set, since their sources may need it.
	Awaited []*vm.Slot
	Body    *Scope
	// Each of the Held links is what a source inside sets, in place of the
	// Leaving link of the same index.
	Held, Leaving []*vm.Slot
}

// The phases of a Gate.
const (
	shut         = iota // the scope has not started
	afterSuccess        // it has ended with no fault
	afterFault          // it has handled a fault
)

// Enter implements [vm.Node].
func (g *Gate) Enter(x *vm.Execution) vm.Next { return await(x, g.Awaited, g) }

// LinkSet implements [vm.Joiner].
func (*Gate) LinkSet(x *vm.Execution, _ *vm.Slot, _ bool) bool { return countDown(x) }

// Wake starts the scope, or lets its links out.
func (g *Gate) Wake(x *vm.Execution) vm.Next {
	if x.Phase == shut {
		return x.Run(g.Body)
	}
	for i, link := range g.Leaving {
		status, _ := x.Link(g.Held[i])
		x.SetLink(link, status && x.Phase == afterSuccess)
	}
	return x.Complete()
}

// ChildDone waits for any dead path that the scope has left behind.
func (g *Gate) ChildDone(x, scope *vm.Execution) vm.Next {
	if x.Phase = afterFault; succeeded(scope) {
		x.Phase = afterSuccess
	}
	return await(x, g.Held, g)
}
