package resolve

import (
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// interaction resolves an exchange of messages. Only a reply has a fault.
func (r *resolver) interaction(x *syntax.Interaction, fault *syntax.QRef[wsdl.Fault]) {
	r.portType(x)
	if op := r.operation(x); op != nil {
		switch x.Kind {
		case syntax.InvokeKind:
			x.Out.Message, x.In.Message = r.defined(op.Input, x), r.defined(op.Output, x)
			if op.Pattern == wsdl.OneWay && (x.In.Variable.Written() || x.In.PartsNode != nil) {
				r.Errorf(x.Tag, CodeOneWayMessage, "operation %q is one-way, so there is no response to store", op.Name)
			}
		case syntax.ReplyKind:
			x.Out.Message = r.defined(r.replyMessage(x, fault), x)
		default:
			x.In.Message = r.defined(op.Input, x)
		}
	}
	r.payload(&x.In, "SA00053")
	r.payload(&x.Out, "SA00054")
	r.exchange(x)
	for _, c := range x.Correlations {
		r.correlation(c, x)
	}
}

// portType takes the port type from the partner link's role (§10.3, §10.4).
func (r *resolver) portType(x *syntax.Interaction) {
	component(r, &x.PortType, x.Tag, wsdl.PortTypeKind, r.defs.PortType)
	l := bind(r, &x.PartnerLink, r.partnerLinks, "SA00010", "partner link")
	if l == nil {
		return
	}
	role, attr, code := l.MyRole, "myRole", CodeMissingRole
	switch x.Kind {
	case syntax.InvokeKind:
		role, attr = l.PartnerRole, "partnerRole"
	case syntax.OnEventKind:
		code = "SA00084"
	}
	if !role.Written() {
		r.Errorf(x.PartnerLink.Attr, code, "<%s> needs a partner link with a %s, and %q, declared at %s, has none",
			x.Tag.Name().Local, attr, l.Name, r.at(l.Node))
	}
	if role.Decl != nil {
		x.PortType.Decl = role.Decl
	}
}

func (r *resolver) operation(x *syntax.Interaction) *wsdl.Operation {
	t, ref := x.PortType.Decl, &x.Operation
	if t == nil || !ref.Written() {
		return nil
	}
	if ref.Decl = t.Operation(ref.Name); ref.Decl == nil {
		r.Errorf(ref.Attr, "SA00010", "port type %q has no operation %q%s", t.Name.Local, ref.Name,
			r.Suggest(ref.Name, each(t.Operations, func(op *wsdl.Operation) string { return op.Name })))
	}
	return ref.Decl
}

// defined returns m, unless it only stands in for a message that no import defines.
func (r *resolver) defined(m *wsdl.Message, x *syntax.Interaction) *wsdl.Message {
	if m == nil || !m.Undefined {
		return m
	}
	r.notImported(wsdl.MessageKind, m.Name, x.Tag.Scope(), r.at(x.Operation.Attr))
	return nil
}

func (r *resolver) replyMessage(x *syntax.Interaction, fault *syntax.QRef[wsdl.Fault]) *wsdl.Message {
	op := x.Operation.Decl
	switch {
	case op.Output == nil:
		r.Errorf(x.Operation.Attr, CodeOneWayMessage, "operation %q is one-way, so it takes no reply", op.Name)
		return nil
	case !fault.Written():
		return op.Output
	case fault.Name == tree.Name{}:
		return nil
	}
	if fault.Decl = op.Fault(fault.Name); fault.Decl == nil {
		scope := x.Tag.Scope()
		r.Errorf(fault.Attr, "SA00010", "operation %q declares no fault %q%s", op.Name, syntax.Spell(fault.Name, scope),
			r.suggestName(fault.Name, each(op.Faults, func(f *wsdl.Fault) tree.Name { return f.Name }), scope))
		return nil
	}
	return fault.Decl.Message
}

// payload resolves a variable or a list of parts; code is for a part that the message lacks.
func (r *resolver) payload(p *syntax.Payload, code string) {
	r.variable(&p.Variable)
	for _, c := range p.Parts {
		r.variable(&c.Variable)
		if p.Message != nil && c.Part.Written() {
			c.Part.Decl = r.messagePart(p.Message, c.Part.Name, r.at(c.Part.Attr), code)
		}
	}
}

func (r *resolver) exchange(x *syntax.Interaction) {
	switch {
	case x.Kind == syntax.InvokeKind:
	case !x.Exchange.Written():
		x.Exchange.Decl = r.exchanges.lookup("")
	case bind(r, &x.Exchange, r.exchanges, "SA00061", "message exchange") == nil && x.Kind == syntax.OnEventKind:
		r.Errorf(x.Exchange.Attr, "SA00089", "neither the scope of this <onEvent> nor one around it declares %q", x.Exchange.Name)
	}
}

func (r *resolver) correlation(c *syntax.Correlation, x *syntax.Interaction) {
	undeclared, noAlias := "SA00010", []string{"SA00021"}
	if x.Kind == syntax.OnEventKind {
		undeclared, noAlias = "SA00088", []string{"SA00021", "SA00088"}
	}
	set := bind(r, &c.Set, r.sets, undeclared, "correlation set")
	if set == nil {
		return
	}
	aliases := func(m *wsdl.Message) []*wsdl.Alias {
		if m == nil {
			return nil
		}
		list := make([]*wsdl.Alias, len(set.Properties))
		for i, p := range set.Properties {
			if p.Decl != nil {
				list[i] = r.alias(p.Decl, wsdl.MessageKind, m.Name, r.at(c.Set.Attr), noAlias...)
			}
		}
		return list
	}
	if c.Pattern != syntax.ResponsePattern {
		c.Out = aliases(x.Out.Message)
	}
	if x.Kind.Inbound() || c.Pattern == syntax.ResponsePattern || c.Pattern == syntax.RequestResponsePattern {
		c.In = aliases(x.In.Message)
	}
}
