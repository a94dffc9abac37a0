package xpath

import "github.com/tutti/tutti/internal/xml/tree"

// directPath is the fast path for the commonest expressions, such as
// $order/item[$i]/@price: child and attribute steps from one node, with no
// predicate but an index. Where only the content of the nodes is wanted, and not
// their place, it walks the nodes themselves, and allocates nothing.
type directPath struct {
	start Tally // of exactly one node
	steps []*step
}

// newDirectPath returns nil if the path is not of that form.
func newDirectPath(start Code, steps []*step) *directPath {
	if start.Node == nil {
		return nil
	}
	for _, s := range steps {
		if !s.downward() || len(s.predicates) > 1 || (len(s.predicates) == 1 && !s.predicates[0].fixed()) {
			return nil
		}
	}
	if start.Tally == nil {
		start.Tally = func(c *Context) (*tree.Node, int, error) {
			at, err := start.Node(c)
			return at.Node(), 1, err
		}
	}
	return &directPath{start.Tally, steps}
}

// each visits the nodes in document order, until visit returns false or an error.
func (p *directPath) each(c *Context, visit func(*tree.Node) (more bool, err error)) error {
	start, _, err := p.start(c)
	if err == nil {
		_, err = descend(c, p.steps, start, visit)
	}
	return err
}

func descend(c *Context, steps []*step, from *tree.Node, visit func(*tree.Node) (bool, error)) (bool, error) {
	s := steps[0]
	var run []*tree.Node
	var count int
	if s.axis == AttributeAxis {
		run = from.Attrs()
		count = len(run)
	} else {
		count = from.Len()
	}
	position, first, last := 0.0, 1.0, float64(count)
	for i := 0; i < count && position < last; i, run = i+1, run[1:] {
		if !c.Budget.Spend(1) {
			return false, ErrBudget
		}
		if len(run) == 0 {
			run = from.Run(i)
		}
		if !s.test.Matches(run[0]) {
			continue
		}
		var more bool
		var err error
		if position++; position == 1 && len(s.predicates) == 1 {
			if first, last, err = s.predicates[0].span(c); err != nil {
				return false, err
			}
		}
		switch {
		case !(first <= position && position <= last):
			continue
		case len(steps) == 1:
			more, err = visit(run[0])
		default:
			more, err = descend(c, steps[1:], run[0], visit)
		}
		if err != nil || !more {
			return false, err
		}
	}
	return true, nil
}

// tally returns the first node, or nil, and the number of them.
func (p *directPath) tally(c *Context) (first *tree.Node, count int, err error) {
	err = p.each(c, func(n *tree.Node) (bool, error) {
		if count++; count == 1 {
			first = n
		}
		return true, nil
	})
	return first, count, err
}

// first returns the first node, or nil.
func (p *directPath) first(c *Context) (first *tree.Node, err error) {
	err = p.each(c, func(n *tree.Node) (bool, error) {
		first = n
		return false, nil
	})
	return first, err
}

func (p *directPath) exists(c *Context) (bool, error) {
	n, err := p.first(c)
	return n != nil, err
}

func (p *directPath) text(c *Context) (string, error) {
	n, err := p.first(c)
	if n == nil {
		return "", err
	}
	return c.text(n)
}

func (p *directPath) count(c *Context) (float64, error) {
	_, count, err := p.tally(c)
	return float64(count), err
}

func (p *directPath) sum(c *Context) (sum float64, err error) {
	err = p.each(c, func(n *tree.Node) (bool, error) {
		text, err := c.text(n)
		sum += ParseNumber(text)
		return true, err
	})
	return sum, err
}

// satisfies reports whether the probe accepts any of the nodes.
func (p *directPath) satisfies(c *Context, right *probe) (holds bool, err error) {
	err = p.each(c, func(n *tree.Node) (bool, error) {
		text, err := c.text(n)
		holds = right.accepts(text)
		return !holds, err
	})
	return holds, err
}

// compareWith compiles "p op other".
func (p *directPath) compareWith(op Op, other Func) Bool {
	return func(c *Context) (bool, error) {
		v, err := other(c)
		if err != nil {
			return false, err
		}
		if v.typ == BoolType {
			exists, err := p.exists(c)
			return compareScalars(op, BoolValue(exists), v), err
		}
		right, err := newProbe(c, op, v)
		if err != nil {
			return false, err
		}
		return p.satisfies(c, &right)
	}
}

// compareWithNumber compiles "p op other", the usual condition of a loop.
func (p *directPath) compareWithNumber(op Op, other Number) Bool {
	return func(c *Context) (bool, error) {
		bound, err := other(c)
		if err != nil {
			return false, err
		}
		return p.satisfies(c, &probe{op: op, numeric: true, bound: bound})
	}
}

// compareWithPath compiles "p op other".
func (p *directPath) compareWithPath(op Op, other *directPath) Bool {
	return func(c *Context) (bool, error) {
		right := emptyProbe(op)
		err := other.each(c, func(n *tree.Node) (bool, error) { return true, right.addNode(c, n) })
		if err != nil {
			return false, err
		}
		return p.satisfies(c, &right)
	}
}
