package xpath

import (
	"math"

	"github.com/tutti/tutti/internal/xml/tree"
)

// comparisons compiles a chain of comparisons (XPath 1.0 §3.4). In a < b < c,
// the second compares a boolean with c.
func comparisons(ops []Op, operands []operand) Bool {
	first := comparison(ops[0], operands[0], operands[1])
	if len(ops) == 1 {
		return first
	}
	return func(c *Context) (bool, error) {
		holds, err := first(c)
		for i := 1; i < len(ops) && err == nil; i++ {
			var v Value
			if v, err = operands[i+1].Value(c); err == nil {
				holds, err = compareValues(c, ops[i], BoolValue(holds), v)
			}
		}
		return holds, err
	}
}

// comparison picks the cheapest closure that the static types allow.
func comparison(op Op, a, b operand) Bool {
	switch {
	case a.Type == BoolType && (op.equality() || b.Type == NodesType),
		b.Type == BoolType && (op.equality() || a.Type == NodesType):
		return compareNumbers(op, fromBool(a.Bool).Number, fromBool(b.Bool).Number)
	case a.single() && b.single():
		if op.equality() && a.Type != NumberType && b.Type != NumberType {
			return compareStrings(op, a.String, b.String)
		}
		return compareNumbers(op, a.Number, b.Number)
	case a.direct != nil && b.direct != nil:
		return a.direct.compareWithPath(op, b.direct)
	case a.direct != nil && b.Type == NumberType:
		return a.direct.compareWithNumber(op, b.Number)
	case b.direct != nil && a.Type == NumberType:
		return b.direct.compareWithNumber(op.converse(), a.Number)
	case a.direct != nil:
		return a.direct.compareWith(op, b.valueBeside(a))
	case b.direct != nil:
		return b.direct.compareWith(op.converse(), a.valueBeside(b))
	}
	return compareAny(op, a.valueBeside(b), b.valueBeside(a))
}

// single reports whether x is one boolean, number, string or node.
func (x operand) single() bool { return x.Node != nil || (x.Type != AnyType && x.Type != NodesType) }

// valueBeside is x.Value, except that it gives a lone node as its string-value,
// which needs no slice and compares alike, unless the other may be a boolean.
func (x operand) valueBeside(other operand) Func {
	if x.Node != nil && other.Type != AnyType {
		return fromString(x.String).Value
	}
	return x.Value
}

func compareAny(op Op, a, b Func) Bool {
	return func(c *Context) (bool, error) {
		x, err := a(c)
		if err != nil {
			return false, err
		}
		y, err := b(c)
		if err != nil {
			return false, err
		}
		return compareValues(c, op, x, y)
	}
}

func compareNumbers(op Op, a, b Number) Bool {
	return func(c *Context) (bool, error) {
		x, err := a(c)
		if err != nil {
			return false, err
		}
		y, err := b(c)
		return op.holds(x, y), err
	}
}

func compareStrings(op Op, a, b String) Bool {
	return func(c *Context) (bool, error) {
		x, err := a(c)
		if err != nil {
			return false, err
		}
		y, err := b(c)
		return (x == y) == (op == Equal), err
	}
}

func (o Op) equality() bool { return o == Equal || o == NotEqual }

// converse returns the operator that holds with the operands swapped.
func (o Op) converse() Op {
	switch o {
	case Less:
		return Greater
	case LessOrEqual:
		return GreaterOrEqual
	case Greater:
		return Less
	case GreaterOrEqual:
		return LessOrEqual
	default:
		return o
	}
}

func (o Op) holds(x, y float64) bool {
	switch o {
	case Equal:
		return x == y
	case NotEqual:
		return x != y
	case Less:
		return x < y
	case LessOrEqual:
		return x <= y
	case Greater:
		return x > y
	default:
		return x >= y
	}
}

// compareValues compares values of any types.
func compareValues(c *Context, op Op, a, b Value) (bool, error) {
	if a.typ != NodesType {
		a, b, op = b, a, op.converse()
	}
	switch {
	case a.typ != NodesType:
		return compareScalars(op, a, b), nil
	case b.typ == BoolType:
		return compareScalars(op, BoolValue(a.Bool()), b), nil
	}
	p, err := newProbe(c, op, b)
	for i := 0; i < len(a.nodes) && err == nil; i++ {
		var text string
		if text, err = c.text(a.nodes[i].Node()); err == nil && p.accepts(text) {
			return true, nil
		}
	}
	return false, err
}

func compareScalars(op Op, a, b Value) bool {
	switch {
	case op.equality() && (a.typ == BoolType || b.typ == BoolType):
		return (a.Bool() == b.Bool()) == (op == Equal)
	case op.equality() && a.typ == StringType && b.typ == StringType:
		return (a.text == b.text) == (op == Equal)
	}
	return op.holds(a.Number(), b.Number())
}

// probe is the right side of a comparison, reduced to what decides in constant
// time whether a string-value on the left satisfies it. That keeps the
// comparison of two node-sets linear.
type probe struct {
	op      Op
	numeric bool
	bound   float64 // if numeric: the number that is the easiest to satisfy
	seen    bool
	first   string
	others  map[string]struct{} // the strings that differ from first
}

// newProbe makes a probe of a number, a string or a node-set.
func newProbe(c *Context, op Op, v Value) (probe, error) {
	if v.typ == NumberType {
		return probe{op: op, numeric: true, bound: v.number}, nil
	}
	p := emptyProbe(op)
	if v.typ == StringType {
		p.add(v.text)
	}
	for _, n := range v.nodes {
		if err := p.addNode(c, n.Node()); err != nil {
			return p, err
		}
	}
	return p, nil
}

func emptyProbe(op Op) probe { return probe{op: op, numeric: !op.equality(), bound: math.NaN()} }

func (p *probe) addNode(c *Context, n *tree.Node) error {
	text, err := c.text(n)
	p.add(text)
	return err
}

func (p *probe) add(text string) {
	switch {
	case p.numeric:
		if f := ParseNumber(text); math.IsNaN(p.bound) || p.op.holds(p.bound, f) {
			p.bound = f
		}
	case !p.seen:
		p.seen, p.first = true, text
	case text != p.first:
		if p.others == nil {
			p.others = map[string]struct{}{}
		}
		p.others[text] = struct{}{}
	}
}

func (p *probe) accepts(text string) bool {
	switch {
	case p.numeric:
		return p.op.holds(ParseNumber(text), p.bound)
	case !p.seen:
		return false
	case p.op == NotEqual:
		return text != p.first || p.others != nil
	case text == p.first:
		return true
	}
	_, found := p.others[text]
	return found
}
