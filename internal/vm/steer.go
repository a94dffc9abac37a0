package vm

import (
	"container/heap"
	"slices"
)

// Debug is the [Input] that replaces the breakpoints of an instance. As a field of
// [Start] it takes effect before anything runs.
type Debug struct {
	Breakpoints []Breakpoint
	// Step has the instance stop at the next point.
	Step bool
}

func (in *Debug) apply(s *State) bool {
	d := s.attachDebugger()
	d.breakpoints = in.Breakpoints
	if in.Step {
		d.pace = StepIn
	}
	s.dropIdleDebugger()
	return true
}

// Proceed is the [Input] that lets a suspended instance go on under the debugger.
// [Resume] is a Proceed with the zero fields.
type Proceed struct {
	Pace Pace
	// Run names the ready execution that goes first, or is 0 for the one that was
	// stopped. The input is refused if there is no such one, or a fault comes first.
	Run uint64
}

func (in Proceed) apply(s *State) bool {
	var stop Stop
	if s.debug != nil && s.debug.stop != nil {
		stop = *s.debug.stop
	}
	x, chosen := s.execution(stop.Run), in.Run != 0 && in.Run != stop.Run
	if chosen {
		if x = s.execution(in.Run); x == nil || x.queued.list == nil || stop.At == AtFault {
			return false
		}
	}
	if !s.shift(Suspended, Running, instanceResumed) {
		return false
	}
	d := s.attachDebugger()
	urgent := d.urgent
	*d = debugger{breakpoints: d.breakpoints, pace: in.Pace}
	if x != nil {
		d.over = x.serial
	}
	switch held := s.calls[stop.Call]; {
	case chosen:
		if s.urge(append(urgent, x.serial)); !x.is(started) && x.site.Role == 0 {
			d.pass = x.serial
		}
	case x == nil:
		s.urge(urgent)
	case stop.At == AtFault:
		s.urge(urgent)
		s.throw(x, stop.Fault)
	case stop.At == AtCall:
		if s.urge(urgent); held != nil && held.call.answer != nil {
			s.answer(held)
		}
	default:
		d.pass = x.serial
		s.urge(append([]uint64{x.serial}, urgent...))
	}
	if held := s.calls[stop.Call]; held != nil && held.call.timed && held.call.Failures == 0 {
		s.resend(held)
	}
	s.run()
	s.answerHeld()
	s.dropIdleDebugger()
	return true
}

// urge has some executions go, in order, before any that is ready.
func (s *State) urge(serials []uint64) {
	found := map[uint64]*Execution{}
	s.root().walk(0, func(x *Execution, _ int) bool {
		found[x.serial] = x
		return true
	})
	for _, serial := range serials {
		if x := found[serial]; x != nil {
			x.queued.leave()
			s.urgent.push(&x.queued, x)
		}
	}
}

// execution returns the one with a serial that has not ended, or nil.
func (s *State) execution(serial uint64) (found *Execution) {
	s.root().walk(0, func(x *Execution, _ int) bool {
		if x.serial == serial {
			found = x
		}
		return found == nil
	})
	return found
}

// Hasten is the [Input] that makes the alarm with an ID due now.
type Hasten struct{ Alarm uint64 }

func (h Hasten) apply(s *State) bool {
	i := slices.IndexFunc(s.timers, func(w *wait) bool { return w.serial == h.Alarm })
	if i < 0 {
		return false
	}
	w := s.timers[i]
	w.due = min(w.due, s.env.Now.UnixMicro())
	heap.Fix(&s.timers, i)
	w.x.touch()
	return true
}

// Impersonate is an [Answer] that does not come from the partner, so it also ends
// any attempt at the call that is under way.
type Impersonate struct{ Answer }

func (in *Impersonate) apply(s *State) bool {
	if w := s.calls[in.Call]; w != nil && w.call.out() {
		if !w.call.unsent {
			s.effects.Withdrawn = append(s.effects.Withdrawn, in.Call)
		}
		w.call.unsent = false
	}
	return in.Answer.apply(s)
}
