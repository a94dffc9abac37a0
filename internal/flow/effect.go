package flow

import (
	"context"
	"errors"
	"log/slog"
	"strconv"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Actions that touch the world, other than invoke, all make one kind of call. The
// parts of its messages are part of the stored format.
const (
	partAction = iota // its number
	partInstance
	partArgument // the data, or the text to log
	partEvent
	partLatest
)

// The parts of its answer.
const (
	partResult = iota // the data as the action left them, or a process's response
	partSets          // unset for a process
	partEvents
)

func effectsPortType() *wsdl.PortType {
	perform := &wsdl.Operation{Name: "perform", Pattern: wsdl.RequestResponse, Input: &wsdl.Message{}, Output: &wsdl.Message{}}
	return &wsdl.PortType{Name: tree.Name{Space: Namespace, Local: "Actions"}, Operations: []*wsdl.Operation{perform}}
}

// Host is what the actions of a flow need of the engine around it.
type Host struct {
	Logger *slog.Logger
	// Process finds the deployed process that an operationName means.
	Process func(name string) (Process, error)
}

// Process is the operation by which a deployed process is started.
type Process struct {
	Operation *wsdl.Operation
	// Call sends a message, once for each id, and returns the reply if one is due.
	Call func(ctx context.Context, m *value.Message, id string) (*value.Message, error)
}

// Performs reports whether the calls on a port are for [Flow.Perform].
func (f *Flow) Performs(p *vm.Port) bool { return p == f.effects }

// Perform carries out a call of an action, with the id that the engine gave it.
// The action's own failure is a [*value.Fault].
func (f *Flow) Perform(ctx context.Context, host Host, call vm.Call, id string) (*value.Message, error) {
	parts := call.Message.Parts
	a := f.actions[parts[partAction].Text()]
	b, ok := a.behaviour.(*goAction)
	if !ok {
		host.Logger.InfoContext(ctx, parts[partArgument].Text(), "flow", f.ID, "instance", parts[partInstance].Text(), "state", a.state.id)
		return &value.Message{}, nil
	}
	if b.build == nil {
		return callProcess(ctx, host, a, b.process, parts[partArgument].Element(), id)
	}
	c := &Call{ID: id, action: a, Scope: Scope{
		Instance: parts[partInstance].Text(),
		Data:     Record{parts[partArgument].Element()},
		Event:    publicEvent(eventNode(parts[partEvent])),
		Latest:   publicEvent(eventNode(parts[partLatest])),
	}}
	switch err := b.perform(ctx, c); {
	case err != nil && ctx.Err() != nil:
		return nil, err // cut short by the engine, which knows what that means
	case err != nil:
		return nil, faultOf(err)
	}
	return &value.Message{Parts: []value.Value{
		value.Element(Tree(c.Data)), value.Element(element("sets", c.sets...)), value.Element(element("events", c.events...)),
	}}, nil
}

// ActionAnswer returns the answer to a call for [Flow.Perform] that stands for a
// result with the given fields, which are the children of an element.
func ActionAnswer(fields *tree.Node) *value.Message {
	return &value.Message{Parts: []value.Value{partResult: value.Element(renamed(plain(fields), "data")), partEvents: {}}}
}

// ActionArgument returns what a call for [Flow.Perform] gives its action.
func ActionArgument(call *value.Message) value.Value { return call.Parts[partArgument] }

func callProcess(ctx context.Context, host Host, a *action, name string, data *tree.Node, id string) (*value.Message, error) {
	p, err := host.Process(name)
	if err != nil {
		return nil, faultOf(a.source.blame(err))
	}
	request, err := toMessage(p.Operation.Input, data)
	if err != nil {
		return nil, faultOf(a.source.blame(err))
	}
	reply, err := p.Call(ctx, request, id)
	if err != nil {
		return nil, err
	}
	return &value.Message{Parts: []value.Value{value.Element(fromMessage(p.Operation.Output, reply)), {}, {}}}, nil
}

// effect makes the call that has the action performed.
func (a *action) effect(x *vm.Execution, argument value.Value) vm.Next {
	m, port := a.machine, a.machine.flow.effects
	parts := []value.Value{value.Text(strconv.Itoa(a.Number)), value.Text(x.Env().Instance), argument, *x.Get(m.handled), *x.Get(m.latest)}
	x.Call(vm.Call{Port: port, Operation: port.Type.Operations[0], Message: &value.Message{Parts: parts}})
	return x.Wait()
}

// logMessage writes a line to the host's log.
type logMessage struct{ message *expr }

func compileLog(c *compiler, a *action, s source) behaviour {
	c.flow.actions[strconv.Itoa(a.Number)] = a
	return logMessage{c.expr(a.machine, s, "message")}
}

func (b logMessage) run(x *vm.Execution, a *action) vm.Next {
	text, err := b.message.text(x)
	if err != nil {
		return a.end(x, err)
	}
	return a.effect(x, value.Text(text))
}

func (logMessage) answered(x *vm.Execution, a *action, _ *value.Message) error { return a.fireDone(x) }

// goAction runs a user's function or, if it has none, a deployed process.
type goAction struct {
	mapping
	build   func() (Action, error)
	process string
}

func (c *compiler) goAction(a *action, s source, build func() (Action, error)) *goAction {
	c.flow.actions[strconv.Itoa(a.Number)] = a
	b := &goAction{mapping: c.mapping(a, s), build: build}
	if build != nil && b.output == nil {
		a.machine.data.created.Fields.Open = true
	}
	return b
}

// compileOperation takes a name that is no Go function's for that of a process,
// which need not be deployed until the action runs.
func compileOperation(c *compiler, a *action, s source) behaviour {
	name := c.required(s, "operationName")
	if operation := c.table.operations[name]; operation != nil {
		return c.goAction(a, s, func() (Action, error) { return operation, nil })
	}
	b := c.goAction(a, s, nil)
	b.process = name
	c.flow.Processes = append(c.flow.Processes, name)
	return b
}

func (b *goAction) perform(ctx context.Context, c *Call) (err error) {
	defer recoverAs(&err)
	run, err := b.build()
	if err != nil {
		return err
	}
	return errors.Join(run(ctx, c), c.err)
}

func (b *goAction) run(x *vm.Execution, a *action) vm.Next {
	arguments, err := b.arguments(x, a.machine.data)
	if err != nil {
		return a.end(x, err)
	}
	return a.effect(x, value.Element(arguments))
}

func (b *goAction) answered(x *vm.Execution, a *action, response *value.Message) error {
	if response == nil { // an operator skipped the call
		return a.fireDone(x)
	}
	result, sets := response.Parts[partResult].Element(), response.Parts[partSets].Element()
	if sets == nil {
		return b.respond(x, a, result)
	}
	if err := b.store(x, a.machine.data, result, sets); err != nil {
		return err
	}
	// An action ends once, so to fire its ok only gives that event data.
	done := a.done
	for n := range response.Parts[partEvents].Element().Elements() {
		if e := value.Element(n); eventName(e) == a.done.Text() {
			done = e
		} else if err := a.fire(x, e); err != nil {
			return err
		}
	}
	return a.record(x, done)
}

// store writes only what the action set, so that it undoes no change that an
// operator made meanwhile.
func (b *goAction) store(x *vm.Execution, d *store, result, sets *tree.Node) error {
	if b.output != nil {
		return b.output.into(x, d, result)
	}
	for set := range sets.Elements() {
		if err := d.write(x, splitPath(set.Get("path")), leaf("value", set.Text())); err != nil {
			return settle(x, err)
		}
	}
	return settle(x, nil)
}

// respond stores the response of a partner or a process, and fires ok with it.
func (m mapping) respond(x *vm.Execution, a *action, response *tree.Node) error {
	if err := m.results(x, a.machine.data, response); err != nil {
		return err
	}
	return a.record(x, newEvent(a.done.Text(), response))
}
