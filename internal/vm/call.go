package vm

import (
	"maps"
	"slices"

	"github.com/tutti/tutti/internal/trace"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Caller is a node that calls partners.
type Caller interface {
	Answered(x *Execution, a *Answer) Next
}

// Call is a message to a partner. It stays in the state until it is answered
// or withdrawn, which makes the state its own outbox.
type Call struct {
	// ID is unique within the instance, and the same at every attempt.
	ID        uint64
	Port      *Port
	Operation *wsdl.Operation
	// Address is the one that the process assigned, or "" for the port's own.
	Address string
	Message *value.Message
	// Session is nil unless the port is stateful.
	Session *Session
	// Host is the one that its execution was placed on, or "" for this one. The
	// machine sets it. See [StandIn].
	Host string
	// Moved says that a host may have sent it already, before it came home.
	Moved bool
	// Activity is the [Site] Number of the node that calls, and Failures counts
	// the attempts that have failed. The machine sets both.
	Activity, Failures int
	// Run is that of the activity in events, and Trace the context of the Delivery
	// that led to the call, if that had one. The machine sets both.
	Run   uint64
	Trace trace.Context
}

type pendingCall struct {
	Call
	failure
	unsent bool    // it is to go out with the effects of this step
	answer *Answer // one that came while the instance was suspended
}

// Call sends a message once the step is committed. Answered follows, for a
// one-way operation too. The machine sets the ID.
func (x *Execution) Call(c Call) {
	both := &struct { // in one allocation
		wait
		pendingCall
	}{wait{kind: callWait}, pendingCall{Call: c}}
	both.call = &both.pendingCall
	w := x.await(&both.wait)
	w.call.ID, w.call.Host, w.call.Activity = w.serial, x.host, x.site.Number
	w.call.Run, w.call.Trace = x.reported().serial, x.state.latestTrace
	if s := x.state; s.debug == nil || !s.holdsCall(w) {
		s.send(w.call)
	}
}

func (s *State) send(c *pendingCall) {
	c.unsent = true
	s.outbox = append(s.outbox, c)
}

// withdraw forgets a call. One that was made in this same step never leaves.
func (s *State) withdraw(w *wait) {
	delete(s.calls, w.serial)
	if c := w.call; !c.unsent && c.out() {
		s.effects.Withdrawn = append(s.effects.Withdrawn, c.ID)
	}
	w.call.unsent = false
	s.unpark(w)
}

func (c *pendingCall) out() bool { return c.reason == "" && c.answer == nil }

func (s *State) flushCalls() {
	for _, c := range s.outbox {
		if c.unsent {
			c.unsent = false
			s.effects.Calls = append(s.effects.Calls, c.Call)
		}
	}
	s.outbox = emptied(s.outbox)
}

// Calls returns the calls that await an answer, oldest first: those to send
// again after a restart.
func (s *State) Calls() []Call {
	var calls []Call
	for _, w := range s.callsInOrder() {
		if w.call.out() {
			w.call.Run = w.x.reported().serial
			calls = append(calls, w.call.Call)
		}
	}
	return calls
}

func (s *State) callsInOrder() []*wait {
	waits := make([]*wait, 0, len(s.calls))
	for _, id := range slices.Sorted(maps.Keys(s.calls)) {
		waits = append(waits, s.calls[id])
	}
	return waits
}

// Answer is the [Input] that ends a call. With neither Message nor Fault it
// acknowledges a one-way call, or skips one that expects a response. It is
// refused if the call is no longer awaited.
type Answer struct {
	Call    uint64
	Message *value.Message
	Fault   *value.Fault
}

func (a *Answer) apply(s *State) bool {
	w := s.calls[a.Call]
	if w == nil || w.call.answer != nil {
		return false
	}
	s.unpark(w)
	w.call.answer = a
	if s.status == Running {
		s.answer(w)
	} else {
		s.held++
	}
	return true
}

func (s *State) answer(w *wait) {
	s.latestTrace = w.call.Trace
	s.cancel(w)
	s.proceed(w.x, w.x.site.node.(Caller).Answered(w.x, w.call.answer))
}

// answerHeld hands over the answers that came during a suspension, until the
// debugger begins another.
func (s *State) answerHeld() {
	for _, w := range s.callsInOrder() {
		if s.status == Running && w.call.answer != nil && s.calls[w.serial] == w {
			s.answer(w)
			s.run()
		}
	}
	s.held = 0
	for _, w := range s.calls {
		if w.call.answer != nil {
			s.held++
		}
	}
}
