package compile

import (
	"github.com/tutti/tutti/internal/bpel/syntax"
)

// A point is the start or the end of an activity. A scope or a loop is one
// point to what is around it, and a graph of its own inside.
type point struct {
	activity syntax.Activity
	end      bool
}

func startOf(a syntax.Activity) point { return point{a, false} }
func endOf(a syntax.Activity) point   { return point{a, !opaque(a)} }

func opaque(a syntax.Activity) bool {
	switch a.(type) {
	case *syntax.Scope, *syntax.While, *syntax.RepeatUntil, *syntax.ForEach:
		return true
	}
	return false
}

// controlGraph has an edge from each point to those that wait for it.
type controlGraph map[point][]point

func (g controlGraph) add(from, to point) { g[from] = append(g[from], to) }

// rankScopes ranks each scope above the peers that depend on it (§12.5.2). The
// order of completion does as much unless a link leaves a scope from within.
func (c *compiler) rankScopes() {
	needed := false
	for s, n := range c.scopes {
		if e := c.edges[s]; e != nil && len(e.leaving) > 0 {
			n.Outlasts, needed = true, true
		}
	}
	if !needed {
		return
	}
	g := controlGraph{}
	syntax.Inspect(c.process.Scope, g.addStructure)
	for _, l := range c.links {
		from, to := l.Source.Activity, l.Target.Activity
		g.add(endOf(seenFrom(from, to)), startOf(seenFrom(to, from)))
	}
	rank := 0
	g.postorder(c.process.Scope, map[point]bool{}, func(s *syntax.Scope) {
		rank++
		c.scopes[s].Rank = rank
	})
}

func (g controlGraph) addStructure(a syntax.Activity) bool {
	if opaque(a) {
		return true
	}
	_, ordered := a.(*syntax.Sequence)
	previous := startOf(a)
	g.add(previous, endOf(a))
	for child := range syntax.Children(a) {
		g.add(previous, startOf(child))
		g.add(endOf(child), endOf(a))
		if ordered {
			previous = endOf(child)
		}
	}
	return true
}

// seenFrom returns the outermost scope that holds a but not b, or else a.
func seenFrom(a, b syntax.Activity) syntax.Activity {
	for s := a.Base().Enclosing; !s.Contains(b); s = s.Enclosing {
		a = s
	}
	return a
}

// postorder visits each scope that follows the start of a, after all that
// follow that scope. The scopes of one loop come together, so that one outside
// it is never ranked between two of its passes.
func (g controlGraph) postorder(a syntax.Activity, seen map[point]bool, visit func(*syntax.Scope)) {
	for stack := []point{startOf(a)}; len(stack) > 0; {
		p := stack[len(stack)-1]
		seen[p] = true
		if next := g[p]; len(next) > 0 {
			if g[p] = next[1:]; !seen[next[0]] {
				stack = append(stack, next[0])
			}
			continue
		}
		stack = stack[:len(stack)-1]
		if s, ok := p.activity.(*syntax.Scope); ok {
			visit(s)
		}
		if opaque(p.activity) {
			for child := range syntax.Children(p.activity) {
				g.postorder(child, seen, visit)
			}
		}
	}
}
