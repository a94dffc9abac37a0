package vm

import (
	"sync"

	"github.com/tutti/tutti/internal/xml/xpath"
)

// A desk is what only a step needs. It is half the size of a state, so instances
// that wait do without one.
type desk struct {
	effects Effects
	outbox  []*pendingCall
	staged  []write
	context xpath.Context
}

var desks = sync.Pool{New: func() any { return new(desk) }}

func (s *State) takeDesk() {
	if s.desk == nil {
		s.desk = desks.Get().(*desk)
	}
}

func (s *State) leaveDesk() {
	*s.desk = desk{outbox: s.outbox, staged: emptied(s.staged)}
	desks.Put(s.desk)
	s.desk, s.env = nil, nil
	if len(s.calls) == 0 && !s.status.Ended() {
		s.calls = nil
	}
}

// states has blank states, with the small buffers of their last instance.
var states = sync.Pool{New: func() any {
	return &State{first: page{places: make([]*Execution, 0, maxSpare)}}
}}

// maxSpare is the size of the largest buffer that is kept.
const maxSpare = 16

// Release lets another instance have the memory of s, which must not be used
// again. What its steps have returned stays valid.
func (s *State) Release() {
	if len(s.first.places) > maxSpare || len(s.calls) > 0 || s.serial > 64*maxSpare {
		return // It has been large, or may have been.
	}
	for _, x := range s.first.places {
		*x = Execution{waits: emptied(x.waits)}
	}
	*s = State{
		first: page{places: s.first.places[:0]}, calls: s.calls,
		vacant: emptied(s.vacant), dirty: emptied(s.dirty),
	}
	states.Put(s)
}

// emptied returns a list for reuse, unless it has grown large.
func emptied[T any](list []T) []T {
	if cap(list) > maxSpare {
		return nil
	}
	clear(list[:cap(list)])
	return list[:0]
}
