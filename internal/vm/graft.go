package vm

import (
	"cmp"
	"slices"
)

// bringHome has a shipped execution go on at home, from its checkpoint or else
// from its start. It stays placed, so its calls are still made from a host.
func (s *State) bringHome(x *Execution) {
	terminated := x.is(doomed)
	x.flags &^= doomed
	if !s.graft(x) {
		s.enqueue(x)
	}
	if terminated {
		s.terminate(x)
	}
	s.answerHeld()
}

// graft ends the trip of x, and moves into s whatever its checkpoint holds: x as
// it then was, and the executions that were kept around it. It reports whether x
// was among them.
func (s *State) graft(x *Execution) bool {
	c := x.waits[0].trip.checkpoint
	s.cancel(x.waits[0])
	x.flags &^= away
	if c == nil {
		return false
	}
	snapshot := c.snapshot()
	from, err := Load(s.program, snapshot.Root, snapshot.Put)
	if err != nil {
		panic("vm: the checkpoint of a shipped " + x.site.Kind + ": " + err.Error())
	}
	g := grafter{State: s, host: x.host, copies: map[*Execution]*Execution{}}
	ghosts, around := from.ghosts(), x.ancestors()
	for i, ghost := range ghosts {
		g.copies[ghost] = around[i]
	}
	for _, ghost := range ghosts {
		for kept := range ghost.kept.all() {
			y := g.copy(s.allocate(), kept)
			y.ended = s.nextSerial() // It is the last to have completed, as far as home knows.
			g.copies[ghost].hold(y)
		}
	}
	visitor := ghosts[len(ghosts)-1].children.first()
	if visitor != nil {
		g.copy(x, visitor)
	}
	for ready := range from.ready.all() {
		s.enqueue(g.copies[ready])
	}
	g.attachWaits()
	return visitor != nil
}

type grafter struct {
	*State
	host   string
	copies map[*Execution]*Execution
	waits  []*wait
}

// copy makes y what x is in the other state, with all that is under it.
func (g *grafter) copy(y, x *Execution) *Execution {
	g.copies[x] = y
	y.site, y.serial, y.flags, y.ended, y.Phase, y.Words = x.site, x.serial, x.flags, x.ended, x.Phase, x.Words
	y.outer, y.slots, y.fault, y.host = g.copies[x.outer], x.slots, x.fault, g.host
	y.touch()
	if y.slots != nil {
		g.countHolds(y, 1)
	}
	g.waits = append(g.waits, x.waits...)
	for child := range x.children.all() {
		c := g.copy(g.allocate(), child)
		c.parent = y
		y.children.push(&c.sibling, c)
	}
	for kept := range x.kept.all() {
		y.hold(g.copy(g.allocate(), kept))
	}
	return y
}

func (g *grafter) attachWaits() {
	slices.SortFunc(g.waits, func(a, b *wait) int { return cmp.Compare(a.serial, b.serial) })
	for _, old := range g.waits {
		w := &wait{kind: old.kind, serial: old.serial, tag: old.tag, due: old.due, call: old.call, frame: g.copies[old.frame], slot: old.slot}
		x := g.copies[old.x]
		x.attach(w)
		c := w.call
		if c == nil {
			continue
		}
		switch c.Host, c.Moved = x.host, c.out(); {
		case c.reason != "":
		case c.answer != nil:
			g.held++
		default:
			g.send(c)
		}
	}
}
