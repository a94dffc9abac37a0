package compile

import (
	"slices"

	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xpath"
)

func (c *compiler) assign(site vm.Site, a *syntax.Assign) vm.Node {
	n := &activity.Assign{Site: site, Validation: activity.Validation{Definitions: c.process.Definitions}}
	for _, operation := range a.Operations {
		s, ok := operation.(*syntax.Copy)
		if !ok {
			continue // an extension that need not be understood
		}
		n.Copies = append(n.Copies, c.copy(s))
		if v := c.variables[written(s.To).Variable]; a.Validate && v != nil && !slices.Contains(n.Validation.Variables, v) {
			n.Validation.Variables = append(n.Validation.Variables, v)
		}
	}
	return n
}

func (c *compiler) validate(site vm.Site, a *syntax.Validate) vm.Node {
	n := &activity.Validate{Site: site, Validation: activity.Validation{Definitions: c.process.Definitions}}
	for _, v := range a.Variables {
		n.Variables = append(n.Variables, c.read(v.Decl))
	}
	return n
}

func (c *compiler) copy(s *syntax.Copy) data.Copy {
	n := data.Copy{IgnoreMissing: s.IgnoreMissingFromData, Origin: c.origin(s.Node)}
	from, to := wholeMessage(s.From), wholeMessage(s.To)
	switch {
	case s.Mode != syntax.Replace:
		n.From, n.To = c.edit(s)
	case from == nil && to == nil:
		n.From, n.To = c.from(s.From), c.to(s)
	case from == nil || to == nil || from.Name != to.Name:
		n.From = c.from(s.From)
		n.To = data.ToFault(fault.MismatchedAssignmentFailure.Errorf("a whole message can be copied only to a variable of its own message type"))
	default:
		n.From, n.To = c.from(s.From), data.ToMessage(c.write(s.To.Variable.Decl))
	}
	if s.IgnoreUnset {
		n.From, n.To = data.SkipUnset(n.From, n.To)
	}
	return n
}

// wholeMessage returns the type of the message variable that a side of a copy
// names, with no part, or nil.
func wholeMessage(s *syntax.Spec) *wsdl.Message {
	if s.Kind != syntax.VariableSpec || s.Part.Decl != nil || s.Header.Local != "" {
		return nil
	}
	return s.Variable.Decl.Message.Decl
}

func (c *compiler) from(s *syntax.Spec) data.From {
	switch s.Kind {
	case syntax.VariableSpec:
		if s.Header.Local != "" {
			return c.header(s, false).From
		}
		v := c.read(s.Variable.Decl)
		if wholeMessage(s) != nil {
			return data.FromMessage(v)
		}
		place := v.Place(s.Part.Decl)
		return data.FromQuery(place, c.query(s.Query, place))
	case syntax.PropertySpec:
		alias := c.alias(s.Alias)
		return data.FromQuery(c.read(s.Variable.Decl).Place(alias.Part), alias.Query)
	case syntax.PartnerLinkSpec:
		link := c.partnerLink(s.PartnerLink.Decl, false)
		if s.MyRole {
			return link.FromMyRole
		}
		return link.FromPartnerRole
	case syntax.ExpressionSpec:
		return data.FromExpr(c.code(s.Expr))
	case syntax.LiteralSpec:
		return data.FromValue(literal(s.Literal))
	default:
		return data.FromValue(value.Value{})
	}
}

func literal(n *tree.Node) value.Value {
	if n.Kind() != tree.ElementNode {
		return value.Text(n.Text())
	}
	return value.Element(withoutProcessNamespace(n, map[*tree.Scope]*tree.Scope{}))
}

// withoutProcessNamespace stops BPEL's own namespace being the default one in a
// literal, or every message built from it would declare that. Prefixes stay, as
// a QName in its content may need them.
func withoutProcessNamespace(n *tree.Node, scopes map[*tree.Scope]*tree.Scope) *tree.Node {
	if n.Kind() != tree.ElementNode {
		return n
	}
	scope, ok := scopes[n.Scope()]
	if !ok {
		for prefix, space := range n.Scope().All() {
			if prefix != "" || space != syntax.Namespace {
				scope = scope.Bind(prefix, space)
			}
		}
		scopes[n.Scope()] = scope
	}
	var children []*tree.Node
	for child := range n.Children() {
		children = append(children, withoutProcessNamespace(child, scopes))
	}
	return tree.NewElement(n.Name(), n.Prefix(), scope, n.Attrs(), children...)
}

func (c *compiler) to(k *syntax.Copy) data.To {
	switch s := k.To; {
	case s.Kind == syntax.PartnerLinkSpec:
		return c.partnerLink(s.PartnerLink.Decl, true).To
	case s.Header.Local != "":
		return c.header(s, true).To
	}
	if t := c.target(k); t != nil {
		return t.To()
	}
	return data.ToFault(fault.SelectionFailure.Errorf("<to> must select a node in a variable"))
}

// target returns nil if a copy writes no node in a variable.
func (c *compiler) target(k *syntax.Copy) *data.Target {
	s, use := k.To, written(k.To)
	if use.Variable == nil || use.Variable.Message.Decl != nil && use.Part == nil {
		return nil
	}
	t := &data.Target{Place: c.write(use.Variable).Place(use.Part), KeepName: k.KeepSrcElementName, Schemas: c.process.Definitions.Schemas}
	if k.CreateMissing {
		t.Steps = c.steps(s, t.Place.Type)
	}
	switch s.Kind {
	case syntax.VariableSpec:
		t.Query = c.query(s.Query, t.Place)
	case syntax.PropertySpec:
		t.Query = c.alias(s.Alias).Query
	default:
		if _, whole := s.Expr.Tree.(*xpath.Variable); !whole {
			t.Expr = c.code(s.Expr).Nodes
		}
	}
	return t
}

// written returns the variable, and perhaps part, that a to-spec writes.
func written(s *syntax.Spec) syntax.VariableUse {
	switch s.Kind {
	case syntax.VariableSpec:
		return syntax.VariableUse{Variable: s.Variable.Decl, Part: s.Part.Decl}
	case syntax.PropertySpec:
		return syntax.VariableUse{Variable: s.Variable.Decl, Part: s.Alias.Part}
	case syntax.ExpressionSpec:
		if v := firstVariable(s.Expr.Tree); v != nil {
			return s.Expr.Variables[v.Name.String()]
		}
	}
	return syntax.VariableUse{}
}

func firstVariable(e xpath.Expr) (first *xpath.Variable) {
	if e == nil {
		return nil
	}
	xpath.Inspect(e, func(e xpath.Expr) bool {
		if first == nil {
			first, _ = e.(*xpath.Variable)
		}
		return first == nil
	})
	return first
}
