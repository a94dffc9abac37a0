package check

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xpath"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// assigns applies the rules on copies (§8.4).
func (c *checker) assigns() {
	for a := range syntax.All[*syntax.Assign](c.process) {
		for _, op := range a.Operations {
			switch op := op.(type) {
			case *syntax.Copy:
				c.spec(op.From)
				c.spec(op.To)
				to, known := messageOf(op.To)
				c.wholeMessages(op.Node, op.From, to, known)
				c.keptName(op)
			case *syntax.ExtensionOperation:
				for n := range op.Node.Elements() {
					c.extensionUse(n)
				}
			}
		}
	}
}

func (c *checker) spec(s *syntax.Spec) {
	side := s.Node.Name().Local
	if side != "from" && side != "to" {
		return // it stands in for one that is missing
	}
	if parts := ingredients(s.Node); !isVariant(side, parts) {
		c.Errorf(s.Node, "SA00032", "no form of <%s> consists of: %s", side, strings.ReplaceAll(parts, " ", ", "))
		return
	}
	switch s.Kind {
	case syntax.PartnerLinkSpec:
		c.endpoint(s, side)
	case syntax.LiteralSpec:
		c.literal(s.Node.Element(tree.Name{Space: syntax.Namespace, Local: "literal"}))
	case syntax.VariableSpec:
		c.queryPaths(s)
	case syntax.ExpressionSpec:
		if side == "to" && c.process.Options.Supports(s.Expr.Language) && !strings.HasPrefix(tree.TrimSpace(s.Expr.Text), "$") {
			c.Report(diag.Error, s.Expr.Position(), "SA00033", "an expression in <to> must start with a variable, such as $order")
		}
	}
}

// ingredients lists, in a fixed order, what a from or a to is made of.
func ingredients(n *tree.Node) string {
	list := written(n, "variable", "part", "property", "partnerLink", "endpointReference", "expressionLanguage")
	for _, child := range [...]string{"query", "literal"} {
		if n.Element(tree.Name{Space: syntax.Namespace, Local: child}) != nil {
			list += " <" + child + ">"
		}
	}
	if !tree.IsSpace(syntax.OwnText(n)) {
		list += " text"
	}
	return strings.TrimSpace(list)
}

func isVariant(side, ingredients string) bool {
	switch ingredients {
	case "", "variable", "variable part", "variable <query>", "variable part <query>",
		"variable property", "text", "expressionLanguage text":
		return true
	case "partnerLink endpointReference", "<literal>":
		return side == "from"
	case "partnerLink":
		return side == "to"
	}
	return false
}

func (c *checker) endpoint(s *syntax.Spec, side string) {
	switch l, at := s.PartnerLink.Decl, s.PartnerLink.Attr; {
	case l == nil:
	case s.MyRole:
		if !l.MyRole.Written() {
			c.Errorf(at, "SA00035", "partner link %q has no myRole to copy from", l.Name)
		}
	case l.PartnerRole.Written():
	case side == "from":
		c.Errorf(at, "SA00036", "partner link %q has no partnerRole to copy from", l.Name)
	default:
		c.Errorf(at, "SA00037", "partner link %q has no partnerRole to copy to", l.Name)
	}
}

func (c *checker) literal(n *tree.Node) {
	elements := slices.Collect(n.Elements())
	if len(elements) > 1 || len(elements) == 1 && !tree.IsSpace(syntax.OwnText(n)) {
		c.Errorf(n, "SA00038", "a <literal> holds either text or one element")
	}
}

// messageOf returns the type of a spec that is a whole message. It is not
// known if the spec is broken, or is a message variable in an expression.
func messageOf(s *syntax.Spec) (m *wsdl.Message, known bool) {
	switch s.Kind {
	case syntax.EmptySpec:
		return nil, false
	case syntax.VariableSpec:
		v := s.Variable.Decl
		if v == nil || v.Message.Decl == nil && v.SchemaType() == nil {
			return nil, false
		}
		if !s.Part.Written() && s.Query == nil && s.Header.Local == "" {
			return v.Message.Decl, true
		}
	case syntax.ExpressionSpec:
		if x, ok := s.Expr.Tree.(*xpath.Variable); ok {
			use := s.Expr.Variables[x.Name.String()]
			return nil, use.Part != nil || use.Variable != nil && use.Variable.SchemaType() != nil
		}
	}
	return nil, true
}

// wholeMessages compares a from-spec with the message type of its target, or nil.
func (c *checker) wholeMessages(at *tree.Node, source *syntax.Spec, to *wsdl.Message, toKnown bool) {
	from, fromKnown := messageOf(source)
	switch {
	case !fromKnown || !toKnown || from == to:
	case from == nil || to == nil:
		c.Warnf(at, "SA00043", "only one side of this copy is a whole message, so it will fault")
	default:
		c.Warnf(at, "SA00043", "message %q cannot be copied to a variable of message %q, so this will fault", from.Name.Local, to.Name.Local)
	}
}

// keptName applies the rules on keepSrcElementName (§8.4.2).
func (c *checker) keptName(k *syntax.Copy) {
	a := syntax.Attr(k.Node, "keepSrcElementName")
	if a == nil {
		return
	}
	from, to := c.specShape(k.From), c.specShape(k.To)
	switch {
	case from.isOther():
		c.Errorf(a, "SA00042", "keepSrcElementName is only for elements, and <from> gives none")
	case to.isOther():
		c.Errorf(a, "SA00042", "keepSrcElementName is only for elements, and <to> selects none")
	case k.KeepSrcElementName && to.root && to.element != nil:
		if name, fits := c.substitutes(k.From, from, to.element); !fits {
			c.Warnf(a, "SA00094", "element %q cannot take the place of %q, so this copy will fault", name.Local, to.element.Name.Local)
		}
	}
}

// substitutes reports whether the element that a spec gives may be in the substitution group of head.
func (c *checker) substitutes(s *syntax.Spec, from shape, head *xsd.Element) (tree.Name, bool) {
	if s.Kind == syntax.LiteralSpec {
		name := s.Literal.Name()
		e := c.defs.Schemas.Element(name)
		return name, e != nil && e.Substitutes(head)
	}
	e := from.element
	if e == nil {
		return tree.Name{}, true
	}
	return e.Name, e.Name == head.Name || e.Substitutes(head) || from.root && head.Substitutes(e)
}
