package flow

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Status says where an instance is in its life, in the words of flows.
type Status string

// The statuses. What is aborted is terminated, to the machine.
const (
	Running   Status = "running"
	Suspended Status = "suspended"
	Completed Status = "completed"
	Aborted   Status = "aborted"
)

// Ended reports whether the instance will never take another event.
func (s Status) Ended() bool { return s == Completed || s == Aborted }

// The faults of flow.wsdl.
const (
	abortedFault  = "aborted"
	notTakenFault = "notTaken"
	badDataFault  = "badData"
)

// View is an instance as a client sees it. While a sub-flow runs, the state is
// the sub-flow's, and its fields hide those of its callers.
type View struct {
	ID, State string
	Status    Status
	// Outcome is the typeIdInfo of the final state that it completed in, and Page
	// that of any other state.
	Outcome, Page string
	// Reason says why it was aborted.
	Reason string
	// Events are those that it waits for from outside: none unless it rests.
	Events []string
	Data   Record

	state *state // nil in a view that came in a message
}

// Look returns the view, between steps, of one of the flow's instances.
func (*Flow) Look(s *vm.State, id string) View {
	statuses := [...]Status{
		vm.Running: Running, vm.Suspended: Suspended, vm.Completed: Completed, vm.Faulted: Aborted, vm.Terminated: Aborted,
	}
	v := look(s.Root(), id, statuses[s.Status()])
	if f := s.Fault(); f != nil {
		v.Reason = f.Reason
	}
	return v
}

func look(root *vm.Execution, id string, status Status) View {
	v := View{ID: id, Status: status}
	var members []*tree.Node
	for x := root; x != nil; x = onlyChild(x) {
		switch n := x.Node().(type) {
		case *machine:
			if begun := x.Phase != entering; begun || x == root {
				v.state, members = n.current(x), overlay(members, n.data.record(x))
			}
		case *pause:
			v.Events = slices.Clone(n.state.awaited)
		}
	}
	v.State, v.Data = v.state.id, Record{element("data", members...)}
	if status == Completed {
		v.Outcome = v.state.Info
	} else if !v.state.Final {
		v.Page = v.state.Info
	}
	return v
}

func onlyChild(x *vm.Execution) *vm.Execution {
	for child := range x.Children() {
		return child
	}
	return nil
}

// overlay returns the members of a record, after those of under that it does not hide.
func overlay(under []*tree.Node, record *tree.Node) []*tree.Node {
	if len(under) > 0 {
		hidden := map[tree.Name]bool{}
		for n := range record.Elements() {
			hidden[n.Name()] = true
		}
		under = slices.DeleteFunc(under, func(n *tree.Node) bool { return hidden[n.Name()] })
	}
	return slices.AppendSeq(under, record.Elements())
}

// Admit returns [ErrBadData] unless the data of an event are declared where the
// instance now is. It is for a view that [Flow.Look] gave.
func (v View) Admit(data Record) error {
	if data.node == nil {
		return nil
	}
	if err := v.state.machine.data.admit(data.node); err != nil {
		return &refusal{ErrBadData, err.Error()}
	}
	return nil
}

// Refusal returns the [ErrNotTaken] of an instance that has ended.
func (v View) Refusal(event string) error {
	return &refusal{ErrNotTaken, fmt.Sprintf("the flow is %s, and takes neither the event %.200q nor any other", v.Status, event)}
}

func (v View) message() *value.Message {
	children := []*tree.Node{
		leaf("id", v.ID), leaf("state", v.State), leaf("status", string(v.Status)),
		leaf("outcome", v.Outcome), leaf("page", v.Page), leaf("reason", v.Reason),
	}
	for _, name := range v.Events {
		children = append(children, leaf("event", name))
	}
	scope := (*tree.Scope)(nil).Bind("flow", Namespace)
	result := tree.NewElement(tree.Name{Space: Namespace, Local: "result"}, "flow", scope, nil, append(children, v.Data.node)...)
	return &value.Message{Parts: []value.Value{value.Element(result)}}
}

func (v View) fault(name, reason string) *value.Fault {
	result := tree.Name{Space: Namespace, Local: "Result"}
	return &value.Fault{Name: faultName(name), Data: value.Of(v.message()), Type: result, Reason: reason}
}

// The reasons for which a flow refuses an event.
var (
	ErrNotTaken = errors.New("the state does not take the event")
	ErrBadData  = errors.New("the data are not those that the flow declares")
)

// A refusal is one of those reasons, in words that fit the case.
type refusal struct {
	kind error
	text string
}

func (r *refusal) Error() string { return r.text }
func (r *refusal) Unwrap() error { return r.kind }

// Result reads the answer to a message of the routes Run, Start and Send. With
// [ErrNotTaken] and [ErrBadData] there is a view too. Any other error is returned
// as it is.
func Result(reply *value.Message, err error) (View, error) {
	if f, ok := errors.AsType[*value.Fault](err); ok && f.Data.Message() != nil {
		switch f.Name {
		case faultName(abortedFault):
			reply, err = f.Data.Message(), nil
		case faultName(notTakenFault):
			reply, err = f.Data.Message(), &refusal{ErrNotTaken, f.Reason}
		case faultName(badDataFault):
			reply, err = f.Data.Message(), &refusal{ErrBadData, f.Reason}
		}
	}
	if reply == nil {
		return View{}, err
	}
	result := reply.Parts[0].Element()
	text := Record{result}.Get
	v := View{
		ID: text("id"), State: text("state"), Status: Status(text("status")),
		Outcome: text("outcome"), Page: text("page"), Reason: text("reason"),
		Data: Record{result.Element(tree.Name{Local: "data"})},
	}
	for n := range result.Elements() {
		if n.Name().Local == "event" {
			v.Events = append(v.Events, n.Text())
		}
	}
	return v, err
}
