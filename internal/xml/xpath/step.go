package xpath

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
)

// step is a compiled location step (XPath 1.0 §2.1).
type step struct {
	axis       Axis
	test       Matcher
	predicates []predicate
	// streamed counts the leading predicates that do without the context size,
	// and so can be applied during the walk, and can end it.
	streamed int
	// positional is false if no predicate depends on a node's place on the axis.
	positional bool
}

func (cc *compiler) step(s Step) (*step, error) {
	test, err := NewMatcher(s, cc.static.Namespaces)
	if err != nil {
		return nil, err
	}
	predicates, err := cc.predicates(s.Predicates)
	if err != nil {
		return nil, err
	}
	compiled := &step{axis: s.Axis, test: test, predicates: predicates}
	for i, p := range predicates {
		if compiled.streamed == i && p.reads&readsSize == 0 {
			compiled.streamed++
		}
		compiled.positional = compiled.positional || p.positional()
	}
	return compiled, nil
}

// isAll reports whether s is axis::node().
func (s *step) isAll(axis Axis) bool {
	return s.axis == axis && s.test.form == AnyNodeTest && len(s.predicates) == 0
}

// downward reports whether s goes exactly one level down.
func (s *step) downward() bool { return s.axis == ChildAxis || s.axis == AttributeAxis }

// each visits the nodes that s selects from one node, in the order of the axis.
func (s *step) each(c *Context, from *tree.Cursor, visit visitor) error {
	if s.streamed == len(s.predicates) {
		return s.stream(c, from, visit)
	}
	var nodes []tree.Cursor
	err := s.stream(c, from, func(n tree.Cursor) bool {
		nodes = append(nodes, n)
		return true
	})
	if err != nil {
		return err
	}
	nodes, err = applyAll(c, s.predicates[s.streamed:], nodes)
	for _, n := range nodes {
		if !visit(n) {
			break
		}
	}
	return err
}

// stream is each with only the streamed predicates.
func (s *step) stream(c *Context, from *tree.Cursor, visit visitor) (err error) {
	w := walker{&s.test, &c.Budget}
	if s.streamed == 0 {
		w.walk(s.axis, from, visit)
	} else {
		var few [4]sieve
		sieves := few[:]
		if s.streamed > len(few) {
			sieves = make([]sieve, s.streamed)
		}
		w.walk(s.axis, from, func(n tree.Cursor) bool {
			var ok, more bool
			ok, more, err = sift(c, s.predicates[:s.streamed], sieves, n)
			return (!ok || visit(n)) && more
		})
	}
	if err == nil && c.Budget < 0 {
		return ErrBudget
	}
	return err
}

// selection is a node-set on its way through a path.
type selection struct {
	nodes []tree.Cursor
	// flat is set if no node is known to be inside another. The children of such
	// nodes come out in document order.
	flat bool
}

// apply takes the step from each of the nodes.
func (s *step) apply(c *Context, from selection) (selection, error) {
	starts := from.nodes
	if len(starts) > 1 && !s.positional {
		starts = cover(s.axis, starts)
	}
	flat := from.flat || len(starts) == 1
	ordered := s.axis == AttributeAxis || s.axis == NamespaceAxis || s.axis == SelfAxis ||
		(flat && !s.axis.reverse() && s.axis != FollowingAxis && s.axis != FollowingSiblingAxis)
	out := gatherer{nodes: make([]tree.Cursor, 0, s.estimate(starts))}
	for i := range starts {
		mark := len(out.nodes)
		err := s.each(c, &starts[i], func(n tree.Cursor) bool {
			out.nodes = append(out.nodes, n)
			return true
		})
		if err != nil {
			return selection{}, err
		}
		if s.axis.reverse() {
			slices.Reverse(out.nodes[mark:])
		}
		if !ordered {
			out.joined(mark)
		}
	}
	return selection{out.finish(), s.axis == AttributeAxis || (flat && s.axis == ChildAxis)}, nil
}

// estimate returns the size of the result where that is cheap to know.
func (s *step) estimate(starts []tree.Cursor) int {
	if len(starts) == 1 && s.isAll(ChildAxis) {
		return starts[0].Node().Len()
	}
	return 0
}

// gatherer joins runs of nodes, each in document order, into a node-set. It
// sorts only if the runs turn out to overlap.
type gatherer struct {
	nodes    []tree.Cursor
	unsorted bool
	distinct int // the length after the latest sort
}

// joined notes that a run was appended at mark.
func (g *gatherer) joined(mark int) {
	if !g.unsorted && 0 < mark && mark < len(g.nodes) {
		switch order := tree.Compare(g.nodes[mark-1], g.nodes[mark]); {
		case order == 0: // as when siblings step to their parent
			g.nodes = slices.Delete(g.nodes, mark, mark+1)
		case order > 0:
			g.unsorted = true
		}
	}
	// Duplicates must not take more memory than the result does.
	const slack = 1 << 16
	if g.unsorted && len(g.nodes) > 4*g.distinct+slack {
		g.distinct = len(g.finish())
	}
}

func (g *gatherer) finish() []tree.Cursor {
	if g.unsorted {
		g.nodes, g.unsorted = SortNodes(g.nodes), false
	}
	return g.nodes
}
