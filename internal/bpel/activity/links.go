package activity

import (
	"slices"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/vm"
)

// Linked stands around an activity that is the target or source of links. It
// waits for the incoming ones, runs or skips the activity, and sets the
// outgoing ones (§11.6).
type Linked struct {
	vm.Site
	Targets []*vm.Slot
	// Condition is the join condition, or nil for "any link is true".
	Condition *data.Expr
	Suppress  bool
	Body      vm.Node
	Sources   []Source
	// Inside is what else cannot run if the activity is skipped.
	Inside Dead
}

// Source is an outgoing link.
type Source struct {
	Link *vm.Slot
	// Condition is the transition condition, or nil for true.
	Condition *data.Expr
	// On is the only outcome for which the link can be true.
	On syntax.Outcome
}

// Enter implements [vm.Node].
func (l *Linked) Enter(x *vm.Execution) vm.Next { return await(x, l.Targets, l) }

// WouldWait implements [vm.Hesitant].
func (l *Linked) WouldWait(x *vm.Execution) bool {
	return slices.ContainsFunc(l.Targets, func(link *vm.Slot) bool { return !x.Get(link).IsSet() })
}

// LinkSet implements [vm.Joiner].
func (*Linked) LinkSet(x *vm.Execution, _ *vm.Slot, _ bool) bool { return countDown(x) }

// Wake decides the join, once every incoming link has a status.
func (l *Linked) Wake(x *vm.Execution) vm.Next {
	satisfied, err := l.satisfied(x)
	switch {
	case err != nil:
		return x.Throw(err)
	case satisfied:
		return x.Run(l.Body)
	}
	return l.unsatisfied(x)
}

func (l *Linked) satisfied(x *vm.Execution) (bool, error) {
	if l.Condition != nil {
		return l.Condition.Bool(x)
	}
	for _, link := range l.Targets {
		if status, _ := x.Link(link); status {
			return true, nil
		}
	}
	return len(l.Targets) == 0, nil
}

func (l *Linked) unsatisfied(x *vm.Execution) vm.Next {
	if x.Halt(vm.AtJoin, l.Number, 0) {
		return x.Wait()
	}
	x.Note(event.JoinUnsatisfied, "")
	if !l.Suppress && !l.has(syntax.OnUnsatisfied) {
		return x.Throw(fault.JoinFailure.Errorf("the join condition of %s is false", l.Source.Path()))
	}
	return l.skip(x, syntax.OnUnsatisfied)
}

// has reports whether the activity has a link for an outcome.
func (l *Linked) has(outcome syntax.Outcome) bool {
	return slices.ContainsFunc(l.Sources, func(s Source) bool { return s.On == outcome })
}

// skip ends without running the activity.
func (l *Linked) skip(x *vm.Execution, outcome syntax.Outcome) vm.Next {
	x.Skip(l.Body)
	l.Inside.kill(x)
	return l.leave(x, outcome)
}

// ChildDone implements [vm.Parent].
func (l *Linked) ChildDone(x, _ *vm.Execution) vm.Next { return l.leave(x, syntax.OnCompletion) }

// leave sets the outgoing links, in order.
func (l *Linked) leave(x *vm.Execution, outcome syntax.Outcome) vm.Next {
	for _, s := range l.Sources {
		status := s.On == outcome
		if status && s.Condition != nil {
			var err error
			if status, err = s.Condition.Bool(x); err != nil {
				return x.Throw(err)
			}
		}
		x.SetLink(s.Link, status)
	}
	return x.Complete()
}

// unsetLinks is the word in which a node counts the links that it watches.
const unsetLinks = 0

// watch watches those of the links that have no status.
func watch(x *vm.Execution, links []*vm.Slot) {
	for _, link := range links {
		if _, set := x.Link(link); !set {
			x.Watch(link)
			x.Words[unsetLinks]++
		}
	}
}

// await has the node of x woken once all the links have a status.
func await(x *vm.Execution, links []*vm.Slot, node vm.Waker) vm.Next {
	if watch(x, links); x.Words[unsetLinks] > 0 {
		return x.Wait()
	}
	return node.Wake(x)
}

// countDown notes that a watched link is set, and reports whether it was the last.
func countDown(x *vm.Execution) bool {
	x.Words[unsetLinks]--
	return x.Words[unsetLinks] == 0
}
