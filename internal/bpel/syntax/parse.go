package syntax

import (
	"cmp"

	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

const (
	abstractNamespace = "http://docs.oasis-open.org/wsbpel/2.0/process/abstract"
	draftNamespace    = "http://schemas.xmlsoap.org/ws/2004/03/business-process/"
	bpel4wsNamespace  = "http://schemas.xmlsoap.org/ws/2003/03/business-process/"
)

type parser struct {
	*diag.Reporter
	process *Process
}

// Parse is [Options.Parse] for the standard language.
func Parse(doc *tree.Document) (*Process, diag.List) { return Options{}.Parse(doc) }

// Parse builds the syntax tree of a process and reports all that breaks the
// schema. The process is nil only if doc is no executable WS-BPEL 2.0 process.
func (o Options) Parse(doc *tree.Document) (*Process, diag.List) {
	p := &parser{Reporter: diag.NewReporter(doc)}
	root := doc.Root()
	switch root.Name() {
	case tree.Name{Space: Namespace, Local: "process"}:
		p.parseProcess(doc, o)
	case tree.Name{Space: abstractNamespace, Local: "process"}:
		p.Errorf(root, CodeAbstractProcess, "an abstract process cannot run; an executable one is in the namespace %s", Namespace)
	case tree.Name{Space: bpel4wsNamespace, Local: "process"}:
		p.Errorf(root, CodeOldVersion, "this is a BPEL4WS 1.1 process, not one of WS-BPEL 2.0 (%s)", Namespace)
	case tree.Name{Space: draftNamespace, Local: "process"}:
		p.Errorf(root, CodeOldVersion, "this process follows the 2004 draft, not the final WS-BPEL 2.0 (%s)", Namespace)
	default:
		p.Errorf(root, CodeNotAProcess, "the root element is %s, not <process> in the namespace %s", root.Name(), Namespace)
	}
	return p.process, p.List()
}

func (p *parser) parseProcess(doc *tree.Document, o Options) {
	n := doc.Root()
	e := element{n, &step{name: "process"}}
	s := &Scope{}
	p.process = &Process{
		Node:               n,
		Document:           doc,
		TargetNamespace:    token(n, "targetNamespace"),
		QueryLanguage:      cmp.Or(token(n, "queryLanguage"), XPath1),
		ExpressionLanguage: cmp.Or(token(n, "expressionLanguage"), XPath1),
		Scope:              s,
		Options:            o,
	}
	p.begin(s, e, site{})
	p.placement(s)
	p.process.Name = s.Name
	s.addExchange(n, "")

	var rest []element
	for _, c := range p.open(e) {
		switch c.name {
		case "extensions":
			p.parseExtensions(c)
		case "import":
			p.open(c)
			p.process.Imports = append(p.process.Imports, &Import{
				Node:      c.node,
				Namespace: token(c.node, "namespace"),
				Location:  token(c.node, "location"),
				Type:      token(c.node, "importType"),
			})
		default:
			rest = append(rest, c)
		}
	}
	p.fillScope(s, rest)
	p.end(s)
}

func (p *parser) parseExtensions(e element) {
	for _, c := range p.open(e) {
		p.open(c)
		p.process.Extensions = append(p.process.Extensions, &Extension{
			Node:           c.node,
			Namespace:      token(c.node, "namespace"),
			MustUnderstand: p.yesNo(c.node, "mustUnderstand", false),
		})
	}
}

// fillScope parses the children of a scope or of the process.
func (p *parser) fillScope(s *Scope, children []element) {
	s.ExitOnStandardFault = p.yesNo(s.Node, "exitOnStandardFault", s.ExitOnStandardFault)
	s.Isolated = p.yesNo(s.Node, "isolated", false)
	for _, c := range children {
		switch c.name {
		case "partnerLinks", "messageExchanges", "variables", "correlationSets":
			for _, d := range p.open(c) {
				p.declare(s, d)
			}
		case "faultHandlers":
			s.FaultHandlers = c.node
			for _, h := range p.open(c) {
				p.handler(s, h)
			}
		case "eventHandlers":
			s.EventHandlers = c.node
			for _, h := range p.open(c) {
				p.handler(s, h)
			}
		case "compensationHandler", "terminationHandler":
			p.handler(s, c)
		default:
			s.Body = p.activity(c, site{parent: s})
		}
	}
	if s.Body == nil {
		s.Body = p.standIn(&Empty{}, site{parent: s})
	}
}

func (p *parser) declare(s *Scope, e element) {
	n, children := e.node, p.open(e)
	switch e.name {
	case "partnerLink":
		s.PartnerLinks = append(s.PartnerLinks, &PartnerLink{
			Node: n, Name: p.name(n), Scope: s, Index: len(s.PartnerLinks),
			Type:                  qref[wsdl.PartnerLinkType](p, n, "partnerLinkType"),
			MyRole:                ref[wsdl.PortType](n, "myRole"),
			PartnerRole:           ref[wsdl.PortType](n, "partnerRole"),
			InitializePartnerRole: p.yesNo(n, "initializePartnerRole", false),
		})
	case "messageExchange":
		s.addExchange(n, p.name(n))
	case "variable":
		v := &Variable{
			Node: n, Name: token(n, "name"),
			Message: qref[wsdl.Message](p, n, "messageType"),
			Element: qref[xsd.Element](p, n, "element"),
			Type:    qref[xsd.Type](p, n, "type"),
		}
		if len(children) > 0 {
			v.Init = p.spec(children[0], s)
		}
		s.addVariable(v)
	case "correlationSet":
		set := &CorrelationSet{Node: n, Name: p.name(n), Scope: s, Index: len(s.CorrelationSets)}
		a := Attr(n, "properties")
		for _, item := range p.list(n, "properties") {
			set.Properties = append(set.Properties, QRef[wsdl.Property]{Attr: a, Name: p.qname(n, a, item)})
		}
		s.CorrelationSets = append(s.CorrelationSets, set)
	}
}

func (s *Scope) addExchange(n *tree.Node, name string) {
	s.Exchanges = append(s.Exchanges, &MessageExchange{Node: n, Name: name, Scope: s, Index: len(s.Exchanges)})
}

func (s *Scope) addVariable(v *Variable) {
	v.Scope, v.Index = s, len(s.Variables)
	s.Variables = append(s.Variables, v)
}

// handler parses a handler of any kind and adds it to s.
func (p *parser) handler(s *Scope, e element) {
	switch e.name {
	case "catch":
		s.Catches = append(s.Catches, p.catch(s, e))
	case "catchAll":
		s.CatchAll = &Catch{Node: e.node, Body: p.body(p.open(e), site{s, InFaultHandler})}
	case "compensationHandler":
		s.Compensation = &Handler{Node: e.node, Body: p.body(p.open(e), site{s, InCompensationHandler})}
	case "terminationHandler":
		s.Termination = &Handler{Node: e.node, Body: p.body(p.open(e), site{s, InTerminationHandler})}
	case "onEvent":
		s.OnEvents = append(s.OnEvents, p.onEvent(s, e))
	case "onAlarm":
		children := p.openAs(e, "eventHandlers/onAlarm")
		a := p.alarm(e, children, s)
		if a.For == nil && a.Until == nil && a.RepeatEvery == nil {
			p.Errorf(e.node, CodeMissingElement, "<onAlarm> has no <for>, <until> or <repeatEvery>")
		}
		a.Body = p.ownScope(&Scope{}, children, site{s, InEventHandler})
		s.OnAlarms = append(s.OnAlarms, a)
	}
}

func (p *parser) catch(s *Scope, e element) *Catch {
	n := e.node
	c := &Catch{
		Node:      n,
		FaultName: p.qname(n, Attr(n, "faultName"), token(n, "faultName")),
		Message:   qref[wsdl.Message](p, n, "faultMessageType"),
		Element:   qref[xsd.Element](p, n, "faultElement"),
	}
	if Attr(n, "faultVariable") != nil {
		c.Variable = &Variable{Node: n, Name: token(n, "faultVariable"), Kind: FaultVariable, Catch: c}
	}
	c.Body = p.body(p.open(e), site{s, InFaultHandler})
	return c
}

func (p *parser) alarm(e element, children []element, owner Activity) *OnAlarm {
	return &OnAlarm{
		Node:        e.node,
		For:         p.childExpr(children, "for", owner),
		Until:       p.childExpr(children, "until", owner),
		RepeatEvery: p.childExpr(children, "repeatEvery", owner),
	}
}
