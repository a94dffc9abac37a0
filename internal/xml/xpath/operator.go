package xpath

import (
	"math"

	"github.com/tutti/tutti/internal/xml/tree"
)

// logic compiles a chain of "or" or of "and" (XPath 1.0 §3.4).
func logic(op Op, operands []operand) Bool {
	tests := make([]Bool, len(operands))
	for i, x := range operands {
		tests[i] = x.Bool
	}
	decisive := op == Or
	return func(c *Context) (bool, error) {
		for _, test := range tests {
			if b, err := test(c); err != nil || b == decisive {
				return b, err
			}
		}
		return !decisive, nil
	}
}

// arithmetic compiles a chain of numeric operators (§3.5).
func arithmetic(ops []Op, operands []operand) Number {
	type term struct {
		op      Op
		operand Number
	}
	first, rest := operands[0].Number, make([]term, len(ops))
	for i, op := range ops {
		rest[i] = term{op, operands[i+1].Number}
	}
	return func(c *Context) (float64, error) {
		x, err := first(c)
		if err != nil {
			return 0, err
		}
		for _, t := range rest {
			y, err := t.operand(c)
			if err != nil {
				return 0, err
			}
			switch t.op {
			case Add:
				x += y
			case Subtract:
				x -= y
			case Multiply:
				x *= y
			case Divide:
				x /= y
			default:
				x = modulo(x, y)
			}
		}
		return x, nil
	}
}

// modulo is math.Mod, which is slow, with a short cut for positive integers.
func modulo(x, y float64) float64 {
	if 0 < x && x < maxExact && 0 < y && y < maxExact {
		if i, j := int64(x), int64(y); float64(i) == x && float64(j) == y {
			return float64(i % j)
		}
	}
	return math.Mod(x, y)
}

// union compiles a chain of "|" (§3.3).
func union(operands []operand) Code {
	code := Code{Type: NodesType, Nodes: unionNodes(operands)}
	for _, x := range operands {
		if x.Type != NodesType {
			return code.complete() // only Nodes finds out that x is no node-set
		}
	}
	code.Bool = logic(Or, operands)
	return code.complete()
}

// unionNodes merges by halves, so that a node takes part in few merges however
// many operands there are.
func unionNodes(operands []operand) Nodes {
	if len(operands) == 1 {
		return operands[0].Nodes
	}
	half := len(operands) / 2
	left, right := unionNodes(operands[:half]), unionNodes(operands[half:])
	return func(c *Context) ([]tree.Cursor, error) {
		a, err := left(c)
		if err != nil {
			return nil, err
		}
		b, err := right(c)
		if err != nil {
			return nil, err
		}
		if !c.Budget.Spend(len(a) + len(b)) {
			return nil, ErrBudget
		}
		return merge(a, b), nil
	}
}
