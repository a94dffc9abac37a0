package soap

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Port is a port type, compiled with the SOAP binding that carries it.
type Port struct {
	defs     *wsdl.Definitions
	portType *wsdl.PortType
	binding  *wsdl.Binding // nil if the WSDL has none
	declared *wsdl.Port    // nil if the WSDL has none
	version  version
	manners  config.Manners
	// scope is what an envelope of each version declares.
	scope      [2]*tree.Scope
	operations []*operation
	byName     map[string]*operation
}

// operation is an operation as a port carries it.
type operation struct {
	*wsdl.Operation
	port          *Port
	input, output *layout // output is nil for a one-way operation
	// soapAction is the binding's; the other two are for WS-Addressing.
	soapAction, inputAction, outputAction string
	// contentType and actionHeader are the HTTP headers of a request.
	contentType, actionHeader string
}

// NewPort compiles a port type as the WSDL port at binds it. If at is nil, it
// takes the first port that is literal SOAP over HTTP, or else the first such
// binding. A port type with no SOAP binding gets SOAP 1.1, with document/literal
// for each operation whose parts are all elements and rpc/literal for any other.
// An error is a [*tree.Error].
func NewPort(defs *wsdl.Definitions, t *wsdl.PortType, at *wsdl.Port) (*Port, error) {
	if at != nil {
		if at.Binding == nil || at.Binding.PortType != t {
			return nil, at.Errorf("port %q does not offer port type %s", at.Name, t.Name)
		}
		if !overHTTP(at.Binding) {
			return nil, at.Errorf("port %q is not bound to SOAP over HTTP", at.Name)
		}
		return compile(&Port{defs: defs, portType: t, binding: at.Binding, declared: at})
	}
	var choices []*Port
	for _, p := range defs.Ports(t) {
		choices = append(choices, &Port{defs: defs, portType: t, binding: p.Binding, declared: p})
	}
	for _, b := range defs.Bindings(t) {
		choices = append(choices, &Port{defs: defs, portType: t, binding: b})
	}
	var refusal error
	for _, p := range choices {
		if !overHTTP(p.binding) {
			continue
		}
		_, err := compile(p)
		if err == nil {
			return p, nil
		}
		refusal = cmp.Or(refusal, err)
	}
	if refusal != nil {
		return nil, refusal
	}
	return compile(&Port{defs: defs, portType: t})
}

// PortType returns the port type that p carries.
func (p *Port) PortType() *wsdl.PortType { return p.portType }

// Definitions returns the WSDL that p was compiled from.
func (p *Port) Definitions() *wsdl.Definitions { return p.defs }

// Declared returns the WSDL port that p was compiled from, or nil.
func (p *Port) Declared() *wsdl.Port { return p.declared }

// Address returns the address that the WSDL gives the port, or "".
func (p *Port) Address() string {
	if p.declared == nil {
		return ""
	}
	return p.declared.Address
}

// OptionalParts returns the parts that a request may lack: those that the binding
// puts in headers, or leaves out.
func (p *Port) OptionalParts(o *wsdl.Operation) []*wsdl.Part {
	op := p.byName[o.Name]
	if op == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(o.Input.Parts), func(part *wsdl.Part) bool {
		return slices.ContainsFunc(op.input.body, func(s slot) bool { return s.Index == part.Index })
	})
}

const httpTransport = "http://schemas.xmlsoap.org/soap/http"

func overHTTP(b *wsdl.Binding) bool {
	switch strings.TrimSuffix(b.Transport, "/") {
	case "", httpTransport, "http://schemas.xmlsoap.org/soap12/http", "http://www.w3.org/2003/05/soap/bindings/HTTP":
		return b.Protocol != wsdl.NotSOAP
	default:
		return false
	}
}

func compile(p *Port) (*Port, error) {
	if p.binding != nil && p.binding.Protocol == wsdl.SOAP12 {
		p.version = soap12
	}
	for _, v := range []version{soap11, soap12} {
		p.scope[v] = (*tree.Scope)(nil).Bind("soapenv", v.namespace())
	}
	p.byName = map[string]*operation{}
	for _, o := range p.portType.Operations {
		// WSDL 1.1 §2.4 defines no binding for an operation that starts with output.
		if o.Pattern != wsdl.OneWay && o.Pattern != wsdl.RequestResponse || p.byName[o.Name] != nil {
			continue
		}
		op, err := p.compileOperation(o, p.bound(o))
		if err != nil {
			return nil, err
		}
		p.operations = append(p.operations, op)
		p.byName[o.Name] = op
	}
	return p, nil
}

// bound returns how the binding carries o, or how it would if it said.
func (p *Port) bound(o *wsdl.Operation) *wsdl.BoundOperation {
	if p.binding != nil {
		return cmp.Or(p.binding.Operation(o.Name), &wsdl.BoundOperation{Style: p.binding.Style})
	}
	action, _ := defaultActions(p.portType, o)
	b := &wsdl.BoundOperation{Action: cmp.Or(o.InputAction, action)}
	if hasTypedPart(o) {
		b.Style = wsdl.RPCStyle
	}
	return b
}

func (p *Port) compileOperation(o *wsdl.Operation, b *wsdl.BoundOperation) (*operation, error) {
	if err := checkLiteral(o, b); err != nil {
		return nil, err
	}
	input, output := defaultActions(p.portType, o)
	op := &operation{
		Operation:    o,
		port:         p,
		soapAction:   b.Action,
		inputAction:  cmp.Or(o.InputAction, b.Action, input),
		outputAction: cmp.Or(o.OutputAction, output),
		contentType:  p.version.contentType(),
	}
	switch action := cmp.Or(b.Action, o.InputAction); {
	case p.version == soap11:
		op.actionHeader = quote(action)
	case action != "":
		op.contentType += "; action=" + quote(action)
	}
	var err error
	if op.input, err = p.newLayout(o.Input, &b.Input, p.style(o, b), o.Name); err != nil {
		return nil, err
	}
	if o.Output != nil {
		op.output, err = p.newLayout(o.Output, &b.Output, p.style(o, b), o.Name+"Response")
	}
	return op, err
}

// checkLiteral refuses an operation that needs more than plain, literal XML.
func checkLiteral(o *wsdl.Operation, b *wsdl.BoundOperation) error {
	encoded := func(s wsdl.Source) error {
		return s.Errorf(`operation %q uses SOAP encoding, which is not supported: bind it with use="literal"`, o.Name)
	}
	for _, m := range []*wsdl.BoundMessage{&b.Input, &b.Output} {
		if m.Multipart.Node != nil {
			return m.Multipart.Errorf("operation %q uses MIME attachments, which are not supported: put its parts in the body", o.Name)
		}
		if m.Encoded {
			return encoded(m.Source)
		}
		if i := slices.IndexFunc(m.Headers, func(h wsdl.Header) bool { return h.Encoded }); i >= 0 {
			return encoded(m.Headers[i].Source)
		}
	}
	if i := slices.IndexFunc(b.Faults, func(f wsdl.BoundFault) bool { return f.Encoded }); i >= 0 {
		return encoded(b.Faults[i].Source)
	}
	return nil
}

// operation finds o by its name, so that o may come from another loading of
// the same WSDL.
func (p *Port) operation(o *wsdl.Operation) (*operation, error) {
	op := p.byName[o.Name]
	if op == nil {
		return nil, fmt.Errorf("port type %s has no operation %q", p.portType.Name, o.Name)
	}
	return op, nil
}

// hasAction reports whether a request's action names the operation.
func (op *operation) hasAction(action string) bool {
	return action != "" && (action == op.soapAction || action == op.inputAction || action == op.Name)
}
