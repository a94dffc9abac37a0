package dialect

import (
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// nothingFunction gives no nodes. No expression can spell its name.
const nothingFunction = "nothing#"

func nothing(syntax.Call) (xpath.Code, error) {
	return xpath.Code{Type: xpath.NodesType, Nodes: func(*xpath.Context) ([]tree.Cursor, error) { return nil, nil }}, nil
}

// withoutContext has each path in x that needs a context node select nothing, as
// on ODE, where the standard has it fault.
func (r *reading) withoutContext(e *syntax.Expr, x xpath.Expr) {
	xpath.Inspect(x, func(x xpath.Expr) bool {
		switch x := x.(type) {
		case *xpath.Filter:
			r.withoutContext(e, x.Primary)
			return false
		case *xpath.Path:
			if x.Start != nil {
				r.withoutContext(e, x.Start)
				return false
			}
			r.Report(diag.Warning, e.PositionAt(x.Offset()), "SA00027",
				"an expression has no context node, so this selects nothing; start from a variable, or put text in quotes")
			x.Start, x.Absolute = &xpath.Call{Pos: x.Pos, Name: xpath.QName{Local: nothingFunction}}, false
			if len(x.Steps) == 0 {
				x.Steps = []xpath.Step{{Axis: xpath.SelfAxis, Test: xpath.NodeTest{Kind: xpath.AnyNodeTest}}}
			}
			return false
		}
		return true
	})
}
