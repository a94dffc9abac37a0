package compile

import (
	"cmp"
	"slices"

	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/vm"
)

// linkGraph says, for each activity, which links end at it and which cross its
// boundary.
type linkGraph struct {
	flows map[*syntax.Flow]*vm.Layout
	slots map[*syntax.Link]*vm.Slot
	// held has what the source sets instead, for a link that leaves an isolated scope.
	held  map[*syntax.Link]*vm.Slot
	links []*syntax.Link // in the order of the source
	edges map[syntax.Activity]*edges
}

type edges struct {
	// leaving are the links that start strictly inside it and end outside;
	// entered says whether any go the other way.
	leaving []*vm.Slot
	entered bool
	gate    *activity.Gate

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
		g.held = map[*syntax.Link]*vm.Slot{}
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
		c.cross(l)
	}
	return nil
}

// cross notes the boundaries that a link crosses.
func (c *compiler) cross(l *syntax.Link) {
	from, to := l.Source.Activity, l.Target.Activity
	slot, isolated := c.slots[l], isolatedAround(from)
	if isolated != nil && !isolated.Contains(to) {
		slot = c.hold(l, isolated)
	}
	for a := from.Base().Parent; a != syntax.Activity(l.Flow); a = a.Base().Parent {
		if a == syntax.Activity(isolated) {
			slot = c.slots[l]
		}
		c.at(a).leaving = append(c.at(a).leaving, slot)
	}
	for a := to.Base().Parent; a != syntax.Activity(l.Flow); a = a.Base().Parent {
		c.at(a).entered = true
	}
}

// hold gives a link that leaves an isolated scope an implied one to stand for
// it inside (§12.8).
func (c *compiler) hold(l *syntax.Link, isolated *syntax.Scope) *vm.Slot {
	c.held[l] = c.flows[l.Flow].Add(vm.LinkSlot, "")
	out := c.gate(isolated)
	out.Held, out.Leaving = append(out.Held, c.held[l]), append(out.Leaving, c.slots[l])
	if s := isolatedAround(l.Target.Activity); s != nil && !s.Contains(isolated) {
		c.gate(s).Awaited = append(c.gate(s).Awaited, c.slots[l])
	}
	return c.held[l]
}

func (c *compiler) gate(s *syntax.Scope) *activity.Gate {
	e := c.at(s)
	if e.gate == nil {
		e.gate = &activity.Gate{Site: c.site(s, roleGate), Body: c.scopes[s]}
		c.program.Add(e.gate)
	}
	return e.gate
}

// gated returns the gate around n, if it has one, or else n.
func (c *compiler) gated(a syntax.Activity, n vm.Node) vm.Node {
	if e := c.edges[a]; e != nil && e.gate != nil {
		return e.gate
	}
	return n
}

func isolatedAround(a syntax.Activity) *syntax.Scope {
	s := a.Base().Enclosing
	for s != nil && !s.Isolated {
		s = s.Enclosing
	}
	return s
}

// ends returns the links that end and start at a.
func (c *compiler) ends(a syntax.Activity) (targets, sources []*vm.Slot) {
	for _, t := range a.Base().Targets {
		targets = append(targets, c.slots[t.Link.Decl])
	}
	for _, s := range a.Base().Sources {
		sources = append(sources, cmp.Or(c.held[s.Link.Decl], c.slots[s.Link.Decl]))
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
		Targets:   targets,
		Condition: c.expr(b.JoinCondition),
		Suppress:  b.SuppressJoinFailure,
		Body:      n,
		Inside:    c.deadPaths(a, nil, nil),
	}
	for i, s := range b.Sources {
		l.Sources = append(l.Sources, activity.Source{Link: sources[i], Condition: c.expr(s.Condition), On: s.On})
	}
	n = c.extended(a, l)
	c.program.Add(n)
	return n
}

// extended returns l, or what takes its place if a needs the join extension.
func (c *compiler) extended(a syntax.Activity, l *activity.Linked) vm.Node {
	b := a.Base()
	if slices.ContainsFunc(b.Sources, func(s *syntax.Source) bool { return s.On == syntax.OnFault }) {
		// A scope's own setting is for what happens inside it.
		l.Body = &activity.Guard{Site: c.site(a, roleGuard), Body: l.Body, ExitOnStandardFault: b.Enclosing.ExitOnStandardFault}
		c.program.Add(l.Body)
	} else if b.Join == (syntax.Join{}) {
		return l
	}
	return &activity.Join{
		Linked:          *l,
		Rule:            b.Join.Kind,
		Timeout:         c.expr(b.Join.Timeout),
		Deadline:        c.expr(b.Join.Deadline),
		IgnoreDeadPaths: b.Join.IgnoreDeadPaths,
	}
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
	if e.gate != nil {
		d.Last = e.gate.Leaving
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
