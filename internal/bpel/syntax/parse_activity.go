package syntax

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// A site is where an activity is about to be put.
type site struct {
	parent Activity
	place  Place
}

// attach links a into the tree and lets it inherit from its parent.
func attach(a Activity, e element, at site) {
	s := a.Base()
	s.Node, s.step, s.Parent, s.Place = e.node, e.step, at.parent, at.place
	if at.parent == nil {
		return
	}
	parent := at.parent.Base()
	s.SuppressJoinFailure = parent.SuppressJoinFailure
	s.ExitOnStandardFault = parent.ExitOnStandardFault
	s.Enclosing = parent.Enclosing
	if scope, ok := at.parent.(*Scope); ok {
		s.Enclosing = scope
	}
}

func (p *parser) number(a Activity) {
	s := a.Base()
	s.Number = len(p.process.Activities)
	s.Last = s.Number
	p.process.Activities = append(p.process.Activities, a)
}

// begin numbers an activity and reads its standard attributes.
func (p *parser) begin(a Activity, e element, at site) {
	attach(a, e, at)
	p.number(a)
	p.standardAttrs(a.Base(), e.node)
}

func (p *parser) standardAttrs(s *Standard, n *tree.Node) {
	s.Name = p.name(n)
	s.SuppressJoinFailure = p.yesNo(n, "suppressJoinFailure", s.SuppressJoinFailure)
}

// end notes that all that lies inside a has been numbered.
func (p *parser) end(a Activity) { a.Base().Last = len(p.process.Activities) - 1 }

// standIn puts a where the source lacks an activity.
func (p *parser) standIn(a Activity, at site) Activity {
	parent := at.parent.Base()
	attach(a, element{parent.Node, parent.step}, at)
	p.number(a)
	return a
}

// enter begins an activity, parses its links and returns its other children.
func (p *parser) enter(a Activity, e element, at site) []element {
	p.begin(a, e, at)
	return p.linkEnds(a, p.open(e))
}

func (p *parser) linkEnds(a Activity, children []element) []element {
	s, rest := a.Base(), children[:0]
	for _, c := range children {
		switch c.name {
		case "targets":
			s.TargetsNode = c.node
			for _, t := range p.open(c) {
				if t.name == "joinCondition" {
					s.JoinCondition = p.expr(t, a)
					continue
				}
				p.open(t)
				s.Targets = append(s.Targets, &Target{Node: t.node, Activity: a, Link: ref[Link](t.node, "linkName")})
			}
		case "sources":
			for _, t := range p.open(c) {
				s.Sources = append(s.Sources, &Source{
					Node: t.node, Activity: a, Link: ref[Link](t.node, "linkName"),
					Condition: p.childExpr(p.open(t), "transitionCondition", a),
				})
			}
		default:
			rest = append(rest, c)
		}
	}
	p.joinExtension(a)
	p.placement(a)
	return rest
}

func isActivity(e element) bool { return IsActivityName(e.name) }

// body parses the one activity among children.
func (p *parser) body(children []element, at site) Activity {
	if i := slices.IndexFunc(children, isActivity); i >= 0 {
		return p.activity(children[i], at)
	}
	return p.standIn(&Empty{}, at)
}

// ownScope parses the scope of a forEach or an event handler into s, which
// already holds what that construct implies.
func (p *parser) ownScope(s *Scope, children []element, at site) *Scope {
	if i := slices.IndexFunc(children, isActivity); i >= 0 {
		p.fillScope(s, p.enter(s, children[i], at))
	} else {
		p.standIn(s, at)
		s.Body = p.standIn(&Empty{}, site{parent: s})
	}
	p.end(s)
	if len(s.Exchanges) > 0 && s.Exchanges[0].Node == nil {
		s.Exchanges[0].Node = s.Node
	}
	return s
}

func (p *parser) activity(e element, at site) Activity {
	var a Activity
	switch e.name {
	case "invoke":
		a = p.invoke(e, at)
	case "extensionActivity":
		a = p.extensionActivity(e, at)
	default:
		a = newActivity(e.name)
		p.fill(a, p.enter(a, e, at))
	}
	p.end(a)
	return a
}

func newActivity(name string) Activity {
	switch name {
	case "assign":
		return &Assign{}
	case "compensate":
		return &Compensate{}
	case "compensateScope":
		return &CompensateScope{}
	case "exit":
		return &Exit{}
	case "flow":
		return &Flow{}
	case "forEach":
		return &ForEach{}
	case "if":
		return &If{}
	case "pick":
		return &Pick{}
	case "receive":
		return &Receive{}
	case "repeatUntil":
		return &RepeatUntil{}
	case "reply":
		return &Reply{}
	case "rethrow":
		return &Rethrow{}
	case "scope":
		return &Scope{}
	case "sequence":
		return &Sequence{}
	case "throw":
		return &Throw{}
	case "validate":
		return &Validate{}
	case "wait":
		return &Wait{}
	case "while":
		return &While{}
	}
	return &Empty{}
}

