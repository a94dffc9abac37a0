package vm

import (
	"container/heap"
	"time"
)

// Sleeper is a node that sets alarms.
type Sleeper interface {
	// Alarm says that the alarm set for due, with this tag, has gone off.
	Alarm(x *Execution, tag int, due time.Time) Next
}

// SetAlarm asks for Alarm to be called, once, when due has come. An alarm that
// is due already goes off when the instance has nothing else to do.
func (x *Execution) SetAlarm(tag int, due time.Time) {
	x.await(&wait{kind: timerWait, tag: tag, due: due.UnixMicro()})
}

// ResetAlarm is SetAlarm, but first withdraws any alarm of x that has the tag.
// An execution that sets one alarm again and again then stays the same size.
func (x *Execution) ResetAlarm(tag int, due time.Time) {
	for _, w := range x.waits {
		if w.kind == timerWait && w.tag == tag {
			x.state.cancel(w)
			break
		}
	}
	x.SetAlarm(tag, due)
	x.touch()
}

// ring sets off the earliest alarm if it is due by limit, and reports whether
// there was one.
func (s *State) ring(limit time.Time) bool {
	if len(s.timers) == 0 || s.timers[0].due > limit.UnixMicro() {
		return false
	}
	w := s.timers[0]
	if w.kind == callWait {
		s.resend(w)
		return true
	}
	s.cancel(w)
	s.proceed(w.x, w.x.site.node.(Sleeper).Alarm(w.x, w.tag, time.UnixMicro(w.due).UTC()))
	return true
}

// timers is a heap of alarms, the earliest first.
type timers []*wait

func (t *timers) add(w *wait)    { heap.Push(t, w) }
func (t *timers) remove(w *wait) { heap.Remove(t, w.heap) }

func (t *timers) Len() int { return len(*t) }

func (t *timers) Less(i, j int) bool {
	a, b := (*t)[i], (*t)[j]
	return a.due < b.due || a.due == b.due && a.serial < b.serial
}

func (t *timers) Swap(i, j int) {
	h := *t
	h[i], h[j] = h[j], h[i]
	h[i].heap, h[j].heap = i, j
}

func (t *timers) Push(item any) {
	w := item.(*wait)
	w.heap = len(*t)
	*t = append(*t, w)
}

func (t *timers) Pop() any {
	last := len(*t) - 1
	w := (*t)[last]
	(*t)[last], *t = nil, (*t)[:last]
	return w
}
