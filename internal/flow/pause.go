package flow

import (
	"github.com/tutti/tutti/internal/vm"
)

// pause is a state at rest. Only then does an instance listen, so an event for
// one that is busy or suspended waits its turn in the engine's inbox.
type pause struct {
	vm.Site
	state *state
}

// Enter implements [vm.Node].
func (p *pause) Enter(x *vm.Execution) vm.Next {
	f := p.state.machine.flow
	x.Listen(0, f.Send)
	x.Listen(0, f.Post)
	f.answerRest(x)
	return x.Wait()
}

// Key implements [vm.Receiver].
func (*pause) Key(x *vm.Execution, _ int) vm.Key { return vm.Key{Text: instanceKey(x.Env().Instance)} }

// Received implements [vm.Receiver]. An event that is refused changes nothing.
func (p *pause) Received(x *vm.Execution, _ int, d *vm.Delivery, _ []vm.Listener) vm.Next {
	m, root := p.state.machine, outermost(x)
	name, data := d.Message.Parts[0].Element().Get("name"), fieldsOf(d.Message)
	refuse := func(fault string, why error) vm.Next {
		v := look(root, x.Env().Instance, Running)
		x.Reply(vm.Reply{Request: d.Request, Fault: v.fault(fault, why.Error())})
		return x.Wait()
	}
	if t := p.state.takes[name]; t == nil || !t.outside {
		return refuse(notTakenFault, p.state.refusal(name))
	}
	if err := m.data.admit(data); err != nil {
		return refuse(badDataFault, err)
	}
	e := newEvent(name, data)
	if err := m.push(x, e); err != nil {
		return refuse(badDataFault, err)
	}
	x.Set(m.latest, e)
	if d.Request != "" {
		m.flow.await(root, d.Request)
	}
	return x.Complete()
}
