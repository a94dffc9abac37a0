package gen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// A port is a port type, as an interface.
type port struct {
	*wsdl.PortType
	name    string
	methods []*method
}

// A method is an operation. Its output has no holder if it returns only an error.
type method struct {
	*wsdl.Operation
	name          string
	input, output *message
	faults        []*fault
}

func (g *generator) namePorts() []*port {
	var ports []*port
	for _, t := range g.Definitions.PortTypes {
		if g.Definitions.PortType(t.Name) == t {
			ports = append(ports, &port{PortType: t, name: g.names.claim(exported(t.Name.Local))})
		}
	}
	return ports
}

func (g *generator) port(p *port) {
	var methodNames map[string]string
	if classes := g.Definitions.JavaPorts(p.PortType); len(classes) > 0 {
		methodNames = classes[0].Methods
	}
	taken := names{}
	for _, o := range p.Operations {
		// WS-BPEL has no use for an operation that starts with output.
		if p.Operation(o.Name) != o || o.Pattern != wsdl.OneWay && o.Pattern != wsdl.RequestResponse {
			continue
		}
		m := &method{Operation: o, input: g.message(o.Input), output: &message{}}
		m.name = taken.claim(exported(cmp.Or(methodNames[o.Name], o.Name)), exported(o.Name))
		if o.Output != nil {
			m.output = g.message(o.Output)
		}
		for _, f := range o.Faults {
			if o.Fault(f.Name) == f {
				m.faults = append(m.faults, g.fault(f))
			}
		}
		p.methods = append(p.methods, m)
	}
	g.portInterface(p)
	if len(p.methods) == 0 {
		return
	}
	g.binding(p)
	if g.Program == nil || slices.ContainsFunc(g.Program.Ports, func(role *vm.Port) bool { return role.Served && role.Type == p.PortType }) {
		g.client(p)
	}
}

func (m *method) signature() string {
	parameters, results := "ctx context.Context", "error"
	if m.input.holder != nil {
		parameters += ", request " + m.input.typeName()
	}
	if m.output.holder != nil {
		results = "(" + m.output.typeName() + ", error)"
	}
	return fmt.Sprintf("%s(%s) %s", m.name, parameters, results)
}

func (g *generator) portInterface(p *port) {
	g.comment("%s is port type %s. %s", p.name, p.Name, documentation(p.Node))
	g.line("type %s interface {", p.name)
	for _, m := range p.methods {
		about := "operation " + m.Name + "."
		if m.Output == nil {
			about = "one-way " + about
		}
		for _, f := range m.faults {
			about += " Its error may be a [*" + f.name + "]."
		}
		g.comment("%s is %s %s", m.name, about, documentation(m.Node))
		g.line("%s", m.signature())
	}
	g.line("}\n")
}

func (g *generator) binding(p *port) {
	bind, sessions, handle := g.names.claim("Bind"+p.name), g.names.claim("Bind"+p.name+"Sessions"), g.names.claim("handle"+p.name)
	g.comment("%s puts partner behind the partner links of its port type. It takes many calls at a time.", bind)
	g.line("func %s(partner %s) binding.Binding {", bind, p.name)
	g.line("return binding.Binding{PortType: %s, Handler: %s(partner)}\n}\n", g.name(p.Name), handle)

	g.comment("%s gives each session a partner of its own, and calls end, unless nil, when the session closes.", sessions)
	g.line("func %s(open func(context.Context) (partner %s, end func(), err error)) binding.Binding {", sessions, p.name)
	g.line("return binding.Binding{\nPortType: %s,", g.name(p.Name))
	g.line("Open: func(ctx context.Context) (binding.Handler, func(), error) {")
	g.line("partner, end, err := open(ctx)\nreturn %s(partner), end, err\n},\n}\n}\n", handle)

	g.line("func %s(partner %s) binding.HandlerFunc {", handle, p.name)
	g.line("return func(ctx context.Context, call binding.Call) (value.Message, error) {\nswitch call.Operation {")
	const check = "if err != nil {\nreturn value.Message{}, err\n}"
	for _, m := range p.methods {
		g.line("case %q:", m.Name)
		invoke := "partner." + m.name + "(ctx)"
		if m.input.holder != nil {
			g.line("request, err := %s\n%s", g.decoded(m.input, "call.Request"), check)
			invoke = "partner." + m.name + "(ctx, request)"
		}
		if m.output.holder == nil {
			g.line("return value.Message{}, %s", invoke)
		} else {
			g.line("reply, err := %s\n%s\nreturn %s, nil", invoke, check, g.encoded(m.output, "reply"))
		}
	}
	g.line("default:\nreturn value.Message{}, fmt.Errorf(%q, call.Operation)\n}\n}\n}\n", "port type "+literal(p.Name.Local)+" has no operation %q")
}

func (g *generator) client(p *port) {
	name := g.names.claim(p.name + "Client")
	constructor := g.names.claim("New" + name)
	g.comment("%s is the [%s] that a process serves.", name, p.name)
	g.line("type %s struct {\nengine *tutti.Engine\nprocess string\n}\n", name)
	if g.Program != nil {
		g.comment("%s returns a client of process %s, which must be deployed on e.", constructor, g.Program.Name.Local)
		g.line("func %s(e *tutti.Engine) *%s {\nreturn &%[2]s{engine: e, process: %q}\n}\n", constructor, name, g.Program.Name.String())
	} else {
		g.comment("%s returns a client of a process that is deployed on e.", constructor)
		g.line("func %s(e *tutti.Engine, process string) *%s {\nreturn &%[2]s{engine: e, process: process}\n}\n", constructor, name)
	}
	for _, m := range p.methods {
		call := fmt.Sprintf("c.engine.Call(ctx, c.process, %q, %s)", p.Name.Local+"/"+m.Name, g.encoded(m.input, "request"))
		g.comment("%s calls operation %s.", m.name, m.Name)
		g.line("func (c *%s) %s {", name, m.signature())
		zero := ""
		if m.output.holder == nil {
			g.line("_, err := %s", call)
		} else {
			zero = m.output.zero() + ", "
			g.line("reply, err := %s", call)
		}
		for _, f := range m.faults {
			g.returnTyped(f, zero)
		}
		if m.output.holder == nil {
			g.line("return err\n}\n")
		} else {
			g.line("if err != nil {\nreturn %serr\n}\nreturn %s\n}\n", zero, g.decoded(m.output, "reply"))
		}
	}
}
