package vm

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/pack"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

// A visit is what makes a State that of a shipped execution on its host.
//
// Such a state begins with a ghost of each execution around the shipped one.
// Ghosts never run. They hold the slots that were lent, keep what completes, and
// say where a fault stops, so no node can tell that it is not at home.
type visit struct {
	durable bool
	limit   uint64
	// ghosts begins with the root, and ends with the parent of the shipped one.
	ghosts []*Execution
	loans  []loan

	seq uint64 // that of the last event before this step

	// What home has yet to be told.
	events  eventLog  // a batch for each step; its seq counts their events
	due     time.Time // when those must leave
	indexed []string
	fault   *value.Fault
	end     ending
	last    Execution // the phase and words with which it completed

	// leaving says that it waits for its calls to end, and then goes home.
	leaving bool
}

// A loan is a slot of a ghost, with the value that home has for it.
type loan struct {
	depth int
	slot  *Slot
	value value.Value
}

func (w *writer) loans(loans []loan) {
	w.Uint(uint64(len(loans)))
	for _, l := range loans {
		w.Uint(uint64(l.depth))
		w.slot(l.slot)
		w.value(l.value)
	}
}

func (r *reader) loans(around []*Execution) []loan {
	loans := make([]loan, r.Len())
	for i := range loans {
		depth := r.below(len(around), "frame")
		loans[i] = loan{depth, r.slot(around[depth].site, r.Uint(), r.Uint()), value.Decode(&r.Decoder)}
	}
	return loans
}

// ancestors returns the executions around x, the root first.
func (x *Execution) ancestors() []*Execution {
	var around []*Execution
	for x = x.parent; x != nil; x = x.parent {
		around = append(around, x)
	}
	slices.Reverse(around)
	return around
}

// ghosts returns those of a visiting state, the root first.
func (s *State) ghosts() []*Execution {
	var ghosts []*Execution
	for x := s.root(); x != nil && x.is(ghost); x = x.children.first() {
		ghosts = append(ghosts, x)
	}
	return ghosts
}

// pack returns the data of a shipment.
func (s *State) pack(x *Execution, t *trip) []byte {
	var w writer
	w.Bool(s.env.Durable)
	w.Uint(t.limit)
	around := x.ancestors()
	if t.checkpoint != nil {
		writeSnapshot(&w.Writer, t.checkpoint.snapshot())
	} else {
		writeSnapshot(&w.Writer, s.double(x, around, t.lease).Save())
	}
	loans := make([]loan, len(x.site.lent))
	for i, slot := range x.site.lent {
		frame := x.Frame(slot.layout)
		loans[i] = loan{slices.Index(around, frame), slot, frame.slots[slot.index]}
	}
	w.loans(loans)
	return w.Buf
}

// double returns a state in which x is ready to start, among ghosts.
func (s *State) double(x *Execution, around []*Execution, serial uint64) *State {
	d := New(s.program)
	d.trace, d.latestTrace = s.trace, s.latestTrace
	var doubles []*Execution
	var y *Execution
	for _, x := range append(slices.Clip(around), x) {
		y = d.create(y, x.site)
		y.serial, y.Phase, y.Words, y.fault, y.flags = x.serial, x.Phase, x.Words, x.fault, ghost
		if x.outer != nil {
			y.outer = doubles[slices.Index(around, x.outer)]
		}
		doubles = append(doubles, y)
	}
	y.flags, y.slots, d.serial = 0, x.slots, serial
	d.enqueue(y)
	return d
}

