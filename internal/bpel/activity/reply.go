package activity

import (
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Reply answers an open request (§10.4).
type Reply struct {
	vm.Site
	// Request is the slot of its message exchange.
	Request *vm.Slot
	// Fault is nil for a normal reply.
	Fault        *wsdl.Fault
	Correlations Correlations
	Payload      data.Payload
}

// Enter implements [vm.Node].
func (r *Reply) Enter(x *vm.Execution) vm.Next {
	if !x.Get(r.Request).IsSet() {
		return x.Throw(blame(r.Source, fault.MissingRequest.Errorf("no request for %s is open", r.Request.Name)))
	}
	m, err := outgoing(x, &r.Payload, r.Correlations)
	if err != nil {
		return x.Throw(blame(r.Source, err))
	}
	reply := vm.Reply{Request: x.Close(r.Request), Message: m}
	if f := r.Fault; f != nil {
		reply.Message, reply.Fault = nil, &value.Fault{Name: f.Name, Data: value.Of(m), Type: f.Message.Name}
	}
	x.Reply(reply)
	return x.Complete()
}

// outgoing builds a message that the process sends.
func outgoing(x *vm.Execution, p *data.Payload, cs Correlations) (*value.Message, error) {
	m, err := p.Load(x)
	if err != nil {
		return nil, err
	}
	if err := cs.apply(x, m); err != nil {
		return nil, err
	}
	p.Report(x)
	return m, nil
}
