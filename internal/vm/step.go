package vm

import (
	"time"

	"github.com/tutti/tutti/event"
)

// Env is all that a step knows of the world. A step only reads it.
type Env struct {
	Now time.Time
	// Instance is the instance's public id.
	Instance string
	// Budget is the number of activities that the step may start.
	Budget int
	// Level says which events to make. Masked names the variables whose values
	// are kept out of them.
	Level  event.Level
	Masked map[string]bool
	// Addresses has, by Port.Index, where each port is served or called, or ""
	// for a partner that has no address until the process assigns one.
	Addresses []string
	// Stateful says, by Port.Index, which partners keep sessions. It is nil if none does.
	Stateful []bool
	// These limit the branches of one parallel loop, the size in bytes and the
	// nesting of one variable, and the nodes that one expression visits. Zero
	// is no limit.
	MaxWidth, MaxValueSize, MaxValueDepth, MaxWork int
	// Host is where the step runs, if not at home. Hosts are those that executions
	// may be placed on; with none, placement is ignored.
	Host  string
	Hosts []Host
	// Durable says that the instance is stored, so what it ships makes checkpoints.
	Durable bool
}

// Input is something that happens to an instance, such as a message (*[Start],
// *[Delivery]), the end of a call (*[Answer], *[Park]), news from a host (*[Report])
// or an operator's command ([Suspend], *[Terminate], *[Edit], [Proceed]).
// Time passes by Env.Now alone, so a step may have no input.
type Input interface {
	// apply reports false if the input is refused, and then changes nothing.
	apply(s *State) bool
}

// Effects is what a step asks of the world. None of it may be done until the
// step is committed.
type Effects struct {
	Status Status
	// Refused has the indexes of the inputs that had no effect.
	Refused []int
	Replies []Reply
	Calls   []Call
	// Withdrawn has the IDs of earlier calls whose answer is no longer wanted.
	Withdrawn []uint64
	// Closed has the holds on sessions that have ended; see [Session].
	Closed []string
	// Calling and Parked count the calls, of this step or earlier ones, that
	// await an answer and an operator.
	Calling, Parked int
	// Keys has the correlation keys whose state may have changed.
	Keys []KeyState
	// Wake is when the instance must be stepped if no input comes first: its
	// earliest alarm, or Env.Now if the budget ran out. It is zero for never.
	Wake time.Time
	// Events is the step's batch of events, for [Program.Events], or nil.
	Events []byte
	// Log has the lines that the process wrote.
	Log []LogLine
	// Shipments leave for their hosts, and Orders follow earlier ones. A shipment
	// counts as a call in Withdrawn and Calling.
	Shipments []Shipment
	Orders    []Order
	// Report, from a state that [Arrive] made, is the data of a [Report], or nil.
	Report []byte
}

// Step applies the inputs in order, each once the instance has done all it can
// without it. It returns when every execution waits or the budget is spent.
//
// If a node panics, the state is left half changed and must be dropped.
func (s *State) Step(env *Env, inputs ...Input) Effects {
	s.env = env
	s.takeDesk()
	s.log.begin(env.Now)
	if s.debug != nil {
		s.stayHome()
	}

	// Work left over from the last step must not keep alarms from going off.
	// With no budget, what they start joins the queue behind that work.
	s.budget = 0
	if s.ready.len > 0 {
		for s.status == Running && s.ring(env.Now) {
			s.run()
		}
	}

	s.budget = env.Budget
	for i, in := range inputs {
		s.settle(arrival(in, env.Now))
		if !s.accepts(in) || !in.apply(s) {
			s.effects.Refused = append(s.effects.Refused, i)
		}
	}
	s.settle(env.Now)

	s.flushCalls()
	effects := s.effects
	effects.Status = s.status
	effects.Calling, effects.Parked = len(s.calls)-s.parked-s.postponed-s.held, s.parked
	effects.Keys = s.flushKeys()
	effects.Wake = s.wake()
	effects.Events = s.log.flush()
	if s.trips != nil {
		s.flushTrips(&effects)
	}
	if s.visit != nil {
		s.settleVisit(&effects)
	}
	s.leaveDesk()
	return effects
}

// accepts reports whether the instance is at a stage of its life to take in.
func (s *State) accepts(in Input) bool {
	_, starts := in.(*Start)
	return starts == (s.serial == 0) && !s.status.Ended()
}

func arrival(in Input, now time.Time) time.Time {
	if d, ok := in.(*Delivery); ok && !d.At.IsZero() && d.At.Before(now) {
		return d.At
	}
	return now
}

// settle runs the instance, with the alarms that are due by limit, for as long
// as the budget lasts.
func (s *State) settle(limit time.Time) {
	s.run()
	for s.status == Running && s.budget > 0 && s.ring(limit) {
		s.run()
	}
}

func (s *State) wake() time.Time {
	switch {
	case s.status != Running:
		return time.Time{}
	case s.ready.len > 0:
		return s.env.Now
	case len(s.timers) == 0:
		return time.Time{}
	case s.timers[0].due <= s.env.Now.UnixMicro():
		return s.env.Now
	}
	return time.UnixMicro(s.timers[0].due).UTC()
}

// Suspend is the [Input] that stops a running instance. Until it is resumed it
// takes no message, its alarms wait, and answers to its calls are put by.
type Suspend struct{}

func (Suspend) apply(s *State) bool { return s.shift(Running, Suspended, instanceSuspended) }

// Resume is the [Input] that lets a suspended instance go on.
type Resume struct{}

func (Resume) apply(s *State) bool {
	if s.debug != nil {
		return Proceed{}.apply(s)
	}
	if !s.shift(Suspended, Running, instanceResumed) {
		return false
	}
	s.answerHeld()
	return true
}

func (s *State) shift(from, to Status, code eventCode) bool {
	if s.status != from {
		return false
	}
	s.status = to
	s.listensChanged()
	s.orderAll()
	s.reportInstance(code)
	return true
}

// Terminate is the [Input] that ends an instance as [Execution.Exit] does.
type Terminate struct{ Reason string }

func (t *Terminate) apply(s *State) bool {
	s.finish(Terminated, terminatedFault(t.Reason))
	return true
}
