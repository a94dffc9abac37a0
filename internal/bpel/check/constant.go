package check

import (
	"fmt"
	"math"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// constant returns the value of an expression that depends on nothing.
func constant(e *syntax.Expr) (xpath.Value, bool) {
	if e == nil || e.Tree == nil || e.Language != syntax.XPath1 || len(e.Variables)+len(e.Links) > 0 {
		return xpath.Value{}, false
	}
	// With no variables, functions or context on offer, all else fails.
	code, err := xpath.Compile(e.Tree, xpath.Static{})
	if err != nil {
		return xpath.Value{}, false
	}
	value, err := code.Value(&xpath.Context{})
	return value, err == nil
}

// truth returns the value of a condition, if it is a constant.
func truth(e *syntax.Expr) (holds, known bool) {
	value, known := constant(e)
	return known && value.Bool(), known
}

// counters warns of constants that will make a forEach fault (§11.7).
func (c *checker) counters(f *syntax.ForEach) {
	start, startKnown := c.counter(f.Start, "SA00074")
	final, finalKnown := c.counter(f.Final, "SA00074")
	branches, known := c.counter(f.Branches, "SA00075")
	if rounds := max(final-start+1, 0); startKnown && finalKnown && known && branches > rounds {
		c.Report(diag.Warning, f.Branches.Position(), "SA00075",
			fmt.Sprintf("%.0f branches can never complete, since the loop has only %.0f", branches, rounds))
	}
}

func (c *checker) counter(e *syntax.Expr, code string) (n float64, known bool) {
	value, known := constant(e)
	if !known {
		return 0, false
	}
	if n = value.Number(); n < 0 || n > math.MaxUint32 || n != math.Trunc(n) {
		c.Report(diag.Warning, e.Position(), code,
			fmt.Sprintf("%q is no whole number from 0 to %d, so this will fault", value.String(), uint32(math.MaxUint32)))
		return 0, false
	}
	return n, true
}
