package vm

import (
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/value"
)

// Joiner is a node that watches links.
type Joiner interface {
	Waker
	// LinkSet says that a watched link now has a status, and returns whether x
	// must be woken. It runs in the middle of another execution's work, so it
	// may do no more than change the words of x.
	LinkSet(x *Execution, link *Slot, status bool) (wake bool)
}

// Link returns the status of a link, and whether it has one yet.
func (x *Execution) Link(link *Slot) (status, set bool) {
	v := x.Get(link)
	return v.Bool(), v.IsSet()
}

// SetLink gives a link its status, unless it has one. Those who watch it are
// made ready, not run, so a long chain of links needs no recursion. It is an
// event unless the link or its frame is implied.
func (x *Execution) SetLink(link *Slot, status bool) {
	s, f := x.state, x.Frame(link.layout)
	if f.slots[link.index].IsSet() {
		return
	}
	f.slots[link.index] = value.Bool(status)
	f.touch()
	if s.env.Level >= event.LevelActivity && link.Name != "" && f.site.Role == 0 {
		s.log.link(x, link.Name, status)
	}
	if f.queues == nil {
		return
	}
	for w := range f.queue(link).all() {
		s.cancel(w)
		if w.x.site.node.(Joiner).LinkSet(w.x, link, status) {
			s.enqueue(w.x)
		}
	}
}

// Watch asks for LinkSet to be called when a link that has no status gets one.
func (x *Execution) Watch(link *Slot) {
	x.await(&wait{kind: linkWait, frame: x.Frame(link.layout), slot: link})
}

// Lock asks for the lock on a slot, and reports whether x has it. If not, Wake
// is called once it has. Locks are given in the order asked for, are held
// until x ends, and stop only those who ask for the same lock from outside x.
func (x *Execution) Lock(slot *Slot) bool {
	frame := x.Frame(slot.layout)
	if holder := frame.queue(slot).first(); holder != nil && x.inside(holder.x) {
		return true
	}
	w := x.await(&wait{kind: lockWait, frame: frame, slot: slot})
	return w.queued.prev == nil
}

func (x *Execution) inside(around *Execution) bool {
	for x != nil && x != around {
		x = x.parent
	}
	return x != nil
}

func (s *State) unlock(w *wait) {
	queue, held := w.queued.list, w.queued.prev == nil
	w.queued.leave()
	if next := queue.first(); held && next != nil && !next.x.is(draining) {
		s.enqueue(next.x)
	}
}

// queue lists those who wait on a slot of the frame x.
func (x *Execution) queue(slot *Slot) *list[wait] {
	if x.queues == nil {
		x.queues = make([]list[wait], len(x.slots))
	}
	return &x.queues[slot.index]
}
