package syntax

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

func isHandler(e element) bool {
	return e.name == "catch" || e.name == "catchAll" || e.name == "compensationHandler"
}

// invoke returns an *Invoke, or the *Scope that its handlers imply (§10.3).
func (p *parser) invoke(e element, at site) Activity {
	a, children := &Invoke{}, p.open(e)
	if !slices.ContainsFunc(children, isHandler) {
		p.begin(a, e, at)
		p.interaction(&a.Interaction, InvokeKind, e.node, a, p.linkEnds(a, children))
		return a
	}
	s := &Scope{Implied: true, Body: a}
	p.begin(s, e, at)
	children = p.linkEnds(s, children)
	attach(a, e, site{parent: s})
	a.Name, a.Number, a.Last = s.Name, s.Number, s.Number
	p.interaction(&a.Interaction, InvokeKind, e.node, a, children)
	for _, c := range children {
		if isHandler(c) {
			p.handler(s, c)
		}
	}
	return s
}

func (p *parser) fillReceive(a *Receive, children []element) {
	a.CreateInstance = p.yesNo(a.Node, "createInstance", false)
	p.interaction(&a.Interaction, ReceiveKind, a.Node, a, children)
}

func (p *parser) fillReply(a *Reply, children []element) {
	a.Fault = qref[wsdl.Fault](p, a.Node, "faultName")
	p.interaction(&a.Interaction, ReplyKind, a.Node, a, children)
}

func (p *parser) fillPick(a *Pick, children []element) {
	a.CreateInstance = p.yesNo(a.Node, "createInstance", false)
	for _, c := range children {
		inside := p.open(c)
		if c.name == "onAlarm" {
			alarm := p.alarm(c, inside, a)
			alarm.Body = p.body(inside, site{parent: a})
			a.OnAlarms = append(a.OnAlarms, alarm)
			continue
		}
		m := &OnMessage{Node: c.node}
		p.interaction(&m.Interaction, OnMessageKind, c.node, a, inside)
		m.Body = p.body(inside, site{parent: a})
		m.Handler = m.Body
		a.OnMessages = append(a.OnMessages, m)
	}
}

func (p *parser) onEvent(owner *Scope, e element) *OnEvent {
	n, children := e.node, p.open(e)
	h := &OnEvent{
		Node:    n,
		Message: qref[wsdl.Message](p, n, "messageType"),
		Element: qref[xsd.Element](p, n, "element"),
	}
	p.interaction(&h.Interaction, OnEventKind, n, owner, children)
	s := &Scope{}
	s.addExchange(nil, "")
	imply := func(r *Ref[Variable], n *tree.Node, kind VariableKind) {
		if r.Written() {
			r.Decl = &Variable{Node: n, Name: r.Name, Kind: kind}
			s.addVariable(r.Decl)
		}
	}
	imply(&h.In.Variable, n, EventVariable)
	for _, part := range h.In.Parts {
		imply(&part.Variable, part.Node, PartVariable)
	}
	h.Body = p.ownScope(s, children, site{owner, InEventHandler})
	h.Handler = h.Body
	return h
}

func (p *parser) interaction(x *Interaction, kind InteractionKind, n *tree.Node, owner Activity, children []element) {
	p.process.Interactions = append(p.process.Interactions, x)
	x.Tag, x.Kind, x.Owner = n, kind, owner
	x.PartnerLink = ref[PartnerLink](n, "partnerLink")
	x.PortType = qref[wsdl.PortType](p, n, "portType")
	x.Operation = ref[wsdl.Operation](n, "operation")
	switch kind {
	case InvokeKind:
		x.Out.Variable = ref[Variable](n, "inputVariable")
		x.In.Variable = ref[Variable](n, "outputVariable")
	case ReplyKind:
		x.Out.Variable = ref[Variable](n, "variable")
	default:
		x.In.Variable = ref[Variable](n, "variable")
	}
	if kind != InvokeKind {
		x.Exchange = ref[MessageExchange](n, "messageExchange")
	}
	for _, c := range children {
		switch c.name {
		case "correlations":
			for _, d := range p.open(c) {
				x.Correlations = append(x.Correlations, p.correlation(d, kind))
			}
		case "fromParts":
			p.parts(&x.In, c, "toVariable")
		case "toParts":
			p.parts(&x.Out, c, "fromVariable")
		}
	}
}

func (p *parser) correlation(e element, kind InteractionKind) *Correlation {
	n := e.node
	c := &Correlation{
		Node:     n,
		Set:      ref[CorrelationSet](n, "set"),
		Initiate: Initiate(max(0, p.keyword(n, "initiate", CodeBadKeyword, "no", "yes", "join"))),
	}
	if kind != InvokeKind {
		p.open(e)
		return c
	}
	p.openAs(e, "invoke/correlation")
	c.Pattern = Pattern(1 + p.keyword(n, "pattern", CodeBadPattern, "request", "response", "request-response"))
	return c
}

func (p *parser) parts(payload *Payload, e element, variable string) {
	payload.PartsNode = e.node
	for _, c := range p.open(e) {
		p.open(c)
		payload.Parts = append(payload.Parts, &PartCopy{
			Node:     c.node,
			Part:     ref[wsdl.Part](c.node, "part"),
			Variable: ref[Variable](c.node, variable),
		})
	}
}
