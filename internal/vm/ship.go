package vm

import (
	"maps"
	"slices"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

// A shipped execution is at home in name only. Its host runs it in a State of
// its own (see [Arrive]), and sends a [Report] whenever home must know something:
// its writes, its events, its end and, if the instance is durable, a checkpoint.
// From a checkpoint the work can go on at another host, or at home.
//
// A shipment has an ID, and one that moves gets a new one. Reports under the old
// ID are refused, and that fences off a host that was given up for lost.

// Shipment is an execution that is to run on a host.
type Shipment struct {
	// Order is to be its first input. Its ID is unique among shipments and calls.
	Order
	Host string
	// Data is for [Arrive].
	Data []byte
}

// Order tells a shipped execution what has happened at home. It is an effect
// there and an [Input] on the host, and replaces any earlier one.
type Order struct {
	ID                 uint64
	Terminate, Suspend bool
}

// A trip is home's record of a shipped execution.
type trip struct {
	// lease is the serial after which the host gives out its own, so that no call
	// or run is named twice. It brings the work home once it has passed limit.
	lease, limit uint64
	departed     bool
	reports      uint64
	checkpoint   checkpoint
	// What was reported, and waits for the execution's turn.
	fault *value.Fault
	end   ending

	unsent  []byte // the shipment that leaves with the effects of this step
	ordered bool   // it is in State.ordered
}

// ending is part of the stored format.
type ending uint8

const (
	unended   ending = iota
	finished         // it has completed, or its termination has
	exited           // it has ended the instance
	homeward         // it must go on at home
	rerouting        // it must go on at whichever host it is on now
)

// leasePerBranch is how many serials a branch may use on its host.
const leasePerBranch = 1 << 23

// Lend names the slots around n that a shipped execution of n reads or writes.
func (p *Program) Lend(n Node, slots []*Slot) { n.site().lent = slots }

// Ship has x, which was spawned and placed and has not started, run on its host.
// It stands for the given number of branches. Nothing else may use what it
// writes, nor write what it reads, and it must use no link, lock, message or
// kept execution from outside itself.
func (x *Execution) Ship(branches int64) {
	s := x.state
	x.flags |= away
	t := x.await(&wait{kind: tripWait, trip: &trip{}}).trip
	t.lease, t.limit = s.serial, s.serial+uint64(branches)*leasePerBranch
	s.serial = t.limit + leasePerBranch
}

// Lent reports whether a shipped execution has a copy of a slot of the frame x.
func (x *Execution) Lent(slot *Slot) bool {
	for _, w := range x.state.trips {
		if slices.Contains(w.x.site.lent, slot) && w.x.Frame(slot.layout) == x {
			return true
		}
	}
	return false
}

// Shipments returns the present order of each shipment that is out, by ID. Whoever
// loads a state and has not sent them must report them [Lost].
func (s *State) Shipments() []Order {
	var orders []Order
	for _, id := range slices.Sorted(maps.Keys(s.trips)) {
		if w := s.trips[id]; w.trip.out() {
			orders = append(orders, s.orderFor(w))
		}
	}
	return orders
}

func (s *State) orderFor(w *wait) Order {
	return Order{ID: w.serial, Terminate: w.x.is(doomed), Suspend: s.status == Suspended}
}

func (t *trip) out() bool { return t.departed && t.end == unended }

// attend takes the turn of a shipped execution: it leaves, or acts on a report.
func (s *State) attend(x *Execution) Next {
	w := x.waits[0]
	t := w.trip
	if t.end == exited {
		return Next{op: opExit, fault: t.fault}
	}
	if f := t.fault; f != nil {
		if t.fault = nil; !x.is(doomed) {
			if s.throw(x, f); s.status != Running {
				return Next{}
			}
		}
	}
	switch {
	case t.out():
	case t.end == finished:
		s.graft(x)
		return x.Complete()
	case t.end == homeward || x.Host() == "":
		s.bringHome(x)
	default:
		s.depart(w)
	}
	return Next{}
}

func (s *State) depart(w *wait) {
	x, t := w.x, w.trip
	if t.departed {
		s.cancel(w)
		w = x.await(&wait{kind: tripWait, trip: t})
	}
	t.departed, t.reports, t.end, t.ordered = true, 0, unended, false
	t.unsent = s.pack(x, t)
	s.order(w)
}

// order has the effects of this step tell a host how things stand.
func (s *State) order(w *wait) {
	if t := w.trip; t.out() && !t.ordered {
		t.ordered = true
		s.ordered = append(s.ordered, w)
	}
}

func (s *State) orderAll() {
	for _, o := range s.Shipments() {
		s.order(s.trips[o.ID])
	}
}

// recall begins to terminate a shipped execution. It reports false if that had
// not left, and so is an ordinary one again.
func (s *State) recall(x *Execution) bool {
	w := x.waits[0]
	if w.trip.departed {
		s.order(w)
		return true
	}
	s.cancel(w)
	x.flags &^= away
	return false
}

func (s *State) endTrip(w *wait) {
	delete(s.trips, w.serial)
	if t := w.trip; t.departed && t.unsent == nil {
		s.effects.Withdrawn = append(s.effects.Withdrawn, w.serial)
	}
}

func (s *State) flushTrips(e *Effects) {
	for _, w := range s.ordered {
		if s.trips[w.serial] != w {
			continue
		}
		t, order := w.trip, s.orderFor(w)
		if t.unsent != nil {
			e.Shipments = append(e.Shipments, Shipment{order, w.x.Host(), t.unsent})
		} else {
			e.Orders = append(e.Orders, order)
		}
		t.unsent, t.ordered = nil, false
	}
	s.ordered = nil
	e.Calling += len(s.trips)
}

// Lost is the [Input] that gives up a shipment. In a durable instance the work
// goes on from its last checkpoint, as it does in one that was durable when that
// was made. In any other it would repeat calls, so the execution raises tt:hostLost.
type Lost struct {
	Shipment uint64
	Reason   string
	// Home says that no host should try again.
	Home bool
}

func (l *Lost) apply(s *State) bool {
	w := s.trips[l.Shipment]
	if w == nil || !w.trip.out() {
		return false
	}
	switch t := w.trip; {
	case !s.env.Durable && t.checkpoint == nil:
		t.end, t.fault = finished, &value.Fault{Name: HostLost(), Reason: l.Reason}
	case l.Home || !s.env.Durable: // No host would keep the checkpoint up to date.
		t.end = homeward
	default:
		t.end = rerouting
	}
	w.x.touch()
	s.enqueue(w.x)
	return true
}

// HostLost names the fault for work that was on a lost host and cannot move.
func HostLost() tree.Name { return tree.Name{Space: value.Namespace, Local: "hostLost"} }

func (w *writer) trip(t *trip) {
	w.Uint(t.lease)
	w.Uint(t.limit)
	w.Bool(t.departed)
	w.Uint(t.reports)
	w.Uint(uint64(t.end))
	t.fault.Encode(&w.Encoder)
	w.checkpoint(t.checkpoint)
}

func (l *loader) trip() *trip {
	t := &trip{lease: l.Uint(), limit: l.Uint(), departed: l.Bool(), reports: l.Uint()}
	t.end, t.fault = ending(l.below(int(rerouting)+1, "end of a shipment")), value.DecodeFault(&l.Decoder)
	t.checkpoint = l.checkpoint()
	return t
}
