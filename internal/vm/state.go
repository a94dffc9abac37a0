package vm

import (
	"github.com/tutti/tutti/internal/trace"
	"github.com/tutti/tutti/internal/value"
)

// Status says where an instance is in its life. The numbers are part of the
// stored format.
type Status uint8

// The statuses.
const (
	Running Status = iota
	Suspended
	Completed
	Faulted
	Terminated
)

// Ended reports whether the instance will never step again.
func (s Status) Ended() bool { return s >= Completed }

func (s Status) String() string {
	return [...]string{"running", "suspended", "completed", "faulted", "terminated"}[s]
}

// State is an instance of a program.
type State struct {
	program *Program
	status  Status
	fault   *value.Fault // why it was faulted or terminated
	start   *Start       // until an activity takes it
	serial  uint64       // the last one given out
	log     eventLog
	// trace is the context of the request that started the instance, and
	// latestTrace that of the later message whose work is under way.
	trace, latestTrace trace.Context

	// The table of executions.
	first   page
	pages   map[int]*page // the others, by number
	filling *page         // those before it are full
	vacant  []*Execution

	ready  list[Execution]
	urgent list[Execution]

	timers    timers
	calls     map[uint64]*wait
	parked    int // calls that await an operator
	postponed int // calls that await their next attempt
	held      int // calls whose answer awaits the end of a suspension
	keys      map[string]*keyEntry
	loose     list[wait]
	trips     map[uint64]*wait
	visit     *visit    // nil at home
	debug     *debugger // nil unless it is debugged

	// What the store holds, and where the state differs from it.
	dirty []*page
	blobs blobs

	// For the length of a step.
	env         *Env
	budget      int
	ordered     []*wait
	changedKeys []*keyEntry
	// desk is nil from the end of one step to the start of the next.
	*desk
}

// New returns an instance of p that waits for its [Start].
func New(p *Program) *State {
	s := states.Get().(*State)
	s.program, s.filling = p, &s.first
	s.takeDesk()
	return s
}

// Program returns the program that s is an instance of.
func (s *State) Program() *Program { return s.program }

// Status says where the instance is in its life.
func (s *State) Status() Status { return s.status }

// Fault returns why the instance was faulted or terminated, or nil.
func (s *State) Fault() *value.Fault { return s.fault }

// Trace returns the context of the request that started the instance.
func (s *State) Trace() trace.Context { return s.trace }

// Progress grows with each activity that an instance starts and each event that it makes.
func (s *State) Progress() uint64 { return s.serial + s.log.seq }

func (s *State) nextSerial() uint64 {
	s.serial++
	return s.serial
}

// finish ends the instance. The root's slots stay, for operators to read.
func (s *State) finish(status Status, why *value.Fault) {
	s.status, s.fault, s.held = status, why, 0
	if s.visit != nil {
		s.abort(why)
		return
	}
	root := s.root()
	for root.Busy() {
		s.discard(root.children.first())
	}
	s.release(root)
	root.fault = nil
	if s.start != nil {
		s.abandon(s.start.Request, why)
		s.start = nil
	}
	switch status {
	case Faulted:
		s.reportInstance(instanceFaulted)
	case Terminated:
		s.reportInstance(instanceTerminated)
	default:
		s.reportInstance(instanceCompleted)
	}
}
