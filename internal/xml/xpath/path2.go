package xpath

import (
	"fmt"

	"github.com/tutti/tutti/internal/xml/tree"
)

// withEach calls f with each item in turn as the focus (XPath 2.0 §2.1.2).
func withEach(c *Context, items sequence, f func(item) error) (err error) {
	scope := c.scope2
	focus, node, position, size := scope.focus, c.Node, c.Position, c.Size
	for i := 0; i < len(items) && err == nil; i++ {
		scope.focus, c.Node, c.Position, c.Size = items[i], items[i].node, i+1, len(items)
		err = f(items[i])
	}
	scope.focus, c.Node, c.Position, c.Size = focus, node, position, size
	return err
}

func (cc *compiler2) filtered(source eval2, predicates []Expr) eval2 {
	tests := cc.exprs(predicates)
	return func(c *Context) (sequence, error) {
		s, err := source(c)
		for i := 0; i < len(tests) && err == nil; i++ {
			s, err = filterItems(c, s, tests[i])
		}
		return s, err
	}
}

func filterItems(c *Context, items sequence, predicate eval2) (kept sequence, err error) {
	if err := c.afford(len(items)); err != nil {
		return nil, err
	}
	err = withEach(c, items, func(i item) error {
		result, err := predicate(c)
		if err != nil {
			return err
		}
		holds, err := result.truth()
		if len(result) == 1 && result[0].kind.numeric() {
			holds = result[0].number() == float64(c.Position)
		}
		if holds {
			kept = append(kept, i)
		}
		return err
	})
	return kept, err
}

func (cc *compiler2) path(e *Path) eval2 {
	start := eval2(contextItem)
	if e.Start != nil {
		start = cc.expr(e.Start)
	} else if e.Absolute {
		start = fromCode(nodeCode(contextRoot), stringItem)
	}
	steps := make([]eval2, len(e.Steps))
	for i, s := range e.Steps {
		steps[i] = cc.filtered(cc.step2(s), s.Predicates)
	}
	return func(c *Context) (sequence, error) {
		s, err := start(c)
		for i := 0; i < len(steps) && err == nil; i++ {
			s, err = takeStep(c, s, steps[i])
		}
		return s, err
	}
}

// takeStep gives nodes in document order, and other values as they come (§3.2).
func takeStep(c *Context, from sequence, step eval2) (result sequence, err error) {
	if err := withEach(c, from, func(item) error { return result.extend(c, step) }); err != nil {
		return nil, err
	}
	if nodes, ok := result.onlyNodes(); ok && len(nodes) > 1 {
		return nodeSequence(SortNodes(nodes)), nil
	}
	return result, nil
}

// step2 compiles a step without its predicates. Nodes come in the order of the axis.
func (cc *compiler2) step2(s Step) eval2 {
	if s.Expr != nil {
		return cc.expr(s.Expr)
	}
	if s.Axis == SelfAxis && s.Test.Kind == AnyNodeTest {
		return contextItem
	}
	s.Predicates = nil
	axis, err := cc.step(s)
	if err != nil {
		return cc.fail(err)
	}
	return func(c *Context) (found sequence, err error) {
		focus := c.scope2.focus
		if focus.kind != nodeItem {
			return nil, fmt.Errorf("a path cannot go on from the value %.80q", focus.String())
		}
		err = axis.each(c, new(focus.node), func(n tree.Cursor) bool {
			found = append(found, nodeOf(n))
			return true
		})
		return found, err
	}
}
