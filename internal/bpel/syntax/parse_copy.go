package syntax

import (
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

func (p *parser) fillAssign(a *Assign, children []element) {
	a.Validate = p.yesNo(a.Node, "validate", false)
	for _, c := range children {
		if c.name == "copy" {
			a.Operations = append(a.Operations, p.copy(c, a))
			continue
		}
		p.open(c)
		a.Operations = append(a.Operations, &ExtensionOperation{Node: c.node})
	}
}

func (p *parser) copy(e element, owner Activity) *Copy {
	c := &Copy{
		Node:                  e.node,
		KeepSrcElementName:    p.yesNo(e.node, "keepSrcElementName", false),
		IgnoreMissingFromData: p.yesNo(e.node, "ignoreMissingFromData", false),
	}
	for _, side := range p.open(e) {
		if side.name == "from" {
			c.From = p.spec(side, owner)
		} else {
			c.To = p.spec(side, owner)
		}
	}
	if c.From == nil {
		c.From = &Spec{Node: e.node}
	}
	if c.To == nil {
		c.To = &Spec{Node: e.node}
	}
	return c
}

// spec parses a from or a to. One that mixes variants, which SA00032 forbids,
// is taken for the first that it resembles.
func (p *parser) spec(e element, owner Activity) *Spec {
	n, children := e.node, p.open(e)
	s := &Spec{Node: n}
	switch {
	case Attr(n, "variable") != nil && Attr(n, "property") != nil:
		s.Kind = PropertySpec
		s.Variable = ref[Variable](n, "variable")
		s.Property = qref[wsdl.Property](p, n, "property")
	case Attr(n, "variable") != nil:
		s.Kind = VariableSpec
		s.Variable = ref[Variable](n, "variable")
		s.Part = ref[wsdl.Part](n, "part")
		s.Query = p.childExpr(children, "query", owner)
	case Attr(n, "partnerLink") != nil:
		s.Kind = PartnerLinkSpec
		s.PartnerLink = ref[PartnerLink](n, "partnerLink")
		s.MyRole = p.keyword(n, "endpointReference", CodeBadKeyword, "myRole", "partnerRole") == 0
	case len(children) > 0 && children[0].name == "literal":
		s.Kind = LiteralSpec
		p.checkAttrs(children[0].node, grammar["literal"])
		s.Literal = literalValue(children[0].node)
	case !tree.IsSpace(OwnText(n)):
		s.Kind = ExpressionSpec
		s.Expr = p.newExpr(n, owner)
	}
	return s
}

func literalValue(n *tree.Node) *tree.Node {
	for e := range n.Elements() {
		return e
	}
	return tree.NewText(OwnText(n))
}
