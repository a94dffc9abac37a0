package vm

import (
	"time"

	"github.com/tutti/tutti/internal/value"
)

// A failure is what keeps a call from being out.
type failure struct {
	reason string // "" if nothing does
	// timed says that the call's wait is among the alarms, and goes again when due.
	timed bool
}

// Park is the [Input] that sets aside a call that failed, until it is given a
// [Retry], a [GiveUp] or an [Answer].
type Park struct {
	Call uint64
	// Reason must not be empty.
	Reason string
	// Until, unless zero, is when the call goes again by itself.
	Until time.Time
}

func (p *Park) apply(s *State) bool {
	w := s.calls[p.Call]
	if w == nil || !w.call.out() {
		return false
	}
	w.call.Failures++
	w.call.unsent, w.call.Moved = false, false
	w.call.failure, w.due = failure{p.Reason, !p.Until.IsZero()}, p.Until.UnixMicro()
	s.park(w)
	w.x.touch()
	return true
}

// park enters a call that has failed wherever it must be found.
func (s *State) park(w *wait) {
	if w.call.timed {
		s.postponed++
		s.timers.add(w)
	} else {
		s.parked++
	}
}

func (s *State) unpark(w *wait) {
	switch {
	case w.call.timed:
		s.postponed--
		s.timers.remove(w)
	case w.call.reason != "":
		s.parked--
	}
	w.call.failure = failure{}
	w.x.touch()
}

func (s *State) resend(w *wait) {
	s.unpark(w)
	s.send(w.call)
}

// Retry is the [Input] that sends a call again that was set aside. Call 0 stands
// for all that await an operator.
type Retry struct{ Call uint64 }

func (r *Retry) apply(s *State) bool { return s.eachFailed(r.Call, s.resend) }

// GiveUp is the [Input] that ends a call that was set aside. Call is as in [Retry].
type GiveUp struct {
	Call uint64
	// Fault, given the call and why it failed, returns what its activity raises.
	// If it is nil, the activity completes with no answer.
	Fault func(c *Call, reason string) *value.Fault
}

func (g *GiveUp) apply(s *State) bool {
	return s.eachFailed(g.Call, func(w *wait) {
		a := &Answer{Call: w.serial}
		if g.Fault != nil {
			a.Fault = g.Fault(&w.call.Call, w.call.reason)
		}
		a.apply(s)
		s.run()
	})
}

// eachFailed reports whether there was any.
func (s *State) eachFailed(call uint64, do func(*wait)) (found bool) {
	waits := []*wait{s.calls[call]}
	if call == 0 {
		waits = s.callsInOrder()
	}
	for _, w := range waits {
		// What was done to one call may have withdrawn the next.
		if w != nil && w.call.reason != "" && (call != 0 || !w.call.timed) {
			found = true
			do(w)
		}
	}
	return found
}
