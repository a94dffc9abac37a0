package activity

import (
	"github.com/tutti/tutti/internal/vm"
)

// Compensate runs the compensation handlers that are installed in a scope: for
// one child scope, or for all (§12.4.3). Each runs at most once. If one faults,
// those that have not run are uninstalled.
type Compensate struct {
	vm.Site
	// Owner is the frame of the scope whose handler holds the activity.
	Owner *vm.Layout
	// Target is the child scope, or nil for all.
	Target vm.Node
}

// Enter implements [vm.Node].
func (c *Compensate) Enter(x *vm.Execution) vm.Next {
	x.Adopt(x.Frame(c.Owner), c.Target)
	return c.ChildDone(x, nil)
}

// ChildDone compensates the next scope.
func (*Compensate) ChildDone(x, _ *vm.Execution) vm.Next {
	if !x.Keeps() {
		return x.Complete()
	}
	return x.Revive(nextToCompensate(x))
}

// nextToCompensate returns the scope that completed last, unless a peer that
// ran beside it may depend on it through links: that one goes first (§12.5.2).
func nextToCompensate(x *vm.Execution) *vm.Execution {
	var next *vm.Execution
	for kept := range x.Kept() {
		if next == nil {
			next = kept
			continue
		}
		scope := next.Node().(*Scope)
		if !scope.Outlasts || !next.Overlaps(kept) {
			break
		}
		if kept.Node().(*Scope).Rank < scope.Rank {
			next = kept
		}
	}
	return next
}
