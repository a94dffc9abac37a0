package xpath

import (
	"errors"

	"github.com/tutti/tutti/internal/xml/tree"
)

// ErrBudget is the error of an evaluation that has used up its Budget.
var ErrBudget = errors.New("the expression visits more nodes than the limit allows")

var errNoContext = errors.New("the expression needs a context node, and there is none")

// Env is the host's own state. Only the host's closures look into it.
type Env any

// Context is what an expression is evaluated against (XPath 1.0 §1). An
// evaluation changes it and puts it back, so it serves one goroutine at a time,
// and may be used again and again.
type Context struct {
	// Node is the context node. If it is zero, an expression that needs one fails.
	Node           tree.Cursor
	Position, Size int
	Env            Env
	// Budget is the work that may still be done, in nodes visited. Evaluations
	// count it down, and fail with ErrBudget once it is spent. Zero is no limit.
	Budget Budget

	idIndexes map[int]*idIndex // by document
	scope2    *scope2
}

// Budget is an allowance of work. The zero Budget never runs out.
type Budget int

// Spend takes n from the budget, and reports whether that much was left. Once
// it has failed it always fails.
func (b *Budget) Spend(n int) bool {
	switch {
	case *b == 0:
		return true
	case *b > Budget(n):
		*b -= Budget(n)
		return true
	}
	*b = -1
	return false
}

// Reading so many bytes of a string, or making so many, counts as a visit.
const (
	bytesPerVisit = 128
	bytesPerCopy  = 8
)

// scanning evaluates a string that is about to be read through.
func (c *Context) scanning(eval String) (string, error) {
	s, err := eval(c)
	if err == nil && !c.Budget.Spend(len(s)/bytesPerVisit) {
		return "", ErrBudget
	}
	return s, err
}

// text returns the string-value of n, which is work in proportion to its size.
func (c *Context) text(n *tree.Node) (string, error) {
	if c.Budget != 0 && !c.Budget.Spend(1+n.Weight()/bytesPerVisit) {
		return "", ErrBudget
	}
	return n.Text(), nil
}

func contextNode(c *Context) (tree.Cursor, error) {
	if c.Node.IsZero() {
		return tree.Cursor{}, errNoContext
	}
	return c.Node, nil
}

func contextRoot(c *Context) (tree.Cursor, error) {
	if c.Node.IsZero() {
		return tree.Cursor{}, errNoContext
	}
	return c.Node.Root(), nil
}
