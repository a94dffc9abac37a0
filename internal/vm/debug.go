package vm

import "github.com/tutti/tutti/internal/value"

// An instance that the debugger has stopped is a suspended one that remembers
// where. So it is stored like any other, holds no goroutine, and takes no message
// until it goes on. An instance that is not debugged pays one test of a nil
// pointer at each point.

// Point is a kind of place at which the debugger can stop. The numbers are part
// of the stored format.
type Point uint8

// The points.
const (
	// AtActivity is before an activity starts, or a state is entered.
	AtActivity Point = iota
	// AtGuard is before a guard of an activity is asked.
	AtGuard
	// AtCall is after a call is made, and before it leaves.
	AtCall
	// AtFault is after a fault is raised, and before it has any effect.
	AtFault
	// AtJoin is after a join is found unsatisfied, and before that has any effect.
	AtJoin
	points
)

// AnyActivity is the Activity of a breakpoint that holds everywhere.
const AnyActivity = -1

// Breakpoint says where to stop.
type Breakpoint struct {
	At Point
	// Activity is a [Site] Number, or AnyActivity.
	Activity int
	// Condition, unless empty, is an expression that must hold there.
	Condition string
}

// Pace says where an instance stops besides its breakpoints. The numbers are part
// of the stored format.
type Pace uint8

// The paces.
const (
	Continue Pace = iota // nowhere
	StepIn               // at the next point
	StepOver             // at the next point outside the execution that goes on
	paces
)

// Stop is where the debugger holds an instance.
type Stop struct {
	At Point
	// Run is the execution that was stopped, and Activity a [Site] Number.
	Run      uint64
	Activity int
	// Guard counts the guards of the activity from 0, at AtGuard.
	Guard int
	// Call is the ID of the call that is held, at AtCall.
	Call  uint64
	Fault *value.Fault
	// Problem says why the breakpoint's condition could not be evaluated, if so.
	Problem string
}

type debugger struct {
	breakpoints []Breakpoint
	pace        Pace
	over        uint64 // the execution that is being stepped over
	pass        uint64 // the one that goes through its next point unstopped
	stop        *Stop
	// urgent has the executions whose termination the stop has put off, in order.
	urgent []uint64
}

// Halt offers the debugger a point of the language's own, which concerns the
// activity with a number. If it reports true the node must return Wait, and come
// to the same point again when it is woken.
func (x *Execution) Halt(at Point, activity, guard int) bool {
	return x.state.debug != nil && x.state.halt(x, at, activity, guard)
}

func (s *State) halt(x *Execution, at Point, activity, guard int) bool {
	if !s.stops(x, Stop{At: at, Activity: activity, Guard: guard}) {
		return false
	}
	s.enqueue(x)
	return true
}

func (s *State) haltsToEnter(x *Execution) bool {
	return x.site.Role == 0 && x.parent != nil && s.halt(x, AtActivity, x.site.Number, 0)
}

// haltsToThrow does not stop again for a fault that a catcher only passes on.
func (s *State) haltsToThrow(x *Execution, f *value.Fault) bool {
	if _, catches := x.site.node.(Catcher); catches && f == x.fault || x.is(doomed) {
		return false
	}
	return s.stops(x, Stop{At: AtFault, Activity: x.site.Number, Fault: f})
}

// holdsCall sets a new call aside, as if it were due to go again at once.
func (s *State) holdsCall(w *wait) bool {
	if !s.stops(w.x, Stop{At: AtCall, Activity: w.x.site.Number, Call: w.serial}) {
		return false
	}
	w.call.failure, w.due = failure{reason: "the debugger holds it", timed: true}, s.env.Now.UnixMicro()
	s.park(w)
	return true
}

