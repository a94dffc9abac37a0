package activity

import (
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// Scope gives an activity its own variables and handlers (§12). The process is
// a scope too. Its frame holds what it declares, and it keeps its child scopes
// that have completed, until they are compensated or can no longer be.
type Scope struct {
	vm.Site
	Body Branch
	// Initializers give variables their first values (§8.1).
	Initializers []data.Copy
	// Listeners are its OnEvent and OnAlarm handlers.
	Listeners []vm.Node

	// Catches has the catchAll last.
	Catches []*Catch
	// Handlers has a branch for each catch and then, if there is a termination
	// handler, one for that.
	Handlers            Branches
	ExitOnStandardFault bool

	// Compensation is the compensation handler, or nil for the default.
	Compensation vm.Node
	// CompensateAll is the body of each default handler.
	CompensateAll *Compensate
	// Holder is the frame of the scope in which the compensation handler is
	// installed, or nil if nothing could ever call it.
	Holder *vm.Layout
	// Outlasts says that a link leaves from inside it, so a peer that depends on
	// it may complete first. Such a peer has a lower Rank (§12.5.2).
	Outlasts bool
	Rank     int

	// Locks are what an isolated scope shares with others, in an order that
	// all of them keep to, so that they cannot deadlock (§12.8).
	Locks []*vm.Slot
}

// The phases of a Scope.
const (
	opening      = iota // it is taking its locks
	running             // its body runs
	closing             // its body is done, but not all its event handlers
	completed           // it ended with no fault
	handling            // a fault handler runs
	unwinding           // the default fault handler runs
	terminating         // the termination handler runs
	reopening           // it is taking its locks, to be compensated
	compensating        // the compensation handler runs
)

// The words of a Scope.
const (
	locksAsked = iota
	// orphansRaised is 1 once missingReply has been raised for its open requests.
	orphansRaised
)

// succeeded reports whether a scope that has just ended did so with no fault.
func succeeded(scope *vm.Execution) bool { return scope.Phase == completed }

// Enter implements [vm.Node].
func (s *Scope) Enter(x *vm.Execution) vm.Next { return s.Wake(x) }

// Wake takes the locks, and then starts the scope or its compensation.
func (s *Scope) Wake(x *vm.Execution) vm.Next {
	if x.Phase == completed {
		x.Phase, x.Words[locksAsked] = reopening, 0
	}
	for asked := &x.Words[locksAsked]; int(*asked) < len(s.Locks); {
		if *asked++; !x.Lock(s.Locks[*asked-1]) {
			return x.Wait()
		}
	}
	if x.Phase == opening {
		return s.open(x)
	}
	x.Phase = compensating
	if s.Compensation == nil {
		return x.Run(s.CompensateAll)
	}
	return x.Run(s.Compensation)
}

func (s *Scope) open(x *vm.Execution) vm.Next {
	x.Phase = running
	if f := x.Fault(); f != nil { // from the message that started an event handler
		return s.raise(x, f)
	}
	if err := stage(x, s.Initializers); err != nil {
		x.Rollback()
		return x.Throw(fault.ScopeInitializationFailure.Errorf("%v", err))
	}
	x.Commit()
	if len(s.Listeners) == 0 {
		return x.Run(s.Body.Body)
	}
	for _, listener := range s.Listeners {
		x.Spawn(listener)
	}
	x.Spawn(s.Body.Body)
	return x.Wait()
}

// ChildDone implements [vm.Parent].
func (s *Scope) ChildDone(x, child *vm.Execution) vm.Next {
	switch x.Phase {
	case running:
		if child.Node() != s.Body.Body {
			return x.Wait()
		}
		x.Phase = closing
		dismissListeners(x)
		return s.close(x)
	case closing:
		return s.close(x)
	case unwinding:
		return x.Throw(x.Fault())
	}
	// A handler has ended. A terminated scope's fault goes nowhere.
	if f := orphaned(x); f != nil && x.Words[orphansRaised] == 0 {
		return x.Throw(f)
	}
	return x.Complete()
}

func (s *Scope) close(x *vm.Execution) vm.Next {
	if x.Busy() {
		return x.Wait()
	}
	if f := orphaned(x); f != nil {
		x.Words[orphansRaised] = 1
		return s.raise(x, f)
	}
	x.Phase = completed
	s.Handlers.kill(x, none)
	if s.Holder != nil && (s.Compensation != nil || x.Keeps()) {
		return x.CompleteAndKeep(x.Frame(s.Holder))
	}
	return x.Complete()
}

// orphaned returns missingReply if a request would outlive the scope (§12.2).
func orphaned(x *vm.Execution) *value.Fault {
	if slot := x.Unanswered(); slot != nil {
		return fault.MissingReply.Errorf("the request for %s was never answered", slot.Name)
	}
	return nil
}

// raise gives a scope that has no children a fault of its own.
func (s *Scope) raise(x *vm.Execution, f *value.Fault) vm.Next {
	if s.Fatal(x, f) {
		return x.Exit("the process exits on " + f.Error())
	}
	x.SetFault(f)
	return s.Catch(x, f)
}

func active(x *vm.Execution) bool { return x.Phase == running || x.Phase == closing }

// Fatal implements [vm.Catcher].
func (s *Scope) Fatal(x *vm.Execution, f *value.Fault) bool {
	return s.ExitOnStandardFault && active(x) && fault.Exits(f.Name)
}

// Catch runs the fault handler that fits, or else the default one (§12.5).
// A fault from one of the scope's own handlers goes to the scope around it.
func (s *Scope) Catch(x *vm.Execution, f *value.Fault) vm.Next {
	if !active(x) {
		return x.Throw(f)
	}
	if i := choose(s.Catches, f); i != none {
		x.Phase = handling
		s.Body.Dead.kill(x)
		return s.Handlers.take(x, i)
	}
	if x.Phase = unwinding; x.Keeps() {
		return x.Run(s.CompensateAll)
	}
	return x.Throw(f)
}

// Shielded lets a scope that has faulted finish handling its fault (§12.6).
func (*Scope) Shielded(x *vm.Execution) bool {
	return x.Phase == handling || x.Phase == unwinding || active(x) && x.Fault() != nil
}

// Terminate runs the termination handler, or else the default one (§12.6).
func (s *Scope) Terminate(x *vm.Execution) vm.Next {
	if !active(x) {
		return x.Complete()
	}
	x.Phase = terminating
	if len(s.Handlers) > len(s.Catches) {
		return x.Run(s.Handlers[len(s.Catches)].Body)
	}
	if x.Keeps() {
		return x.Run(s.CompensateAll)
	}
	return x.Complete()
}
