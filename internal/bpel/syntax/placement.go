package syntax

import "github.com/tutti/tutti/internal/xml/tree"

// CodeBadPlacement is the code of a tt:host or tt:weights that can place nothing.
const CodeBadPlacement = "bad-placement"

// HostFunction returns the name of tt:host().
func HostFunction() tree.Name { return tree.Name{Space: ExtensionNamespace, Local: "host"} }

// A Placement is what tutti's extension says of where branches run.
type Placement struct {
	// Host is the tt:host of a branch, or nil.
	Host *Expr
	// WeightsNode is the tt:weights of a flow or parallel forEach, or nil.
	WeightsNode *tree.Node
	Weights     []Weight
}

// A Weight is a tt:weight. The Node of each expression is an attribute.
type Weight struct{ Host, Value *Expr }

// Spreads reports whether a is a flow or a parallel forEach.
func Spreads(a Activity) bool {
	switch a := a.(type) {
	case *Flow:
		return true
	case *ForEach:
		return isYes(token(a.Node, "parallel")) // a.Parallel is set only after the placement is read
	}
	return false
}

func (p *parser) placement(a Activity) {
	s := a.Base()
	switch attr := ExtensionAttr(s.Node, "host"); {
	case attr == nil:
	case s.Parent == nil || !Spreads(s.Parent):
		p.Errorf(attr, CodeBadPlacement, "%s belongs on a child of a <flow>, or on the scope of a parallel <forEach>", attr.WrittenName())
	default:
		s.Placement.Host = p.exprIn(s.Node, attr, a)
	}
	for n := range s.Node.Elements() {
		switch name := n.Name(); {
		case name.Space != ExtensionNamespace:
		case name.Local == "weight":
			p.Errorf(n, CodeBadPlacement, "<%s> belongs in a <%[1]ss>", Spell(name, n.Scope()))
		case name.Local != "weights":
		case !Spreads(a):
			p.Errorf(n, CodeBadPlacement, "<%s> belongs in a <flow> or a parallel <forEach>", Spell(name, n.Scope()))
		case s.Placement.WeightsNode != nil:
			p.Errorf(n, CodeRepeatedElement, "<%s> takes only one <%s>", Kind(a), Spell(name, n.Scope()))
		default:
			s.Placement.WeightsNode, s.Placement.Weights = n, p.weights(n, a)
		}
	}
}

func (p *parser) weights(list *tree.Node, owner Activity) (weights []Weight) {
	p.checkAttrs(list, &rule{})
	weight, empty := tree.Name{Space: ExtensionNamespace, Local: "weight"}, true
	for n := range list.Elements() {
		if empty = false; n.Name() != weight {
			p.Errorf(n, CodeUnknownElement, "<%s> holds only <%s>", Spell(list.Name(), n.Scope()), Spell(weight, n.Scope()))
			continue
		}
		p.checkAttrs(n, &rule{required: []string{"host", "value"}})
		if host, value := Attr(n, "host"), Attr(n, "value"); host != nil && value != nil {
			weights = append(weights, Weight{p.exprIn(n, host, owner), p.exprIn(n, value, owner)})
		}
	}
	if empty {
		p.Errorf(list, CodeEmptyList, "<%s> has no <%s>", Spell(list.Name(), list.Scope()), Spell(weight, list.Scope()))
	}
	return weights
}
