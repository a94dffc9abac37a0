package flow

import (
	"fmt"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// sequence runs the entry, transition or exit actions of a state in order, as
// their guards allow. Its phase counts the actions that have had their turn.
type sequence struct {
	vm.Site
	state   *state
	actions []*action
}

// The words of a sequence.
const (
	// wordRedirect holds, if a guard has changed the target, 1 + the index of the new one.
	wordRedirect = iota
	// wordGuard holds the index of the guard before which the debugger has stopped.
	wordGuard
)

// Enter implements [vm.Node].
func (q *sequence) Enter(x *vm.Execution) vm.Next { return q.next(x) }

// ChildDone implements [vm.Parent].
func (q *sequence) ChildDone(x, _ *vm.Execution) vm.Next { return q.next(x) }

// Wake implements [vm.Waker].
func (q *sequence) Wake(x *vm.Execution) vm.Next { return q.next(x) }

func (q *sequence) next(x *vm.Execution) vm.Next {
	for x.Phase < len(q.actions) && x.Words[wordRedirect] == 0 {
		a := q.actions[x.Phase]
		verdict, halted, err := decide(x, a)
		if halted {
			return x.Wait()
		}
		if x.Phase, x.Words[wordGuard] = x.Phase+1, 0; err != nil {
			// The action fails in its guard's stead, so that events show it.
			x.Spawn(a).SetFault(faultOf(err))
			return x.Wait()
		}
		if verdict.target != nil {
			x.Words[wordRedirect] = 1 + int64(verdict.target.index)
		}
		switch verdict.effect {
		case proceed, skipConditions, execAndChangeState:
			return x.Run(a)
		case skipAction, changeState:
			x.Skip(a)
		case skipAllActions:
			x.Skip(a)
			return q.finish(x)
		case abortProcess:
			reason := a.source.blame(fmt.Errorf("a guard of %s aborted the flow", a))
			return q.state.machine.abort(x, reason.Error())
		}
	}
	return q.finish(x)
}

// finish leaves out the actions that have not had their turn.
func (q *sequence) finish(x *vm.Execution) vm.Next {
	for _, a := range q.actions[x.Phase:] {
		x.Skip(a)
	}
	return x.Complete()
}

// Fatal implements [vm.Catcher].
func (*sequence) Fatal(*vm.Execution, *value.Fault) bool { return false }

// Catch implements [vm.Catcher]. The failure of an action is its error event,
// and aborts the flow unless the state takes that.
func (q *sequence) Catch(x *vm.Execution, f *value.Fault) vm.Next {
	a := q.actions[x.Phase-1]
	name := a.event(errorEvent)
	if !a.listens(name) {
		reason := f.Reason // that of a sub-flow, which says where it began
		if _, nested := a.behaviour.(*subflow); !nested || f.Name != faultName(abortedFault) {
			reason = fmt.Sprintf("%s failed: %s", a, describe(f))
		}
		return q.state.machine.abort(x, reason)
	}
	e := newEvent(name, faultData(f), attribute("fault", f.Name.Local), attribute("reason", f.Reason))
	if err := a.record(x, e); err != nil {
		return q.state.machine.abort(x, err.Error())
	}
	return q.next(x)
}
