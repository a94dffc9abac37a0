package flow

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// invoke calls an operation of a WSDL port type, as a BPEL process does a partner.
type invoke struct {
	mapping
	source source
	wsdl   *tree.Document
	// call lacks only its message.
	call vm.Call
}

func compileInvoke(c *compiler, a *action, s source) behaviour {
	c.spelling(s, "wsdl", "portType", "operation", "partnerLink", "address")
	b := &invoke{mapping: c.mapping(a, s), source: s}
	location, operation := c.required(s, "wsdl"), c.required(s, "operation")
	if location == "" || operation == "" {
		return b
	}
	var err error
	if b.wsdl, err = c.Load(s.file.Document, location); err == nil {
		c.invokes = append(c.invokes, b)
	} else if at, ok := errors.AsType[*tree.Error](err); ok {
		c.Report(diag.Error, at.Position, codeBadWSDL, at.Message)
	} else {
		c.errorf(s, "wsdl", codeBadWSDL, "cannot read the WSDL: %v", err)
	}
	return b
}

// Load implements [tree.Loader], and notes what the flow imports.
func (c *compiler) Load(from *tree.Document, location string) (*tree.Document, error) {
	doc, err := c.externalizer.loader.Load(from, location)
	if err == nil {
		c.flow.Imports = append(c.flow.Imports, Import{from, location, doc})
	}
	return doc, err
}

// link loads the WSDL of the flow's own interface and of all that it invokes, and
// makes its ports.
func (c *compiler) link() {
	own, err := tree.Parse(Namespace, []byte(WSDL), tree.Options{})
	if err != nil {
		panic(err)
	}
	docs := []*tree.Document{own}
	for _, b := range c.invokes {
		if b.wsdl.Name == own.Name {
			b.wsdl = own
		}
		if !slices.Contains(docs, b.wsdl) {
			docs = append(docs, b.wsdl)
		}
	}
	var errs []*tree.Error
	c.flow.Interfaces, errs = wsdl.Load(docs, c)
	for _, e := range errs {
		c.Report(diag.Error, e.Position, codeBadWSDL, e.Message)
	}
	c.flow.serve()
	for _, b := range c.invokes {
		if t := c.portType(b); t != nil {
			link := cmp.Or(b.source.attr("partnerLink"), t.Name.Local)
			b.call = vm.Call{Port: c.port(link, t), Operation: t.Operation(b.source.attr("operation")), Address: b.source.attr("address")}
			if b.call.Address != "" {
				c.flow.Addresses = append(c.flow.Addresses, b.call.Address)
			}
		}
	}
}

// portType finds the one that has the operation. One in the file that is named
// goes before one that it imports.
func (c *compiler) portType(b *invoke) *wsdl.PortType {
	s := b.source
	name, wanted := s.attr("operation"), s.attr("portType")
	wanted = wanted[strings.IndexByte(wanted, ':')+1:]
	var own, imported []*wsdl.PortType
	var choices []string
	for _, t := range c.flow.Interfaces.PortTypes {
		if wanted != "" && t.Name.Local != wanted || t.Document.Name == Namespace && b.wsdl.Name != Namespace {
			continue
		}
		for _, o := range t.Operations {
			choices = append(choices, o.Name)
		}
		switch o := t.Operation(name); {
		case o == nil || o.Pattern > wsdl.RequestResponse:
		case t.Document == b.wsdl:
			own = append(own, t)
		default:
			imported = append(imported, t)
		}
	}
	if len(own) == 0 {
		own = imported
	}
	switch len(own) {
	case 0:
		c.errorf(s, "operation", codeUnknownName, "unknown operation %q%s", name, c.offer(name, choices))
	case 1:
		return own[0]
	default:
		c.errorf(s, "operation", codeBadAttribute, "port types %s and %s both have operation %q: choose one with portType",
			own[0].Name.Local, own[1].Name.Local, name)
	}
	return nil
}

func (c *compiler) port(link string, t *wsdl.PortType) *vm.Port {
	p := c.flow.Program
	i := slices.IndexFunc(p.Ports, func(port *vm.Port) bool { return !port.Served && port.Link == link && port.Type == t })
	if i < 0 {
		i, p.Ports = len(p.Ports), append(p.Ports, &vm.Port{Index: len(p.Ports), Link: link, Type: t})
	}
	return p.Ports[i]
}

func (b *invoke) run(x *vm.Execution, a *action) vm.Next {
	call := b.call
	arguments, err := b.arguments(x, a.machine.data)
	if err == nil {
		call.Message, err = toMessage(call.Operation.Input, arguments)
	}
	if err != nil {
		return a.end(x, err)
	}
	x.Call(call)
	return x.Wait()
}

func (b *invoke) answered(x *vm.Execution, a *action, response *value.Message) error {
	return b.respond(x, a, fromMessage(b.call.Operation.Output, response))
}
