package wsdl

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// Message is a list of typed parts (WSDL 1.1 §2.3).
type Message struct {
	Source
	Name  tree.Name
	Parts []*Part
	// Undefined marks the stand-in, with no parts, for a message that an
	// operation names and no document declares. Its Source is the reference.
	Undefined bool
}

// Part returns the part with that name, or nil.
func (m *Message) Part(name string) *Part {
	i := slices.IndexFunc(m.Parts, func(p *Part) bool { return p.Name == name })
	if i < 0 {
		return nil
	}
	return m.Parts[i]
}

// Part is one value in a message, declared with an element or with a type.
type Part struct {
	Source
	Name string
	// Index is its place in the message's Parts.
	Index int
	// One of these is set, as written, even if it does not resolve.
	ElementName, TypeName tree.Name
	Element               *xsd.Element
	// Type is the element's type, if it has an element; nil if unresolved.
	Type *xsd.Type
}

// IsElement reports whether the part is declared with an element.
func (p *Part) IsElement() bool { return p.ElementName.Local != "" }

// IsSimple reports whether the part is declared with a simple type.
func (p *Part) IsSimple() bool { return !p.IsElement() && p.Type != nil && p.Type.IsSimple() }

// Carrier returns the name of the element that holds the part's value: its own
// element or, for a part with a type, one that is named after the part.
func (p *Part) Carrier() tree.Name {
	if p.IsElement() {
		return p.ElementName
	}
	return tree.Name{Local: p.Name}
}

// PortType is a set of operations (WSDL 1.1 §2.4).
type PortType struct {
	Source
	Name       tree.Name
	Operations []*Operation

	byName map[string]*Operation
}

// Operation returns the first operation with that name, or nil.
func (t *PortType) Operation(name string) *Operation { return t.byName[name] }

// Pattern is the order of an operation's messages.
type Pattern uint8

// The patterns of WSDL 1.1 §2.4. WS-BPEL allows only the first two.
const (
	OneWay          Pattern = iota // input
	RequestResponse                // input, then output
	SolicitResponse                // output, then input
	Notification                   // output
	NoMessages                     // neither, which is an error
)

// Operation is one exchange of messages.
type Operation struct {
	Source
	Name    string
	Pattern Pattern
	// Input and Output are nil only if the operation has no such element.
	Input, Output *Message
	Faults        []*Fault
	// InputName and OutputName are the names of those elements, and InputAction
	// and OutputAction their WS-Addressing actions, where they are stated.
	InputName, OutputName     string
	InputAction, OutputAction string
}

// Fault returns the declared fault with that name, or nil.
func (o *Operation) Fault(name tree.Name) *Fault {
	i := slices.IndexFunc(o.Faults, func(f *Fault) bool { return f.Name == name })
	if i < 0 {
		return nil
	}
	return o.Faults[i]
}

// Fault is a fault that an operation declares.
type Fault struct {
	Source
	// Name is in the port type's namespace (WS-BPEL 2.0 §10.3).
	Name tree.Name
	// Message is never nil.
	Message *Message
}

func (r *reader) message(s Source) {
	m := &Message{Source: s, Name: r.declaredName(s)}
	seen := map[string]bool{}
	for child := range s.children(Namespace, "part") {
		p := r.part(child)
		if seen[p.Name] {
			r.errorf(child, "message %q has two parts named %q", m.Name.Local, p.Name)
		}
		seen[p.Name] = true
		p.Index = len(m.Parts)
		m.Parts = append(m.Parts, p)
	}
	r.Messages = append(r.Messages, m)
	declare(r, r.messages, MessageKind, m.Name, m)
}

func (r *reader) part(s Source) *Part {
	p := &Part{Source: s, Name: r.required(s, "name")}
	if s.Has("element") == s.Has("type") {
		r.errorf(s, "part %q needs exactly one of element and type", p.Name)
	}
	if s.Has("element") {
		p.ElementName, p.Element = r.element(s)
		if p.Element != nil {
			p.Type = p.Element.Type
		}
	} else {
		p.TypeName, p.Type = r.schemaType(s)
	}
	return p
}

func (r *reader) portType(s Source) {
	t := &PortType{Source: s, Name: r.declaredName(s), byName: map[string]*Operation{}}
	for child := range s.children(Namespace, "operation") {
		o := r.operation(child, t.Name.Space)
		t.Operations = append(t.Operations, o)
		if first := t.byName[o.Name]; first != nil {
			r.duplicate(OperationKind, tree.Name{Local: o.Name}, first.Source, child)
		} else {
			t.byName[o.Name] = o
		}
	}
	r.PortTypes = append(r.PortTypes, t)
	declare(r, r.portTypes, PortTypeKind, t.Name, t)
}

func (r *reader) operation(s Source, namespace string) *Operation {
	o := &Operation{Source: s, Name: r.required(s, "name"), Pattern: NoMessages}
	for child := range s.elements(Namespace) {
		switch local := child.Node.Name().Local; {
		case local == "input" && o.Input == nil:
			o.Input, o.InputName, o.InputAction = r.messageOrStandIn(child), child.get("name"), addressingAction(child.Node)
			o.Pattern = OneWay
			if o.Output != nil {
				o.Pattern = SolicitResponse
			}
		case local == "output" && o.Output == nil:
			o.Output, o.OutputName, o.OutputAction = r.messageOrStandIn(child), child.get("name"), addressingAction(child.Node)
			o.Pattern = Notification
			if o.Input != nil {
				o.Pattern = RequestResponse
			}
		case local == "input" || local == "output":
			r.errorf(child, "operation %q has a second %s", o.Name, local)
		case local == "fault":
			name := tree.Name{Space: namespace, Local: r.required(child, "name")}
			o.Faults = append(o.Faults, &Fault{Source: child, Name: name, Message: r.messageOrStandIn(child)})
		}
	}
	if o.Pattern == NoMessages {
		r.errorf(s, "operation %q has neither an input nor an output", o.Name)
	}
	return o
}

func (r *reader) messageOrStandIn(s Source) *Message {
	r.required(s, "message")
	name, m := refer(r, s, "message", MessageKind, r.Message)
	if m == nil {
		return &Message{Source: s, Name: name, Undefined: true}
	}
	return m
}

// addressingAction reads the Action attribute, in the namespace of the
// WS-Addressing Metadata recommendation or of the WSDL Binding before it.
func addressingAction(n *tree.Node) string {
	action, ok := n.Attr(tree.Name{Space: "http://www.w3.org/2007/05/addressing/metadata", Local: "Action"})
	if !ok {
		action, _ = n.Attr(tree.Name{Space: "http://www.w3.org/2006/05/addressing/wsdl", Local: "Action"})
	}
	return tree.TrimSpace(action)
}
