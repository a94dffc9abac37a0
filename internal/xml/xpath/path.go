package xpath

import "github.com/tutti/tutti/internal/xml/tree"

// path is a compiled location path (XPath 1.0 §2), or a filter expression with
// steps after it (§3.3).
type path struct {
	start Code
	steps []*step
	// tail is where a search for any one node can turn depth first: all the
	// steps after it go one level down, so they reach no node twice.
	tail int
}

func (cc *compiler) path(e *Path) (operand, error) {
	start, err := cc.pathStart(e)
	if err != nil {
		return operand{}, err
	}
	steps, err := cc.steps(e.Steps)
	if err != nil {
		return operand{}, err
	}
	if len(steps) == 0 {
		if start.Type != NodesType {
			start = nodesCode(start.Nodes)
		}
		return operand{Code: start}, nil
	}
	p := &path{start: start, steps: steps, tail: len(steps) - 1}
	for p.tail > 0 && steps[p.tail].downward() {
		p.tail--
	}
	if cc.plain {
		return operand{Code: nodesCode(p.nodes)}, nil
	}
	code := Code{Type: NodesType, Nodes: p.nodes, Bool: p.exists, String: p.text}
	direct := newDirectPath(start, steps)
	if direct != nil {
		code.Bool, code.String, code.Tally = direct.exists, direct.text, direct.tally
	}
	return operand{code.complete(), direct}, nil
}

func (cc *compiler) pathStart(e *Path) (Code, error) {
	switch {
	case e.Start != nil:
		x, err := cc.expr(e.Start)
		return x.Code, err
	case e.Absolute:
		cc.reads |= readsNode
		return nodeCode(contextRoot), nil
	}
	cc.reads |= readsNode
	return nodeCode(contextNode), nil
}

// steps compiles steps, leaves out each "." and turns //x into descendant::x
// where the two mean the same.
func (cc *compiler) steps(list []Step) ([]*step, error) {
	var steps []*step
	for _, source := range list {
		s, err := cc.step(source)
		if err != nil {
			return nil, err
		}
		switch last := len(steps) - 1; {
		case cc.plain:
			steps = append(steps, s)
		case last >= 0 && steps[last].isAll(DescendantOrSelfAxis) && s.axis == ChildAxis && !s.positional:
			s.axis, steps[last] = DescendantAxis, s
		case !s.isAll(SelfAxis):
			steps = append(steps, s)
		}
	}
	return steps, nil
}

// through returns the nodes that the first n steps select.
func (p *path) through(c *Context, n int) (selection, error) {
	nodes, err := p.start.Nodes(c)
	selected := selection{nodes: nodes}
	for i := 0; i < n && err == nil && len(selected.nodes) > 0; i++ {
		selected, err = p.steps[i].apply(c, selected)
	}
	return selected, err
}

func (p *path) nodes(c *Context) ([]tree.Cursor, error) {
	selected, err := p.through(c, len(p.steps))
	return selected.nodes, err
}

func (p *path) exists(c *Context) (bool, error) {
	selected, err := p.through(c, p.tail)
	starts := selected.nodes
	if s := p.steps[p.tail]; len(starts) > 1 && !s.positional {
		starts = cover(s.axis, starts)
	}
	var found tree.Cursor
	for i := 0; i < len(starts) && err == nil && found.IsZero(); i++ {
		found, err = search(c, p.steps[p.tail:], &starts[i])
	}
	return !found.IsZero(), err
}

// first returns the first of the nodes in document order, or the zero Cursor.
func (p *path) first(c *Context) (tree.Cursor, error) {
	selected, err := p.through(c, p.tail)
	for i := p.tail; i < len(p.steps) && err == nil; i++ {
		// A search meets nodes in document order if it goes forward from one node,
		// and does not go on from nodes that may be inside each other.
		s := p.steps[i]
		flat := s.downward() || s.axis == FollowingSiblingAxis
		if len(selected.nodes) == 1 && !s.axis.reverse() && (flat || i == len(p.steps)-1) {
			return search(c, p.steps[i:], &selected.nodes[0])
		}
		selected, err = s.apply(c, selected)
	}
	if err != nil || len(selected.nodes) == 0 {
		return tree.Cursor{}, err
	}
	return selected.nodes[0], nil
}

func (p *path) text(c *Context) (string, error) {
	n, err := p.first(c)
	if err != nil || n.IsZero() {
		return "", err
	}
	return c.text(n.Node())
}

// search returns the first node that it reaches by the steps, depth first.
func search(c *Context, steps []*step, from *tree.Cursor) (found tree.Cursor, err error) {
	walkErr := steps[0].each(c, from, func(n tree.Cursor) bool {
		if len(steps) == 1 {
			found = n
		} else {
			found, err = search(c, steps[1:], new(n))
		}
		return found.IsZero() && err == nil
	})
	if err == nil {
		err = walkErr
	}
	return found, err
}

// filter compiles a primary expression with predicates (§3.3).
func (cc *compiler) filter(e *Filter) (Code, error) {
	primary, err := cc.expr(e.Primary)
	if err != nil {
		return Code{}, err
	}
	predicates, err := cc.predicates(e.Predicates)
	if err != nil {
		return Code{}, err
	}
	return nodesCode(func(c *Context) ([]tree.Cursor, error) {
		nodes, err := primary.Nodes(c)
		if err != nil {
			return nil, err
		}
		return applyAll(c, predicates, nodes)
	}), nil
}
