package check

import (
	"math"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// placements applies the rules of docs/placement.md that need no hosts.
func (c *checker) placements() {
	for _, a := range c.process.Activities {
		p := a.Base().Placement
		c.hostName(p.Host)
		zeros := 0
		for _, w := range p.Weights {
			c.hostName(w.Host)
			value, known := constant(w.Value)
			switch weight := value.Number(); {
			case !known:
			case weight < 0 || math.IsNaN(weight) || math.IsInf(weight, 0):
				c.Errorf(w.Value.Node, syntax.CodeBadPlacement, "a weight is a number from 0 up, not %s", xpath.FormatNumber(weight))
			case weight == 0:
				zeros++
			}
		}
		if zeros > 0 && zeros == len(p.Weights) {
			c.Errorf(p.WeightsNode, syntax.CodeBadPlacement, "the weights sum to nothing")
		}
	}
}

// hostName catches a name without its quotes, which XPath takes for a path.
func (c *checker) hostName(e *syntax.Expr) {
	if e == nil {
		return
	}
	if name := tree.TrimSpace(e.Text); tree.IsNCName(name) {
		c.Errorf(e.Node, syntax.CodeBadPlacement, `a host is named by an expression, so its name needs quotes: "'%s'"`, name)
	}
}
