package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// unreachable warns of the first activity of each stretch that can never run.
func (c *checker) unreachable() { c.completes(c.process.Scope) }

// completes looks for dead activities in a, and reports whether control can
// go on after it.
func (c *checker) completes(a syntax.Activity) bool {
	s := a.Base()
	if why := deadJoin(s); why != "" {
		c.dead(a, why)
		return true
	}
	// A link lets an activity be skipped, and an extension on one can stop a fault.
	return c.bodyCompletes(a) || len(s.Targets)+len(s.Sources) > 0
}

func (c *checker) dead(a syntax.Activity, why string) {
	c.Warnf(a.Base().Node, CodeUnreachable, "%s can never run: %s", describe(a), why)
}

func (c *checker) bodyCompletes(a syntax.Activity) bool {
	switch a := a.(type) {
	case *syntax.Sequence:
		return c.sequenceCompletes(a)
	case *syntax.If:
		return c.ifCompletes(a)
	case *syntax.While:
		holds, known := truth(a.Condition)
		if known && !holds {
			c.dead(a.Body, "the loop's condition is never true")
			return true
		}
		c.completes(a.Body)
		return !known
	case *syntax.RepeatUntil:
		holds, known := truth(a.Condition)
		return c.completes(a.Body) && (holds || !known)
	}
	some, every := false, true
	for child := range syntax.Children(a) {
		ok := c.completes(child)
		if place := child.Base().Place; place == syntax.InBody || place == syntax.InFaultHandler {
			some, every = some || ok, every && ok
		}
	}
	switch a.(type) {
	case *syntax.Scope, *syntax.Pick:
		return some
	case *syntax.Flow:
		return every
	}
	return !isEnding(a)
}

func (c *checker) sequenceCompletes(s *syntax.Sequence) bool {
	for i, a := range s.Body {
		if c.completes(a) {
			continue
		}
		if i+1 < len(s.Body) {
			c.dead(s.Body[i+1], "control never gets past the "+describe(a)+" before it")
		}
		return false
	}
	return true
}

func (c *checker) ifCompletes(a *syntax.If) bool {
	some, decided := false, false
	for _, b := range a.Branches {
		switch holds, known := truth(b.Condition); {
		case decided:
			c.dead(b.Body, "an earlier condition is always true")
		case known && !holds:
			c.dead(b.Body, "its condition is never true")
		default:
			some = c.completes(b.Body) || some
			decided = known || isElse(b)
		}
	}
	return some || !decided
}

func isElse(b *syntax.Branch) bool { return b.Node.Name().Local == "else" }

// isExhaustive reports whether an if is sure to take one of its branches.
func isExhaustive(a *syntax.If) bool {
	return slices.ContainsFunc(a.Branches, func(b *syntax.Branch) bool {
		holds, _ := truth(b.Condition)
		return holds || isElse(b)
	})
}

// deadJoin says why an activity's links can never let it run, or returns "".
func deadJoin(s *syntax.Standard) string {
	if len(s.Targets) == 0 {
		return ""
	}
	e := s.JoinCondition
	if e == nil {
		if slices.ContainsFunc(s.Targets, func(t *syntax.Target) bool { return !isNeverTrue(t.Link.Decl) }) {
			return ""
		}
		return "none of its links can be true"
	}
	if holds, known := truth(e); known && !holds {
		return "its join condition is never true"
	}
	needed := neededLinks(e, e.Tree, nil)
	if slices.ContainsFunc(needed, isNeverTrue) {
		return "it needs a link that cannot be true"
	}
	slices.SortFunc(needed, func(a, b *syntax.Link) int {
		return cmp.Compare(startOf(a.Source.Activity), startOf(b.Source.Activity))
	})
	for i := 1; i < len(needed); i++ {
		switch common, _ := meet(needed[i-1].Source.Activity, needed[i].Source.Activity); common.(type) {
		case *syntax.If, *syntax.Pick:
			return fmt.Sprintf("it needs both %q and %q, which come from two branches of one <%s>",
				needed[i-1].Name, needed[i].Name, syntax.Kind(common))
		}
	}
	return ""
}

func isNeverTrue(l *syntax.Link) bool {
	if l == nil || l.Source == nil {
		return false
	}
	holds, known := truth(l.Source.Condition)
	return known && !holds
}

// neededLinks appends the links that must be true for x, a part of e, to hold.
func neededLinks(e *syntax.Expr, x xpath.Expr, list []*syntax.Link) []*syntax.Link {
	switch x := x.(type) {
	case *xpath.Variable:
		if l := e.Links[x.Name.String()]; l != nil && l.Source != nil {
			list = append(list, l)
		}
	case *xpath.Operation:
		if x.Rest[0].Op == xpath.And {
			for _, operand := range operands(x) {
				list = neededLinks(e, operand, list)
			}
		}
	}
	return list
}