// Arrive returns the state in which a host runs a [Shipment]. It is stepped like
// any other, with the shipment's Order first, but is never saved. Each step's
// Effects.Report, if it has one, must be committed at home before its calls leave.
func Arrive(p *Program, data []byte) (*State, error) {
	r := reader{p, tree.Decoder{Reader: pack.NewReader(data)}}
	v := &visit{durable: r.Bool(), limit: r.Uint()}
	snapshot := readSnapshot(r.Reader)
	s, err := Load(p, snapshot.Root, snapshot.Put)
	if err != nil {
		return nil, err
	}
	if v.ghosts, v.seq = s.ghosts(), s.log.seq; len(v.ghosts) == 0 {
		return nil, fmt.Errorf("a shipment of %s holds a whole instance", p.Name)
	}
	if v.loans = r.loans(v.ghosts); r.Err() != nil {
		return nil, fmt.Errorf("a shipment of %s: %w", p.Name, r.Err())
	}
	for _, l := range v.loans {
		v.ghosts[l.depth].slots[l.slot.index] = l.value
	}
	s.visit, s.status = v, Suspended
	s.forgetStored()
	return s, nil
}

// forgetStored has the next Save return everything.
func (s *State) forgetStored() {
	s.blobs = blobs{}
	s.dirty = append(s.dirty[:0], &s.first)
	for _, number := range slices.Sorted(maps.Keys(s.pages)) {
		s.dirty = append(s.dirty, s.pages[number])
	}
	for _, p := range s.dirty {
		p.dirty, p.stored, p.blobs = true, false, nil
	}
}

// visitor returns the shipped execution, or nil once it has ended.
func (v *visit) visitor() *Execution { return v.ghosts[len(v.ghosts)-1].children.first() }

func (o Order) apply(s *State) bool {
	if s.visit == nil {
		return false
	}
	if o.Suspend || s.visit.leaving {
		s.status = Suspended
		return true
	}
	s.status = Running
	s.answerHeld()
	// It gets as far as it would have at home, where it had started by now.
	if s.run(); o.Terminate && s.status == Running {
		s.terminate(s.visit.visitor())
	}
	return true
}

// escape handles a fault that stops at a ghost. Home will have all that lies
// inside that terminated, so there is no need to wait for its order.
func (s *State) escape(catcher *Execution) {
	catcher.flags |= draining
	s.visit.fault = catcher.fault
	s.terminate(s.visit.visitor())
}

// leave notes that the shipped execution x has completed.
func (s *State) leave(x *Execution) {
	v := s.visit
	s.status, v.end, v.last.Phase, v.last.Words = Completed, finished, x.Phase, x.Words
}

// abort is finish for a visiting state.
func (s *State) abort(why *value.Fault) {
	v := s.visit
	if x := v.visitor(); x != nil {
		s.discard(x)
	}
	if v.fault, v.end = why, exited; s.status == Faulted {
		v.end = finished
	}
}

// Each report costs home a step. So while many calls are out, and nothing must be
// committed before the next, events are held back, within these bounds.
const (
	manyCalls     = 64
	maxEventDelay = 500 * time.Millisecond
	maxHeldEvents = 256 << 10
)

// settleVisit moves all that is for home from the effects to their report.
func (s *State) settleVisit(e *Effects) {
	v := s.visit
	// Only at home can an operator reach a call that has failed.
	if !s.status.Ended() && (s.parked+s.postponed > 0 || s.serial > v.limit || v.leaving) {
		v.leaving, s.status, e.Wake = true, Suspended, time.Time{}
		if e.Calling == 0 {
			v.end = homeward
		}
	}
	for _, k := range e.Keys {
		if k.Indexed {
			v.indexed = append(v.indexed, k.Key)
		}
	}
	if v.events.Buf == nil {
		v.events.begin(s.env.Now)
		v.due = s.env.Now.Add(maxEventDelay)
	}
	v.events.nest(s.log.seq-v.seq, e.Events)
	switch v.seq = s.log.seq; {
	case v.durable || v.end != unended || v.fault != nil:
		e.Report = s.report()
	case v.events.Buf == nil:
	case e.Calling < manyCalls || len(v.events.Buf) > maxHeldEvents || !s.env.Now.Before(v.due):
		e.Report = s.report()
	case e.Wake.IsZero() || v.due.Before(e.Wake):
		e.Wake = v.due
	}
	if v.end == homeward {
		s.status = Completed
	}
	e.Status, e.Keys, e.Events = s.status, nil, nil
}