// fill parses what is particular to an activity's kind.
func (p *parser) fill(a Activity, children []element) {
	n, inside := a.Base().Node, site{parent: a}
	switch a := a.(type) {
	case *Assign:
		p.fillAssign(a, children)
	case *CompensateScope:
		a.Target = ref[Scope](n, "target")
	case *Flow:
		p.fillFlow(a, children)
	case *ForEach:
		p.fillForEach(a, children)
	case *If:
		p.fillIf(a, children)
	case *Pick:
		p.fillPick(a, children)
	case *Receive:
		p.fillReceive(a, children)
	case *RepeatUntil:
		a.Body = p.body(children, inside)
		a.Condition = p.childExpr(children, "condition", a)
	case *Reply:
		p.fillReply(a, children)
	case *Scope:
		p.fillScope(a, children)
	case *Sequence:
		for _, c := range children {
			a.Body = append(a.Body, p.activity(c, inside))
		}
	case *Throw:
		a.FaultName = p.qname(n, Attr(n, "faultName"), token(n, "faultName"))
		a.Variable = ref[Variable](n, "faultVariable")
	case *Validate:
		for _, name := range p.list(n, "variables") {
			a.Variables = append(a.Variables, Ref[Variable]{Attr: Attr(n, "variables"), Name: name})
		}
	case *Wait:
		a.For = p.childExpr(children, "for", a)
		a.Until = p.childExpr(children, "until", a)
	case *While:
		a.Condition = p.childExpr(children, "condition", a)
		a.Body = p.body(children, inside)
	}
}

func (p *parser) fillFlow(f *Flow, children []element) {
	for _, c := range children {
		if c.name != "links" {
			f.Body = append(f.Body, p.activity(c, site{parent: f}))
			continue
		}
		for _, l := range p.open(c) {
			p.open(l)
			f.Links = append(f.Links, &Link{Node: l.node, Name: p.name(l.node), Flow: f, Index: len(f.Links)})
		}
	}
}

func (p *parser) fillIf(a *If, children []element) {
	branch := func(n *tree.Node, children []element) {
		a.Branches = append(a.Branches, &Branch{
			Node:      n,
			Condition: p.childExpr(children, "condition", a),
			Body:      p.body(children, site{parent: a}),
		})
	}
	branch(a.Node, children)
	for _, name := range [...]string{"elseif", "else"} {
		for _, c := range children {
			if c.name == name {
				branch(c.node, p.open(c))
			}
		}
	}
}

func (p *parser) fillForEach(f *ForEach, children []element) {
	f.Parallel = p.yesNo(f.Node, "parallel", false)
	f.Start = p.childExpr(children, "startCounterValue", f)
	f.Final = p.childExpr(children, "finalCounterValue", f)
	for _, c := range children {
		if c.name == "completionCondition" {
			f.Branches = p.childExpr(p.open(c), "branches", f)
		}
	}
	if f.Branches != nil {
		f.SuccessfulBranchesOnly = p.yesNo(f.Branches.Node, "successfulBranchesOnly", false)
	}
	f.Counter = &Variable{
		Node: f.Node, Name: token(f.Node, "counterName"), Kind: CounterVariable,
		Type: QRef[xsd.Type]{Name: tree.Name{Space: xsd.Namespace, Local: "unsignedInt"}},
	}
	s := &Scope{}
	s.addVariable(f.Counter)
	if f.Parallel {
		s.addExchange(nil, "")
	}
	f.Body = p.ownScope(s, children, site{parent: f})
}

func (p *parser) extensionActivity(e element, at site) Activity {
	a := &ExtensionActivity{}
	attach(a, e, at)
	p.number(a)
	p.open(e)
	for n := range e.node.Elements() {
		switch space := n.Name().Space; {
		case space == Namespace || space == "":
		case a.Element != nil:
			p.Errorf(n, CodeRepeatedElement, "<extensionActivity> takes only one element")
		default:
			a.Element = n
		}
	}
	if a.Element == nil {
		p.Errorf(e.node, CodeMissingElement, "<extensionActivity> has no element of another namespace")
		return a
	}
	p.standardAttrs(&a.Standard, a.Element)
	// All but the standard elements is the extension's own business.
	var ends []element
	for _, name := range [...]string{"targets", "sources"} {
		if n := a.Element.Element(tree.Name{Space: Namespace, Local: name}); n != nil {
			ends = append(ends, element{n, &step{parent: e.step, name: name}})
		}
	}
	p.linkEnds(a, ends)
	return a
}
