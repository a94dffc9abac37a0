package compile

import (
	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/vm"
)

// linkGraph says, for each activity, which links end at it and which cross its
// boundary.
type linkGraph struct {
	flows map[*syntax.Flow]*vm.Layout
	slots map[*syntax.Link]*vm.Slot
	links []*syntax.Link // in the order of the source
	edges map[syntax.Activity]*edges
}

type edges struct {
	// gatesIn and gatesOut are the implied links that end and start at it.
	gatesIn, gatesOut []*vm.Slot
	// leaving are the links that start strictly inside it and end outside;
	// entered says whether any go the other way.
	leaving []*vm.Slot
	entered bool

	shadow   *activity.DeadPath
	shadowed bool
}

func (g *linkGraph) at(a syntax.Activity) *edges {
	if g.edges == nil {
		g.edges = map[syntax.Activity]*edges{}
	}
	if g.edges[a] == nil {
		g.edges[a] = &edges{}
	}
	return g.edges[a]
}

func (g *linkGraph) declareLinks(f *syntax.Flow) {
	if len(f.Links) == 0 {
		return
	}
	if g.flows == nil {
		g.flows, g.slots = map[*syntax.Flow]*vm.Layout{}, map[*syntax.Link]*vm.Slot{}
	}
	layout := &vm.Layout{Number: f.Number}
	g.flows[f] = layout
	for _, l := range f.Links {
		g.slots[l] = layout.Add(vm.LinkSlot, l.Name)
	}
	g.links = append(g.links, f.Links...)
}

func (c *compiler) planLinks() error {
	for _, l := range c.links {
		if l.Source == nil || l.Target == nil {
			return c.process.Document.Errorf(l.Node, "link %q needs a source and a target", l.Name)
		}
		from, to := l.Source.Activity, l.Target.Activity
		c.cross(c.slots[l], l.Flow, from, to)
		c.gate(l, from, to)
		c.orderPeers(from, to)
	}
	return nil
}

// cross notes the boundaries that a link crosses.
func (c *compiler) cross(link *vm.Slot, f *syntax.Flow, from, to syntax.Activity) {
	for a := from.Base().Parent; a != syntax.Activity(f); a = a.Base().Parent {
		c.at(a).leaving = append(c.at(a).leaving, link)
	}
	for a := to.Base().Parent; a != syntax.Activity(f); a = a.Base().Parent {
		c.at(a).entered = true
	}
}

// gate hides a link that leaves an isolated scope until that scope has ended
// (§12.8), by an implied link from the scope to the target. If the target is in
// another isolated scope, it is that scope that waits, before it takes any lock.
func (c *compiler) gate(l *syntax.Link, from, to syntax.Activity) {
	source := isolatedAround(from)
	if source == nil || source.Contains(to) {
		return
	}
	if s := isolatedAround(to); s != nil {
		to = s
	}
	gate := c.flows[l.Flow].Add(vm.LinkSlot, "")
	c.at(to).gatesIn = append(c.at(to).gatesIn, gate)
	c.at(source).gatesOut = append(c.at(source).gatesOut, gate)
	c.cross(gate, l.Flow, source, to)
}

func isolatedAround(a syntax.Activity) *syntax.Scope {
	s := a.Base().Enclosing
	for s != nil && !s.Isolated {
		s = s.Enclosing
	}
	return s
}

// orderPeers notes that the scope around the link's target depends on its peer
// around the source, which fixes their order of compensation (§12.5.2).
func (c *compiler) orderPeers(from, to syntax.Activity) {
	first, second := outermostWithout(from, to), outermostWithout(to, from)
	if first != nil && second != nil {
		c.scopes[first].Dependents = append(c.scopes[first].Dependents, c.scopes[second])
	}
}

// outermostWithout returns the outermost scope that is or holds a, but not b.
func outermostWithout(a, b syntax.Activity) *syntax.Scope {
	outermost, _ := a.(*syntax.Scope)
	for s := a.Base().Enclosing; !s.Contains(b); s = s.Enclosing {
		outermost = s
	}
	return outermost
}

// ends returns the links, implied ones last, that end and start at a.
func (c *compiler) ends(a syntax.Activity) (targets, sources []*vm.Slot) {
	for _, t := range a.Base().Targets {
		targets = append(targets, c.slots[t.Link.Decl])
	}
	for _, s := range a.Base().Sources {
		sources = append(sources, c.slots[s.Link.Decl])
	}
	if e := c.edges[a]; e != nil {
		return append(targets, e.gatesIn...), append(sources, e.gatesOut...)
	}
	return targets, sources
}

// linked puts the handling of its links, if it has any, around n.
func (c *compiler) linked(a syntax.Activity, n vm.Node) vm.Node {
	targets, sources := c.ends(a)
	if len(targets)+len(sources) == 0 {
		return n
	}
	b := a.Base()
	l := &activity.Linked{
		Site:      c.site(a, roleLinks),
		Targets:   targets[:len(b.Targets)],
		Gates:     targets[len(b.Targets):],
		Condition: c.expr(b.JoinCondition),
		Suppress:  b.SuppressJoinFailure,
		Body:      n,
		Inside:    c.deadPaths(a, nil, nil),
	}
	for i, link := range sources {
		source := activity.Source{Link: link}
		if i < len(b.Sources) {
			source.Condition = c.expr(b.Sources[i].Condition)
		}
		l.Sources = append(l.Sources, source)
	}
	c.program.Add(l)
	return l
}

// dead returns what must happen if a is not reached, or does not finish.
func (c *compiler) dead(a syntax.Activity) activity.Dead {
	targets, sources := c.ends(a)
	return c.deadPaths(a, targets, sources)
}

// deadPaths is dead for what is inside a, and for the given links of its own.
func (c *compiler) deadPaths(a syntax.Activity, targets, sources []*vm.Slot) activity.Dead {
	entered := len(targets) > 0
	if e := c.edges[a]; e != nil {
		sources = append(sources, e.leaving...)
		entered = entered || e.entered
	}
	if len(sources) == 0 || !entered {
		return activity.Dead{Links: sources}
	}
	// A link leaves it, so there is a flow with links around it.
	for around := a.Base().Parent; ; around = around.Base().Parent {
		if f, ok := around.(*syntax.Flow); ok && c.flows[f] != nil {
			return activity.Dead{Path: c.shadow(a), Flow: c.flows[f]}
		}
	}
}

// shadow returns the dead path of a, or nil if no link has to do with it.
func (c *compiler) shadow(a syntax.Activity) *activity.DeadPath {
	e := c.at(a)
	if e.shadowed {
		return e.shadow
	}
	e.shadowed = true
	d := &activity.DeadPath{Site: c.site(a, roleDeadPath)}
	d.Targets, d.Sources = c.ends(a)
	if len(d.Targets)+len(d.Sources)+len(e.leaving) == 0 && !e.entered {
		return nil
	}
	switch a := a.(type) {
	case *syntax.Sequence:
		d.Ordered = true
	case *syntax.Flow:
		d.Layout = c.flows[a]
	}
	for child := range syntax.Children(a) {
		if inner := c.shadow(child); inner != nil {
			d.Inside = append(d.Inside, inner)
		}
	}
	c.program.Add(d)
	e.shadow = d
	return d
}
