package activity

import (
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Invoke calls a partner, and waits for its response or, if the operation is
// one-way, for its acknowledgement (§10.3).
type Invoke struct {
	vm.Site
	PartnerLink       *data.PartnerLink
	Operation         *wsdl.Operation
	Request, Response data.Payload
	// OnRequest and OnResponse are the correlations of each message.
	OnRequest, OnResponse Correlations
	Session               Session
	// Callback may be nil.
	Callback *Callback
	// Failure gives the fault to raise in place of tt:partnerFailure, or is nil.
	Failure func(*value.Fault) *value.Fault
}

// Enter implements [vm.Node].
func (n *Invoke) Enter(x *vm.Execution) vm.Next {
	address, err := n.PartnerLink.Assigned(x)
	if err != nil {
		return x.Throw(blame(n.Source, err))
	}
	m, err := outgoing(x, &n.Request, n.OnRequest)
	if err != nil {
		return x.Throw(blame(n.Source, err))
	}
	x.Call(vm.Call{Port: n.PartnerLink.Partner, Operation: n.Operation, Address: address, Message: n.Callback.send(x, m), Session: n.session(x)})
	return x.Wait()
}

// Answered implements [vm.Caller].
func (n *Invoke) Answered(x *vm.Execution, a *vm.Answer) vm.Next {
	n.sessionAnswered(x, a)
	switch {
	case a.Fault != nil && n.Failure != nil && a.Fault.Name == tree.Name{Space: value.Namespace, Local: "partnerFailure"}:
		return x.Throw(n.Failure(a.Fault))
	case a.Fault != nil:
		return x.Throw(a.Fault)
	case a.Message == nil || n.Operation.Output == nil:
		return x.Complete()
	}
	if err := n.OnResponse.apply(x, a.Message); err != nil {
		return x.Throw(blame(n.Source, err))
	}
	return finish(x, blame(n.Source, n.Response.Store(x, n.Callback.receive(x, a.Message))))
}
