package vm

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/xml/xpath"
)

// Language is what a debugger needs of the language that a program is written in.
type Language interface {
	// Check says what is wrong with the syntax of an expression.
	Check(expression string) error
	// Evaluate evaluates an expression as if it were written at the activity of x.
	// It changes nothing, and reads no variable that is masked.
	Evaluate(x *Execution, expression string) (xpath.Value, error)
}

// Hesitant is a node that may be ready only to find that it has to wait.
type Hesitant interface {
	// WouldWait reports whether x, which has not started, would do nothing else.
	WouldWait(x *Execution) bool
}

// Probe is what a debugger sees of an instance. It may be kept.
type Probe struct {
	Breakpoints []Breakpoint
	Pace        Pace
	// Stop is nil unless the debugger holds the instance.
	Stop *Stop
	// Ready are the executions that could go next, in their order.
	Ready []Pending
	// Alarms come the earliest first.
	Alarms []Pending
	Calls  []PendingCall
}

// Pending is an execution, by its run, or one of its alarms, by its ID.
type Pending struct {
	ID   uint64
	Site *Site
	Due  time.Time
}

// PendingCall is a call that has no answer yet.
type PendingCall struct {
	OpenCall
	Site *Site
}

// Probe lists no more than limit of each kind.
func (s *State) Probe(limit int) Probe {
	var p Probe
	if s.status.Ended() {
		return p
	}
	if d := s.debug; d != nil {
		p.Breakpoints, p.Pace, p.Stop = d.breakpoints, d.pace, d.stop
	}
	for x := range s.ready.all() {
		if h, ok := x.site.node.(Hesitant); ok && !x.is(started) && h.WouldWait(x) {
			continue
		}
		if len(p.Ready) < limit {
			p.Ready = append(p.Ready, Pending{ID: x.serial, Site: x.site})
		}
	}
	byDue := func(a, b *wait) int { return cmp.Or(cmp.Compare(a.due, b.due), cmp.Compare(a.serial, b.serial)) }
	for _, w := range slices.SortedFunc(slices.Values(s.timers), byDue) {
		if w.kind == timerWait && len(p.Alarms) < limit {
			p.Alarms = append(p.Alarms, Pending{w.serial, w.x.site, time.UnixMicro(w.due).UTC()})
		}
	}
	for _, w := range s.callsInOrder() {
		if w.call.answer == nil && (len(p.Calls) < limit || p.Stop != nil && p.Stop.Call == w.serial) {
			p.Calls = append(p.Calls, PendingCall{w.openCall(), w.x.site})
		}
	}
	return p
}

// ErrNoRun says that an instance has no such execution.
var ErrNoRun = errors.New("no activity with that run is under way")

// Within calls read, between steps, with an execution that can evaluate
// expressions and must not be changed. Run 0 stands for the one that the debugger
// stopped, or else the innermost of the oldest branch.
func (s *State) Within(env *Env, run uint64, read func(*Execution)) error {
	if run == 0 && s.debug != nil && s.debug.stop != nil && !s.status.Ended() {
		run = s.debug.stop.Run
	}
	x := s.execution(run)
	if run == 0 {
		for x = s.root(); x.Busy(); {
			x = x.children.first()
		}
	}
	if x == nil {
		return ErrNoRun
	}
	s.env = env
	s.takeDesk()
	defer s.leaveDesk()
	read(x)
	return nil
}

// Masking reports whether the program has a variable that must not be shown.
func (x *Execution) Masking() bool { return x.state.program.Declares(x.state.env.Masked) }
