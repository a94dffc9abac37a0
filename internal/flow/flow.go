package flow

import (
	_ "embed" // for the WSDL
	"errors"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Namespace is that of the WSDL that flows serve, and of their faults.
const Namespace = "urn:tutti:flow:1"

// WSDL is the text of the interface that every flow serves.
//
//go:embed flow.wsdl
var WSDL string

// PortType returns the name of the port type that every flow serves.
func PortType() tree.Name { return tree.Name{Space: Namespace, Local: "Flow"} }

// Flow is a compiled processor, with its sub-flows. It is immutable.
type Flow struct {
	ID string
	// Program is named by the id, in no namespace. Its first port is the one that
	// it serves, and its second is that of [Flow.Perform].
	Program *vm.Program
	// Interfaces has the WSDL that the ports come from.
	Interfaces *wsdl.Definitions
	// Documents are the files of definitions that went into it, its own first.
	Documents []*tree.Document
	// Imports are the other files that it needed.
	Imports []Import
	// Subflows are the ids of the other processors that it can run, and Processes
	// the names by which it starts deployed processes.
	Subflows, Processes []string
	// Addresses are those that its invoke actions call in place of their ports'.
	Addresses []string

	// Run, Start, Send and Post are the routes of the operations of [WSDL].
	Run, Start, Send, Post *vm.Route

	root     *machine
	machines []*machine // the root, and then the sub-flows in order of first mention
	effects  *vm.Port
	actions  map[string]*action // those that make a call on it, by number
}

// Import is a location that one file names, and the document found there.
type Import struct {
	From     *tree.Document
	Location string
	Document *tree.Document
}

// Of returns the flow that a program is, or nil if it is in another language.
func Of(p *vm.Program) *Flow {
	if m, ok := p.Root.(*machine); ok {
		return m.flow
	}
	return nil
}

func newFlow(id string) *Flow {
	f := &Flow{ID: id, actions: map[string]*action{}}
	served := &vm.Port{Link: "flow", Served: true}
	f.effects = &vm.Port{Index: 1, Link: "actions", Type: effectsPortType()}
	f.Program = &vm.Program{Name: tree.Name{Local: id}, Ports: []*vm.Port{served, f.effects}, NoReply: faultName("noReply")}
	f.Program.Language = language{}
	return f
}

// serve makes the routes, once the WSDL is loaded.
func (f *Flow) serve() {
	port := f.Program.Ports[0]
	port.Type = f.Interfaces.PortType(PortType())
	route := func(operation string, starts bool, match func(*value.Message) (vm.Match, error)) *vm.Route {
		r := &vm.Route{ID: port.Link + "." + operation, Port: port, Operation: port.Type.Operation(operation), Starts: starts, Match: match}
		port.Routes = append(port.Routes, r)
		return r
	}
	f.Run, f.Start = route("run", true, f.matchStart), route("start", true, f.matchStart)
	f.Send, f.Post = route("send", false, matchEvent), route("post", false, matchEvent)
}

// matchStart refuses data that the flow does not declare, before there is an
// instance.
func (f *Flow) matchStart(m *value.Message) (vm.Match, error) {
	return vm.Match{}, f.root.data.admit(fieldsOf(m))
}

func matchEvent(m *value.Message) (vm.Match, error) {
	e := m.Parts[0].Element()
	if e == nil || e.Get("instance") == "" || e.Get("name") == "" {
		return vm.Match{}, errors.New("an event needs the attributes instance and name")
	}
	return vm.Match{Keys: []string{instanceKey(e.Get("instance"))}}, nil
}

// instanceKey is the correlation key under which an instance takes events.
func instanceKey(id string) string { return "instance=" + id }

// fieldsOf returns the data in a message of one of the flow's operations.
func fieldsOf(m *value.Message) *tree.Node {
	var members []*tree.Node
	if n := m.Parts[0].Element(); n != nil {
		for child := range n.Elements() {
			members = append(members, plain(child))
		}
	}
	return element("data", members...)
}

func wrap(r *vm.Route, data Record, attrs ...*tree.Node) *value.Message {
	n := Tree(data).WithName(r.Operation.Input.Parts[0].ElementName, "flow").WithAttrs(attrs)
	return &value.Message{Parts: []value.Value{value.Element(n)}}
}

// StartMessage returns the message that starts an instance by the route Run or
// Start, or [ErrBadData] if the data are not those that the flow declares.
func (f *Flow) StartMessage(r *vm.Route, data Record) (*value.Message, error) {
	m := wrap(r, data)
	if _, err := f.matchStart(m); err != nil {
		return nil, &refusal{ErrBadData, err.Error()}
	}
	return m, nil
}

// EventMessage returns the message that sends an event by the route Send or Post.
func EventMessage(r *vm.Route, instance string, e Event) *value.Message {
	return wrap(r, e.Data, attribute("instance", instance), attribute("name", e.Name))
}