// stops decides whether to stop at a point, and if so suspends the instance.
func (s *State) stops(x *Execution, stop Stop) bool {
	d := s.debug
	if d.pass == x.serial {
		d.pass = 0
		return false
	}
	hit := d.pace == StepIn || d.pace == StepOver && !x.under(d.over)
	for _, b := range d.breakpoints {
		if !hit && b.At == stop.At && (b.Activity == AnyActivity || b.Activity == stop.Activity) {
			hit, stop.Problem = b.holds(x)
		}
	}
	if !hit {
		return false
	}
	stop.Run, d.stop = x.serial, &stop
	for y := range s.urgent.all() {
		d.urgent = append(d.urgent, y.serial)
		y.queued.leave()
		y.touch()
	}
	return s.shift(Running, Suspended, instanceSuspended)
}

// holds takes a condition that fails to be true, so that a slip in it is seen.
// One that is tried everywhere is bound to fail in places, and is false there.
func (b Breakpoint) holds(x *Execution) (hit bool, problem string) {
	if b.Condition == "" {
		return true, ""
	}
	v, err := x.state.program.Language.Evaluate(x, b.Condition)
	switch {
	case err == nil:
		return v.Bool(), ""
	case b.Activity == AnyActivity:
		return false, ""
	}
	return true, err.Error()
}

func (x *Execution) under(serial uint64) bool {
	for x != nil && x.serial != serial {
		x = x.parent
	}
	return x != nil
}

// attachDebugger gives the instance a debugger unless it has one.
func (s *State) attachDebugger() *debugger {
	if s.debug == nil {
		s.debug = &debugger{}
	}
	s.stayHome()
	return s.debug
}

// stayHome keeps the rest of the step from placing work where no debugger is.
func (s *State) stayHome() {
	if len(s.env.Hosts) > 0 {
		env := *s.env
		env.Hosts, s.env = nil, &env
	}
}

// dropIdleDebugger makes an instance that can stop nowhere an ordinary one again.
func (s *State) dropIdleDebugger() {
	if d := s.debug; d != nil && d.stop == nil && d.pace == Continue && len(d.breakpoints) == 0 {
		s.debug = nil
	}
}

// debugged is added to the stored status of an instance that has a debugger.
const debugged = 1 << 3

func (w *writer) status(s *State) {
	d := s.debug
	if d == nil || s.status.Ended() {
		w.Uint(uint64(s.status))
		return
	}
	w.Uint(uint64(s.status | debugged))
	w.Uint(uint64(len(d.breakpoints)))
	for _, b := range d.breakpoints {
		w.Uint(uint64(b.At))
		w.Int(int64(b.Activity))
		w.String(b.Condition)
	}
	w.Uint(uint64(d.pace))
	w.Uint(d.over)
	w.Uint(d.pass)
	w.Uint(uint64(len(d.urgent)))
	for _, serial := range d.urgent {
		w.Uint(serial)
	}
	w.Bool(d.stop != nil)
	if stop := d.stop; stop != nil {
		w.Uint(uint64(stop.At))
		w.Uint(stop.Run)
		w.Int(int64(stop.Activity))
		w.Int(int64(stop.Guard))
		w.Uint(stop.Call)
		stop.Fault.Encode(&w.Encoder)
		w.String(stop.Problem)
	}
}

func (l *loader) status() {
	s, stored := l.state, l.Uint()
	if stored != uint64(Running|debugged) && stored != uint64(Suspended|debugged) {
		if s.status = Status(stored); stored > uint64(Terminated) {
			l.failf("unknown status %d", stored)
		}
		return
	}
	point := func() Point { return Point(l.below(int(points), "kind of breakpoint")) }
	d := &debugger{}
	s.status, s.debug = Status(stored&^debugged), d
	for range l.Len() {
		d.breakpoints = append(d.breakpoints, Breakpoint{point(), int(l.Int()), l.String()})
	}
	d.pace, d.over, d.pass = Pace(l.below(int(paces), "pace")), l.Uint(), l.Uint()
	for range l.Len() {
		d.urgent = append(d.urgent, l.Uint())
	}
	if l.Bool() {
		d.stop = &Stop{point(), l.Uint(), int(l.Int()), int(l.Int()), l.Uint(), value.DecodeFault(&l.Decoder), l.String()}
		if (d.stop.At == AtFault) != (d.stop.Fault != nil) {
			l.failf("the debugger's stop is damaged")
		}
	}
}
