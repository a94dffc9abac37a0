package flow

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// The events that any action fires.
const (
	okEvent    = "ok"
	errorEvent = "error"
)

// An actionKind compiles the element of an action.
type actionKind func(c *compiler, a *action, s source) behaviour

// behaviour is what sets one kind of action apart.
type behaviour interface {
	run(x *vm.Execution, a *action) vm.Next
}

// caller is the behaviour of an action that makes a call.
type caller interface {
	// answered takes the response, which is nil if there is none.
	answered(x *vm.Execution, a *action, response *value.Message) error
}

// action is the node of any action: an activity, and a notifier by its id. It
// fails by throwing a fault, which its sequence turns into an event.
type action struct {
	vm.Site
	source    source
	state     *state
	machine   *machine
	behaviour behaviour
	guards    []guard
	// muted says that it is an exit action, whose events trigger nothing.
	muted bool
	// done is the event that it fires as it ends.
	done       value.Value
	queuesDone bool
}

func newAction(site vm.Site, q *sequence, s source) *action {
	a := &action{Site: site, source: s, state: q.state, machine: q.state.machine, muted: q.Role == roleExit}
	a.done = value.Text(a.event(okEvent))
	return a
}

func (a *action) String() string {
	if a.Name == "" {
		return "<" + a.Kind + ">"
	}
	return fmt.Sprintf("action %q", a.Name)
}

// event returns the full name of one of the action's events.
func (a *action) event(name string) string { return a.Name + "." + name }

// qualified is event, but leaves a name that has a notifier as it is.
func (a *action) qualified(name string) string {
	if strings.Contains(name, ".") {
		return name
	}
	return a.event(name)
}

// Enter implements [vm.Node].
func (a *action) Enter(x *vm.Execution) vm.Next {
	if f := x.Fault(); f != nil {
		return x.Throw(f)
	}
	return a.behaviour.run(x, a)
}

// Answered implements [vm.Caller].
func (a *action) Answered(x *vm.Execution, answer *vm.Answer) vm.Next {
	if answer.Fault != nil {
		return x.Throw(answer.Fault)
	}
	return a.end(x, a.behaviour.(caller).answered(x, a, answer.Message))
}

// ChildDone implements [vm.Parent], for a sub-flow.
func (*action) ChildDone(x, _ *vm.Execution) vm.Next { return x.Complete() }

// end completes the action, or fails it.
func (a *action) end(x *vm.Execution, err error) vm.Next {
	if err != nil {
		return x.Throw(faultOf(a.source.blame(err)))
	}
	return x.Complete()
}

// listens reports whether an event, if the action fired it, would be queued.
func (a *action) listens(name string) bool { return !a.muted && a.state.takes[name] != nil }

// fireDone is fire for the action's usual event, with the lookup done ahead.
func (a *action) fireDone(x *vm.Execution) error {
	x.Set(a.machine.latest, a.done)
	if !a.queuesDone {
		return nil
	}
	return a.machine.push(x, a.done)
}

// fire fires an event. To fire its own error event is, for an action, to fail.
func (a *action) fire(x *vm.Execution, e value.Value) error {
	if eventName(e) == a.event(errorEvent) {
		return &firedError{eventNode(e)}
	}
	return a.record(x, e)
}

// A firedError is the failure of an action that fired its own error event.
type firedError struct{ event *tree.Node }

func (*firedError) Error() string { return "it fired its error event" }

// record makes e the latest event, and queues it if the state takes it. Among
// entry actions nothing is being handled, so one with data becomes $event too.
func (a *action) record(x *vm.Execution, e value.Value) error {
	m := a.machine
	x.Set(m.latest, e)
	if data := e.Element(); data != nil && data.Len() > 0 && x.Frame(m.Layout).Phase == choosing {
		x.Set(m.handled, e)
	}
	if !a.listens(eventName(e)) {
		return nil
	}
	return m.push(x, e)
}

func faultName(local string) tree.Name { return tree.Name{Space: Namespace, Local: local} }

// faultOf returns the fault of an action that failed with err.
func faultOf(err error) *value.Fault {
	f := &value.Fault{Name: faultName(errorEvent), Reason: err.Error()}
	if fired, ok := errors.AsType[*firedError](err); ok && isCompound(fired.event) {
		data := renamed(fired.event, "data").WithAttrs(nil) // or the event's name would become a field
		f.Data, f.Type = value.Element(data), data.Name()
	}
	return f
}

// describe puts a fault into words.
func describe(f *value.Fault) string {
	if f.Name.Space == Namespace && f.Reason != "" {
		return f.Reason
	}
	return f.Error()
}

// faultData returns the data of a fault as a record.
func faultData(f *value.Fault) *tree.Node {
	detail := f.Data
	if m := detail.Message(); m != nil && len(m.Parts) > 0 {
		detail = m.Parts[0]
	}
	switch n := detail.Element(); {
	case n != nil && isCompound(n):
		return plain(n)
	case detail.IsSet():
		return element("data", leaf("detail", detail.Text()))
	}
	return element("data")
}
