package dialect

import (
	"slices"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/xpath"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// simpleValues mends the uses of a variable or part of a simple type. The engines
// keep it in an element, so it has a text(); and any number of theirs is a position,
// where the standard makes a string of one that may be long.
func simpleValues(e *syntax.Expr) {
	if e.Tree == nil {
		return
	}
	position := func(predicates []xpath.Expr) {
		for i, p := range predicates {
			if t := simpleType(e, p); t != nil && (t.DerivesFrom("decimal") || t.DerivesFrom("double")) {
				predicates[i] = &xpath.Call{Pos: p.(*xpath.Variable).Pos, Name: xpath.QName{Local: "number"}, Args: []xpath.Expr{p}}
			}
		}
	}
	e.Tree = xpath.Rewrite(e.Tree, func(x xpath.Expr) xpath.Expr {
		switch x := x.(type) {
		case *xpath.Filter:
			position(x.Predicates)
		case *xpath.Path:
			if simpleType(e, x.Start) != nil && isOwnText(x) {
				return x.Start
			}
			for _, step := range x.Steps {
				position(step.Predicates)
			}
		}
		return x
	})
}

// simpleType returns that of x if it is a reference to a simple value, or else nil.
func simpleType(e *syntax.Expr, x xpath.Expr) *xsd.Type {
	if v, ok := x.(*xpath.Variable); ok {
		return simpleTypeOf(e.Variables[v.Name.String()])
	}
	return nil
}

func simpleTypeOf(use syntax.VariableUse) *xsd.Type {
	if use.Variable != nil {
		if shape := shapeOf(use); shape.Simple() {
			return shape.Type
		}
	}
	return nil
}

// isOwnText reports whether the steps of a path are all "." or "text()".
func isOwnText(path *xpath.Path) bool {
	return !slices.ContainsFunc(path.Steps, func(s xpath.Step) bool {
		own := s.Axis == xpath.SelfAxis && s.Test.Kind == xpath.AnyNodeTest || s.Axis == xpath.ChildAxis && s.Test.Kind == xpath.TextTest
		return !own || s.Predicates != nil || s.Expr != nil
	})
}

// dropOwnText takes from a spec a query for the text of a simple value.
func dropOwnText(s *syntax.Spec) {
	path, ok := body(s.Query.Tree).(*xpath.Path)
	if ok && path.Start == nil && isOwnText(path) && simpleTypeOf(syntax.VariableUse{Variable: s.Variable.Decl, Part: s.Part.Decl}) != nil {
		s.Query = nil
	}
}
