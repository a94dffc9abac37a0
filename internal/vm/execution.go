package vm

import (
	"iter"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// Execution is one run of a node. Its memory is reused once it has ended, so
// a node must keep no pointer to it.
type Execution struct {
	// Phase and Words are the node's own, and are stored. They may be written
	// while the machine is calling this execution's node, or before it starts.
	Phase int
	Words [4]int64

	state  *State
	site   *Site
	serial uint64 // unique within the instance, and ascending
	index  int    // in the table of executions
	page   *page
	flags  flags

	parent   *Execution
	sibling  entry[Execution] // in the parent's children or kept
	children list[Execution]
	kept     list[Execution]
	ended    uint64 // for a kept execution, a serial taken as it completed

	queued entry[Execution] // in State.ready or State.urgent
	ticket uint64           // its order in State.ready

	outer  *Execution // the nearest frame around it
	slots  []value.Value
	queues []list[wait] // who waits on each slot; made on first use

	waits []*wait
	fault *value.Fault

	host   string // the one that it is placed on, or "" for home
	shares []Share
}

// flags are part of the stored format.
type flags uint16

const (
	started  flags = 1 << iota // Enter has been called
	draining                   // its children are being terminated
	catching                   // and after that it gets a fault
	doomed                     // it is being terminated
	faulted                    // a fault passed through it
	spared                     // it has had its say in its termination
	dormant                    // it completed and is kept
	revived                    // it was kept and runs again
	away                       // it is shipped, and its one wait is its trip
	ghost                      // it stands for an execution at home; see visit
	placed                     // in the store only: its placement follows
)

func (x *Execution) is(f flags) bool { return x.flags&f != 0 }

// Next tells the machine what an execution does now. The methods of Execution
// that return one take effect only when the node returns it.
type Next struct {
	op     op
	site   *Site
	holder *Execution
	fault  *value.Fault
}

type op uint8

const (
	opWait op = iota
	opRun
	opComplete
	opThrow
	opExit
)

// Run starts n as a child and goes on with it at once.
func (x *Execution) Run(n Node) Next { return Next{op: opRun, site: n.site()} }

// Wait leaves the execution until something that it asked for happens.
func (x *Execution) Wait() Next { return Next{} }

// Complete ends the execution, which must have no children left.
func (x *Execution) Complete() Next { return Next{op: opComplete} }

// Yield lets other ready work go first, and then calls Wake.
func (x *Execution) Yield() Next {
	x.state.enqueue(x)
	return Next{}
}

// Spawn adds a child that starts when the work that is ready now has had its
// turn. Its slots can be set meanwhile.
func (x *Execution) Spawn(n Node) *Execution {
	child := x.state.create(x, n.site())
	x.state.enqueue(child)
	return child
}

// Dismiss removes an execution of an implied node that has no children,
// telling no one.
func (x *Execution) Dismiss() { x.state.discard(x) }

// Node returns the node that x runs.
func (x *Execution) Node() Node { return x.site.node }

// Serial returns a number that no other execution of the instance has had.
func (x *Execution) Serial() uint64 { return x.serial }

// Site returns the place in the source of the node that x runs.
func (x *Execution) Site() *Site { return x.site }

// Started reports whether the node of x has been entered.
func (x *Execution) Started() bool { return x.is(started) }

// Parent returns the execution that x is a child of.
func (x *Execution) Parent() *Execution { return x.parent }

// Children yields the children that have not ended, oldest first.
func (x *Execution) Children() iter.Seq[*Execution] { return x.children.all() }

// Busy reports whether x has a child that has not ended.
func (x *Execution) Busy() bool { return x.children.len > 0 }

// Env returns the surroundings of the current step.
func (x *Execution) Env() *Env { return x.state.env }

// Now returns the time of the step. It implements [xpath.Clock].
func (x *Execution) Now() time.Time { return x.state.env.Now }

// Context returns the context, with no context node, in which x evaluates an
// expression. Its Env is x. It is valid until the next call.
func (x *Execution) Context() *xpath.Context {
	c := &x.state.context
	*c = xpath.Context{} // Filled in place, which is quicker than copying a literal.
	c.Env, c.Budget = x, xpath.Budget(x.state.env.MaxWork)
	return c
}

// create makes an execution of site under parent, which is nil for the root.
func (s *State) create(parent *Execution, site *Site) *Execution {
	x := s.allocate()
	x.site, x.serial, x.parent = site, s.nextSerial(), parent
	if parent != nil {
		parent.children.push(&x.sibling, x)
		x.outer, x.host = parent.outer, parent.host
		if parent.site.Layout != nil {
			x.outer = parent
		}
	}
	if site.Layout != nil {
		x.slots = make([]value.Value, len(site.Layout.slots))
	}
	return x
}

// enqueue makes x ready: to be entered if it has not started, else woken.
func (s *State) enqueue(x *Execution) {
	if x.queued.list == nil {
		x.ticket = s.nextSerial()
		s.ready.push(&x.queued, x)
		x.touch()
	}
}

// run works until nothing is ready or the budget is spent. Terminations go
// first, and only a debugger puts them off, so none is pending between steps.
func (s *State) run() {
	for s.status == Running {
		x := s.urgent.first()
		if x == nil && s.budget > 0 {
			x = s.ready.first()
		}
		if x == nil {
			return
		}
		x.queued.leave()
		x.touch()
		switch {
		case x.is(draining):
			s.proceed(x, s.drained(x))
		case x.is(away):
			s.proceed(x, s.attend(x))
		case x.is(started):
			s.budget--
			s.proceed(x, x.site.node.(Waker).Wake(x))
		default:
			s.proceed(x, s.enter(x))
		}
	}
}

func (s *State) enter(x *Execution) Next {
	if s.debug != nil && s.haltsToEnter(x) {
		return Next{}
	}
	s.budget--
	x.flags |= started
	if s.reports(x) {
		s.log.start(x)
	}
	return x.site.node.Enter(x)
}

// proceed follows one thread of control, down into children and back up to
// parents, until it waits. It is a loop, so no process can exhaust the stack.
func (s *State) proceed(x *Execution, next Next) {
	for {
		switch next.op {
		case opWait:
			return
		case opRun:
			x = s.create(x, next.site)
			if s.budget <= 0 {
				s.enqueue(x)
				return
			}
			next = s.enter(x)
		case opComplete:
			parent := x.parent
			if parent == nil {
				s.finish(Completed, nil)
				return
			}
			x, next = parent, s.complete(x, next.holder)
		case opThrow:
			if s.debug == nil || !s.haltsToThrow(x, next.fault) {
				s.throw(x, next.fault)
			}
			return
		case opExit:
			s.finish(Terminated, next.fault)
			return
		}
	}
}

// complete ends x, or keeps it under holder, and returns its parent's move.
func (s *State) complete(x, holder *Execution) Next {
	if x.Busy() {
		panic("vm: " + x.site.Kind + " completed before its children")
	}
	if s.reports(x) {
		s.reportEnd(x)
	}
	parent := x.parent
	parent.touch()
	x.sibling.leave()
	keep := holder != nil && !x.is(doomed)
	if keep {
		s.keep(x, holder)
	} else {
		s.release(x)
	}
	var next Next
	switch {
	case !parent.is(draining | ghost):
		next = parent.site.parent.ChildDone(parent, x)
	case parent.is(ghost):
		s.leave(x)
	case !parent.Busy():
		next = s.drained(parent)
	}
	if !keep {
		s.free(x)
	}
	return next
}

// reports says whether the start and end of x are events.
func (s *State) reports(x *Execution) bool {
	return s.env.Level >= event.LevelActivity && x.site.Role == 0 && x.parent != nil &&
		x.flags&(started|dormant|revived) == started
}

func (s *State) reportEnd(x *Execution) {
	switch {
	case x.is(faulted):
		s.log.activityFault(x, s.caught(x))
	case x.is(doomed):
		s.log.activity(activityTerminated, x)
	default:
		s.log.activity(activityEnded, x)
	}
}

// release gives up all that x has asked for or holds.
func (s *State) release(x *Execution) {
	x.queued.leave()
	for len(x.waits) > 0 {
		s.cancel(x.waits[len(x.waits)-1])
	}
	for x.kept.len > 0 {
		s.discard(x.kept.first())
	}
	if x.slots != nil {
		s.abandonRequests(x)
		s.releaseKeys(x)
		s.closeSessions(x)
	}
}

// discard removes x and everything under it, running none of it.
func (s *State) discard(x *Execution) {
	if x.is(away) && s.env.Level >= event.LevelActivity {
		s.graft(x) // so that each activity that was reported to start is reported to end
	}
	for x.Busy() {
		s.discard(x.children.first())
	}
	x.flags |= doomed
	if s.reports(x) {
		s.reportEnd(x)
	}
	s.release(x)
	x.sibling.leave()
	s.free(x)
}
