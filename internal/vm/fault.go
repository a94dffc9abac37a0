package vm

import (
	"errors"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Catcher is a node at which the faults of everything inside it stop.
type Catcher interface {
	// Fatal reports whether f must end the instance at once, as Exit does.
	Fatal(x *Execution, f *value.Fault) bool
	// Catch is called once all children of x have been terminated.
	Catch(x *Execution, f *value.Fault) Next
}

// Terminator is a node that has a say in its own termination. However it then
// ends, it counts as terminated, and a fault that it throws goes nowhere.
type Terminator interface {
	// Shielded reports whether x must be left to finish what it is doing.
	Shielded(x *Execution) bool
	// Terminate is called, unless x is shielded, once all its children have
	// been terminated.
	Terminate(x *Execution) Next
}

// Throw raises a fault from x, to the nearest Catcher around it. An error
// that holds no [value.Fault] is raised as tt:error.
func (x *Execution) Throw(err error) Next {
	f, ok := errors.AsType[*value.Fault](err)
	if !ok {
		f = value.Faultf(tree.Name{Space: value.Namespace, Local: "error"}, "%v", err)
	}
	return Next{op: opThrow, fault: f}
}

// Exit ends the instance at once. No Catcher or Terminator is called.
func (x *Execution) Exit(reason string) Next {
	return Next{op: opExit, fault: terminatedFault(reason)}
}

func terminatedFault(reason string) *value.Fault {
	return &value.Fault{Name: tree.Name{Space: value.Namespace, Local: "instanceTerminated"}, Reason: reason}
}

// Interrupt terminates the children of x, and then calls Wake.
func (x *Execution) Interrupt() Next {
	x.state.drain(x)
	return Next{}
}

// Fault returns the fault that x last caught or was given, or nil.
func (x *Execution) Fault() *value.Fault { return x.fault }

// SetFault gives x a fault to remember.
func (x *Execution) SetFault(f *value.Fault) {
	x.fault = f
	x.touch()
}

// Terminating reports whether x is being terminated, or is terminating its
// children. Nothing may be spawned under it then.
func (x *Execution) Terminating() bool { return x.is(draining) }

func (s *State) throw(x *Execution, f *value.Fault) {
	if x.is(doomed) {
		x.CancelWaits()
		s.drain(x)
		return
	}
	for {
		x.flags |= faulted
		x.touch()
		if x = x.parent; x == nil {
			s.finish(Faulted, f)
			return
		}
		if _, catches := x.site.node.(Catcher); catches || x.is(doomed) {
			break
		}
	}
	x.fault = f
	if c, catches := x.site.node.(Catcher); catches {
		if c.Fatal(x, f) {
			x.flags |= draining
			s.finish(Terminated, terminatedFault("the process exits on "+f.Error()))
			return
		}
		if x.is(ghost) {
			s.escape(x)
			return
		}
		x.flags |= catching
	}
	x.CancelWaits()
	s.drain(x)
}

// drain terminates the children of x, and has drained called after the last.
func (s *State) drain(x *Execution) {
	x.flags |= draining
	x.touch()
	x.queued.leave()
	for child := range x.children.all() {
		s.terminate(child)
	}
	if !x.Busy() {
		s.urgent.push(&x.queued, x)
	}
}

func (s *State) terminate(x *Execution) {
	if x.is(doomed) {
		return
	}
	x.flags |= doomed
	x.touch()
	if x.is(away) && s.recall(x) {
		return
	}
	if t := x.terminator(); t != nil && t.Shielded(x) {
		x.flags |= spared
		return
	}
	x.flags &^= catching
	x.CancelWaits()
	s.drain(x)
}

// terminator returns the node of x if it still has a say in its termination.
func (x *Execution) terminator() Terminator {
	if x.flags&(started|faulted|spared) != started {
		return nil
	}
	t, _ := x.site.node.(Terminator)
	return t
}

func (s *State) drained(x *Execution) Next {
	x.flags &^= draining
	if x.is(catching) {
		x.flags &^= catching
		return x.site.node.(Catcher).Catch(x, x.fault)
	}
	if !x.is(doomed) {
		return x.site.node.(Waker).Wake(x)
	}
	if t := x.terminator(); t != nil {
		x.flags |= spared
		return t.Terminate(x)
	}
	return x.Complete()
}

// cause returns the fault for which x is being ended, or nil.
func (s *State) cause(x *Execution) *value.Fault {
	if s.fault != nil {
		return s.fault
	}
	return s.caught(x)
}

// caught returns the fault that has stopped at an execution around x, or else
// the one that has ended the instance.
func (s *State) caught(x *Execution) *value.Fault {
	for x = x.parent; x != nil; x = x.parent {
		if x.is(draining) && x.fault != nil {
			return x.fault
		}
	}
	return s.fault
}
