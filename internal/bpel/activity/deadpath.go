package activity

import (
	"github.com/tutti/tutti/internal/vm"
)

// Dead is what must happen once an activity can no longer run or finish: every
// link that leaves it and has no status becomes false (§11.6.2).
type Dead struct {
	// Links become false at once.
	Links []*vm.Slot
	// If links enter the activity too, what lies behind it must not overtake
	// what lies before it. Then Path does the work, as a child of Flow.
	Path *DeadPath
	Flow *vm.Layout
}

func (d *Dead) kill(x *vm.Execution) {
	for _, link := range d.Links {
		x.SetLink(link, false)
	}
	if d.Path == nil {
		return
	}
	// If the flow is being terminated, the scope that does so sees to the links.
	if flow := x.Frame(d.Flow); !flow.Terminating() {
		flow.Spawn(d.Path)
	}
}

// DeadPath is the shadow of an activity that will not run. It keeps the order
// that the activity's links and sequences impose, and does nothing else.
type DeadPath struct {
	vm.Site
	Targets, Sources []*vm.Slot
	// Inside are the shadows of the activities within, run in turn if Ordered.
	Inside  []vm.Node
	Ordered bool
	// Last are the links that leave an isolated scope. They wait for Inside.
	Last []*vm.Slot
}

// Enter implements [vm.Node].
func (d *DeadPath) Enter(x *vm.Execution) vm.Next { return await(x, d.Targets, d) }

// LinkSet implements [vm.Joiner].
func (*DeadPath) LinkSet(x *vm.Execution, _ *vm.Slot, _ bool) bool { return countDown(x) }

// Wake implements [vm.Waker].
func (d *DeadPath) Wake(x *vm.Execution) vm.Next {
	for _, link := range d.Sources {
		x.SetLink(link, false)
	}
	if !d.Ordered {
		for _, n := range d.Inside {
			x.Spawn(n)
		}
	}
	return d.ChildDone(x, nil)
}

// ChildDone implements [vm.Parent].
func (d *DeadPath) ChildDone(x, _ *vm.Execution) vm.Next {
	if d.Ordered {
		return runNext(x, d.Inside)
	}
	if x.Busy() {
		return x.Wait()
	}
	for _, link := range d.Last {
		x.SetLink(link, false)
	}
	return x.Complete()
}

// Branch is an activity that may not be the one to run.
type Branch struct {
	Body vm.Node
	Dead Dead
}

// Branches are alternatives, of which at most one runs.
type Branches []Branch

// none is the index of no branch.
const none = -1

// take runs one branch and gives up the others.
func (bs Branches) take(x *vm.Execution, chosen int) vm.Next {
	bs.kill(x, chosen)
	return x.Run(bs[chosen].Body)
}

func (bs Branches) kill(x *vm.Execution, except int) {
	for i := range bs {
		if i != except {
			bs[i].Dead.kill(x)
		}
	}
}
