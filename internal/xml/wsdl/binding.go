package wsdl

import (
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Protocol is what a binding speaks.
type Protocol uint8

// The protocols. Of a binding that is NotSOAP, only the names are read; the
// rest is under its Node.
const (
	NotSOAP Protocol = iota
	SOAP11
	SOAP12
)

// Namespace returns that of the protocol's WSDL extension elements.
func (p Protocol) Namespace() string {
	switch p {
	case SOAP11:
		return SOAP11Namespace
	case SOAP12:
		return SOAP12Namespace
	default:
		return ""
	}
}

// Style is the shape of a SOAP body (WSDL 1.1 §3.5).
type Style uint8

// The styles.
const (
	DocumentStyle Style = iota // the parts are the body's children
	RPCStyle                   // they are inside an element named after the operation
)

// Binding says how a port type's messages go on the wire (WSDL 1.1 §2.5).
type Binding struct {
	Source
	Name tree.Name
	// PortType is nil if unresolved.
	PortType   *PortType
	Protocol   Protocol
	Transport  string
	Style      Style
	Operations []*BoundOperation

	byName map[string]*BoundOperation
}

// Operation returns how the operation with that name is bound, or nil.
func (b *Binding) Operation(name string) *BoundOperation { return b.byName[name] }

// BoundOperation is an operation inside a binding.
type BoundOperation struct {
	Source
	Name   string
	Action string
	// Style is the operation's own, or else the binding's.
	Style         Style
	Input, Output BoundMessage
	Faults        []BoundFault
}

// BoundMessage is the input or output of a BoundOperation. The zero value
// stands for one that is left out: every part is in the body, and literal.
type BoundMessage struct {
	// Source is the soap:body, if there is one.
	Source
	Encoded   bool
	Namespace string
	// Parts are those that the body holds. Nil means that none are named, which
	// is not the same as an empty list.
	Parts   []string
	Headers []Header
	// Multipart is the mime:multipartRelated that asks for attachments, if any.
	Multipart Source
}

// Header binds a part, of any message, to a SOAP header (WSDL 1.1 §3.7).
type Header struct {
	Source
	// Message and Part are nil if unresolved.
	Message   *Message
	Part      *Part
	Encoded   bool
	Namespace string
}

// BoundFault is a soap:fault (WSDL 1.1 §3.6).
type BoundFault struct {
	Source
	Name      string
	Encoded   bool
	Namespace string
}

// Service is a group of ports (WSDL 1.1 §2.7).
type Service struct {
	Source
	Name  tree.Name
	Ports []*Port
}

// Port is a binding at an address (WSDL 1.1 §2.6).
type Port struct {
	Source
	Name    string
	Service *Service
	// Binding is nil if unresolved.
	Binding *Binding
	// Address is the location as written, which need not be a URL, and
	// AddressNode the element that has it. Both are zero if there is none.
	Address     string
	AddressNode *tree.Node
}

const mimeNamespace = "http://schemas.xmlsoap.org/wsdl/mime/"

func (r *reader) binding(s Source) {
	b := &Binding{Source: s, Name: r.declaredName(s), byName: map[string]*BoundOperation{}}
	r.required(s, "type")
	_, b.PortType = refer(r, s, "type", PortTypeKind, r.PortType)
	for _, p := range []Protocol{SOAP12, SOAP11} {
		if soap, ok := s.child(p.Namespace(), "binding"); ok {
			b.Protocol, b.Transport, b.Style = p, soap.get("transport"), r.style(soap, DocumentStyle)
		}
	}
	for child := range s.children(Namespace, "operation") {
		o := &BoundOperation{Source: child, Name: r.required(child, "name"), Style: b.Style}
		if b.Protocol != NotSOAP {
			r.soapOperation(o, b.Protocol.Namespace())
		}
		b.Operations = append(b.Operations, o)
		if b.byName[o.Name] == nil {
			b.byName[o.Name] = o
		}
	}
	if declare(r, r.bindings, BindingKind, b.Name, b) && b.PortType != nil {
		r.bindingsOf[b.PortType] = append(r.bindingsOf[b.PortType], b)
	}
}

func (r *reader) soapOperation(o *BoundOperation, soap string) {
	if s, ok := o.child(soap, "operation"); ok {
		o.Action, o.Style = s.get("soapAction"), r.style(s, o.Style)
	}
	if s, ok := o.child(Namespace, "input"); ok {
		o.Input = r.boundMessage(s, soap)
	}
	if s, ok := o.child(Namespace, "output"); ok {
		o.Output = r.boundMessage(s, soap)
	}
	for fault := range o.children(Namespace, "fault") {
		if s, ok := fault.child(soap, "fault"); ok {
			o.Faults = append(o.Faults, BoundFault{
				Source: s, Name: fault.get("name"), Encoded: r.encoded(s), Namespace: s.get("namespace"),
			})
		}
	}
}

func (r *reader) boundMessage(s Source, soap string) BoundMessage {
	var m BoundMessage
	if body, ok := s.child(soap, "body"); ok {
		m = BoundMessage{Source: body, Encoded: r.encoded(body), Namespace: body.get("namespace")}
		if body.Has("parts") {
			m.Parts = append([]string{}, strings.Fields(body.get("parts"))...)
		}
	}
	for header := range s.children(soap, "header") {
		h := Header{Source: header, Encoded: r.encoded(header), Namespace: header.get("namespace")}
		r.required(header, "message")
		_, h.Message = refer(r, header, "message", MessageKind, r.Message)
		h.Part = r.partOf(header, h.Message, r.required(header, "part"))
		m.Headers = append(m.Headers, h)
	}
	m.Multipart, _ = s.child(mimeNamespace, "multipartRelated")
	return m
}

func (r *reader) style(s Source, inherited Style) Style {
	switch style := s.get("style"); style {
	case "document":
		return DocumentStyle
	case "rpc":
		return RPCStyle
	case "":
	default:
		r.errorf(s, "style must be document or rpc, not %q", style)
	}
	return inherited
}

func (r *reader) encoded(s Source) bool {
	use := s.get("use")
	if use != "" && use != "literal" && use != "encoded" {
		r.errorf(s, "use must be literal or encoded, not %q", use)
	}
	return use == "encoded"
}

func (r *reader) service(s Source) {
	service := &Service{Source: s, Name: r.declaredName(s)}
	r.Services = append(r.Services, service)
	counts := declare(r, r.services, ServiceKind, service.Name, service)
	for child := range s.children(Namespace, "port") {
		p := r.port(child)
		p.Service = service
		service.Ports = append(service.Ports, p)
		if counts && p.Binding != nil && p.Binding.PortType != nil {
			r.portsOf[p.Binding.PortType] = append(r.portsOf[p.Binding.PortType], p)
		}
	}
}

func (r *reader) port(s Source) *Port {
	p := &Port{Source: s, Name: r.required(s, "name")}
	r.required(s, "binding")
	_, p.Binding = refer(r, s, "binding", BindingKind, r.Binding)
	// Every binding extension calls it address, in a namespace of its own.
	for n := range s.Node.Elements() {
		if n.Name().Local == "address" {
			p.Address, p.AddressNode = tree.TrimSpace(n.Get("location")), n
			break
		}
	}
	return p
}
