package vm

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/value"
)

// Outline is what a person may know of one execution. It shares nothing with the
// state that could change, and so may be kept.
type Outline struct {
	// Run is as in events. Depth is 0 for the root.
	Run   uint64
	Depth int
	Site  *Site
	Host  string
	// Ready says that it only awaits its turn, and Away that a host is running it.
	Ready, Away bool

	Alarms  []time.Time
	Calls   []OpenCall
	Listens []Address
	// Links are those whose status it awaits, and Locks those it is queued for.
	Links, Locks []*Slot
	// Slots are those of its frame that the source names.
	Slots []Content
}

// OpenCall is a call that is still in the state.
type OpenCall struct {
	Call
	// Reason says why it was set aside, if it was. Unless Until is zero, it goes
	// again by itself then.
	Reason string
	Until  time.Time
	// Answered says that its answer awaits the end of a suspension.
	Answered bool
}

// Content is what a slot holds.
type Content struct {
	*Slot
	Value value.Value
}

// Variable renders the content of a variable as events do.
func (c Content) Variable() event.Variable { return c.describe(c.Value) }

// Outline yields the executions that have not ended, each before its children.
func (s *State) Outline() iter.Seq[Outline] {
	return func(yield func(Outline) bool) {
		s.root().walk(0, func(x *Execution, depth int) bool { return yield(x.outline(depth)) })
	}
}

// Parked yields, by the ID of their call, the executions that await an operator.
// Each comes with that call alone.
func (s *State) Parked() iter.Seq[Outline] {
	return func(yield func(Outline) bool) {
		for _, w := range s.callsInOrder() {
			if w.call.reason != "" && !w.call.timed &&
				!yield(Outline{Run: w.x.serial, Site: w.x.site, Host: w.x.host, Calls: []OpenCall{w.openCall()}}) {
				return
			}
		}
	}
}

func (x *Execution) walk(depth int, visit func(*Execution, int) bool) bool {
	if !visit(x, depth) {
		return false
	}
	for child := range x.children.all() {
		if !child.walk(depth+1, visit) {
			return false
		}
	}
	return true
}

func (x *Execution) outline(depth int) Outline {
	o := Outline{Run: x.serial, Depth: depth, Site: x.site, Host: x.host, Ready: x.queued.list != nil}
	for _, w := range slices.SortedFunc(slices.Values(x.waits), func(a, b *wait) int { return cmp.Compare(a.serial, b.serial) }) {
		switch w.kind {
		case timerWait:
			o.Alarms = append(o.Alarms, time.UnixMicro(w.due).UTC())
		case callWait:
			o.Calls = append(o.Calls, w.openCall())
		case messageWait:
			o.Listens = append(o.Listens, Address{w.route, w.key.Text})
		case linkWait:
			o.Links = append(o.Links, w.slot)
		case lockWait:
			if w.queued.prev != nil {
				o.Locks = append(o.Locks, w.slot)
			}
		case tripWait:
			o.Away = true
		}
	}
	for i, v := range x.slots {
		if slot := x.site.Layout.slots[i]; slot.Name != "" {
			o.Slots = append(o.Slots, Content{slot, v})
		}
	}
	return o
}

func (w *wait) openCall() OpenCall {
	c := OpenCall{Call: w.call.Call, Reason: w.call.reason, Answered: w.call.answer != nil}
	if w.call.timed {
		c.Until = time.UnixMicro(w.due).UTC()
	}
	return c
}
