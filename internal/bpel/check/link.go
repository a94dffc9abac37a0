package check

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
)

// links applies the rules of §11.6.1 and §12.5.2.
func (c *checker) links() {
	for f := range syntax.All[*syntax.Flow](c.process) {
		c.declaredLinks(f)
	}
	for _, a := range c.process.Activities {
		c.sources(a.Base())
		c.targets(a.Base())
	}
	links := slices.Collect(completeLinks(c.process))
	if len(links) == 0 {
		return
	}
	c.parallelLinks(links)
	for _, l := range links {
		c.handlerCrossing(l)
	}
	c.controlCycles(links)
	c.peerCycles(links)
}

func (c *checker) declaredLinks(f *syntax.Flow) {
	hidden := map[*syntax.Link]bool{}
	for l, first := range repeats(f.Links, func(l *syntax.Link) string { return l.Name }) {
		c.declaredTwice(l.Node, first.Node, "SA00064", "link", l.Name)
		hidden[l] = true
	}
	for _, l := range f.Links {
		if l.Source == nil && !hidden[l] {
			c.Errorf(l.Node, "SA00066", "link %q has no source", l.Name)
		}
		if l.Target == nil && !hidden[l] {
			c.Errorf(l.Node, "SA00066", "link %q has no target", l.Name)
		}
	}
}

func (c *checker) sources(a *syntax.Standard) {
	for s := range repeats(a.Sources, func(s *syntax.Source) string { return s.Link.Name }) {
		c.Errorf(s.Node, "SA00068", "this activity is already the source of link %q", s.Link.Name)
	}
	for _, s := range a.Sources {
		l := s.Link.Decl
		if l == nil {
			continue
		}
		if l.Source.Activity != s.Activity {
			c.Errorf(s.Node, "SA00066", "link %q already has a source, at %s", l.Name, c.at(l.Source.Node))
		}
		c.repeatedEnd(l, s.Activity, s.Node)
	}
}

func (c *checker) targets(a *syntax.Standard) {
	for t := range repeats(a.Targets, func(t *syntax.Target) string { return t.Link.Name }) {
		c.Errorf(t.Node, "SA00069", "this activity is already the target of link %q", t.Link.Name)
	}
	for _, t := range a.Targets {
		l := t.Link.Decl
		if l == nil {
			continue
		}
		if l.Target.Activity != t.Activity {
			c.Errorf(t.Node, "SA00066", "link %q already has a target, at %s", l.Name, c.at(l.Target.Node))
		}
		c.repeatedEnd(l, t.Activity, t.Node)
	}
}

// repeatedEnd refuses an end that could run more often than its link's flow.
func (c *checker) repeatedEnd(l *syntax.Link, end syntax.Activity, n *tree.Node) {
	for child, parent := range upwards(end) {
		var boundary string
		switch place := child.Base().Place; {
		case parent == l.Flow:
			return
		case isLoop(parent):
			boundary = syntax.Kind(parent)
		case place == syntax.InEventHandler:
			boundary = "eventHandlers"
		case place == syntax.InCompensationHandler:
			boundary = "compensationHandler"
		default:
			continue
		}
		c.Errorf(n, "SA00070", "link %q is used inside <%s> but declared outside it, at %s", l.Name, boundary, c.at(l.Node))
		return
	}
}

func (c *checker) parallelLinks(links []*syntax.Link) {
	ends := func(l *syntax.Link) [2]int32 { return [2]int32{endOf(l.Source.Activity), startOf(l.Target.Activity)} }
	for l, first := range repeats(links, ends) {
		c.Errorf(l.Node, "SA00067", "links %q and %q join the same two activities", first.Name, l.Name)
	}
}

func (c *checker) handlerCrossing(l *syntax.Link) {
	source, target := l.Source.Activity, l.Target.Activity
	for range handlersApart(target, source) {
		c.Errorf(l.Target.Node, "SA00071", "link %q enters a fault or termination handler", l.Name)
		return
	}
	for owner := range handlersApart(source, target) {
		if owner.Base().Contains(target) {
			c.Errorf(l.Target.Node, "SA00071", "link %q leaves a handler, so it must also leave the handler's scope", l.Name)
			return
		}
	}
}

// handlersApart yields the scope of each fault or termination handler that holds a but not b.
func handlersApart(a, b syntax.Activity) iter.Seq[syntax.Activity] {
	return func(yield func(syntax.Activity) bool) {
		for child, parent := range upwards(a) {
			s := child.Base()
			if s.Contains(b) {
				return
			}
			if (s.Place == syntax.InFaultHandler || s.Place == syntax.InTerminationHandler) && !yield(parent) {
				return
			}
		}
	}
}

// controlCycles reports each knot of cycles once, at its first link.
func (c *checker) controlCycles(links []*syntax.Link) {
	const named = 5
	label := c.order.components()
	cycles := map[int32][]*syntax.Link{}
	for _, l := range links {
		if k := label[endOf(l.Source.Activity)]; k == label[startOf(l.Target.Activity)] {
			cycles[k] = append(cycles[k], l)
		}
	}
	for _, k := range slices.Sorted(maps.Keys(cycles)) {
		first, others := cycles[k][0], cycles[k][1:]
		var with strings.Builder
		for _, l := range others[:min(len(others), named)] {
			fmt.Fprintf(&with, ", with %q", l.Name)
		}
		if len(others) > named {
			fmt.Fprintf(&with, " and %d more", len(others)-named)
		}
		c.Errorf(first.Node, "SA00072", "link %q makes a cycle%s: its source must wait for its target", first.Name, &with)
	}
}

// peerCycles looks for sibling scopes that wait for each other. It merges all
// scopes of one depth at a time. That can make a false path only through a
// cousin that is entered and left, whose ancestors then have a true cycle.
func (c *checker) peerCycles(links []*syntax.Link) {
	var levels [][]*syntax.Scope
	depth := map[*syntax.Scope]int{}
	for s := range syntax.All[*syntax.Scope](c.process) {
		if s.Enclosing != nil {
			depth[s] = depth[s.Enclosing] + 1
		}
		if depth[s] == len(levels) {
			levels = append(levels, nil)
		}
		levels[depth[s]] = append(levels[depth[s]], s)
	}
	crossed := make([]bool, len(levels))
	cross := func(a, b syntax.Activity) {
		for s := a.Base().Enclosing; !s.Contains(b); s = s.Enclosing {
			crossed[depth[s]] = true
		}
	}
	for _, l := range links {
		cross(l.Source.Activity, l.Target.Activity)
		cross(l.Target.Activity, l.Source.Activity)
	}
	for d, scopes := range levels {
		if crossed[d] && len(scopes) > 1 {
			c.peerCyclesAmong(scopes)
		}
	}
}

func (c *checker) peerCyclesAmong(scopes []*syntax.Scope) {
	type knot struct {
		parent *syntax.Scope
		label  int32
	}
	label := c.order.contract(scopes).components()
	for s, first := range repeats(scopes, func(s *syntax.Scope) knot { return knot{s.Enclosing, label[startOf(s)]} }) {
		c.Errorf(s.Node, "SA00082", "%s and %s, at %s, each wait for something in the other, so they have no order of compensation",
			describe(s), describe(first), c.at(first.Node))
	}
}
