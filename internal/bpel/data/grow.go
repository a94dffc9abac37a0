package data

import (
	"math"
	"slices"

	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// Step is one step of a target's path, with what it takes to make its node.
type Step struct {
	// Select gives the step's nodes from the context node.
	Select xpath.Nodes
	// Blank is an empty element or attribute of the step's name. It is nil if
	// the step does not say what to make.
	Blank *tree.Node
	// Position is the step's one predicate, or nil.
	Position xpath.Func
	// Later holds the names that the schema puts after Blank's.
	Later map[tree.Name]bool
}

// grow makes the nodes that the target's path lacks, and returns the last.
func (t *Target) grow(x *vm.Execution) (tree.Cursor, error) {
	p, c := t.Place, x.Context()
	c.Position, c.Size = 1, 1
	placed := map[int]int{}
	for made := -1; ; {
		c.Node = tree.NewCursor(asNode(*p.peek(x)), p.document)
		depth, err := t.follow(c, placed)
		if err != nil || depth == len(t.Steps) {
			return c.Node, err
		}
		step, parent := &t.Steps[depth], c.Node
		if depth <= made || step.Blank == nil || parent.Node().Kind() != tree.ElementNode {
			return oneNode(nil, "to")
		}
		grown, at, err := step.add(c, parent.Node(), x.Env().MaxValueSize)
		if err == nil {
			err = p.stage(x, value.Element(parent.Replace(grown)))
		}
		if err != nil {
			return parent, err
		}
		if made = depth; at >= 0 {
			placed[depth] = at
		}
	}
}

// follow moves the context node along the path, and returns how many steps it took.
// A step in placed goes to that child: its position may count the very elements
// that were added, as in item[count(../item) + 1].
func (t *Target) follow(c *xpath.Context, placed map[int]int) (int, error) {
	for i := range t.Steps {
		if at, ok := placed[i]; ok {
			parent := c.Node
			c.Node = parent.Child(at)
			continue
		}
		nodes, err := t.Steps[i].Select(c)
		if err != nil || len(nodes) == 0 {
			return i, err
		}
		if c.Node, err = oneNode(nodes, "to"); err != nil {
			return i, err
		}
	}
	return len(t.Steps), nil
}

// add returns parent with the step's node, and any that come before its position.
// The index is that of an element that was asked for by position, or else -1.
func (s *Step) add(c *xpath.Context, parent *tree.Node, maxSize int) (*tree.Node, int, error) {
	if s.Blank.Kind() == tree.AttributeNode {
		if parent.AttrNode(s.Blank.Name()) != nil {
			return parent, -1, nil
		}
		return parent.WithAttrs(append(parent.Attrs(), s.Blank)), -1, nil
	}
	at, present := parent.Len(), 0
	for i := at - 1; i >= 0; i-- {
		switch child := parent.Child(i); {
		case child.Kind() != tree.ElementNode:
		case child.Name() == s.Blank.Name():
			present++
		case present == 0 && s.Later[child.Name()]:
			at = i
		}
	}
	count, err := s.lacking(c, present)
	if err != nil {
		return nil, -1, err
	}
	if maxSize > 0 && count > maxSize/s.Blank.Weight() || !c.Budget.Spend(count) {
		return nil, -1, fault.Limitf("<to> would make %d elements %s, which passes the limit (limits.variable_size)", count, s.Blank.Name().Local)
	}
	last := -1
	if s.Position != nil && count > 0 {
		last = at + count - 1
	}
	return parent.Splice(at, at, slices.Repeat([]*tree.Node{s.Blank}, count)...), last, nil
}

// lacking returns how many elements the step needs beside those present.
func (s *Step) lacking(c *xpath.Context, present int) (int, error) {
	if s.Position == nil {
		return 1, nil
	}
	c.Size = present // for last() + 1
	v, err := s.Position(c)
	if n := v.Number(); err == nil && v.Type() == xpath.NumberType && n == math.Trunc(n) && n > float64(present) {
		return int(min(n, math.MaxInt32)) - present, nil
	}
	return 0, err
}
