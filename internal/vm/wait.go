package vm

// waitKind is part of the stored format.
type waitKind uint8

const (
	timerWait waitKind = iota
	callWait
	messageWait
	linkWait
	lockWait
	tripWait
)

// A wait is something that an execution has asked to be told of.
type wait struct {
	kind   waitKind
	x      *Execution
	index  int    // in x.waits
	serial uint64 // orders waits, and names a call
	tag    int    // the node's own

	due  int64 // timer, timed call: microseconds since 1970
	heap int   // timer, timed call: its place in State.timers

	call *pendingCall
	trip *trip

	route *Route // message
	key   Key    // message
	loose entry[wait]

	frame *Execution // link, lock
	slot  *Slot      // link, lock

	queued entry[wait] // message, link, lock: among those that wait for the same
}

func (x *Execution) await(w *wait) *wait {
	w.serial = x.state.nextSerial()
	x.attach(w)
	return w
}

// attach enters a new or loaded wait wherever it must be found.
func (x *Execution) attach(w *wait) {
	s := x.state
	w.x, w.index = x, len(x.waits)
	x.waits = append(x.waits, w)
	switch w.kind {
	case timerWait:
		s.timers.add(w)
	case callWait:
		if s.calls == nil {
			s.calls = map[uint64]*wait{}
		}
		if s.calls[w.serial] = w; w.call.reason != "" {
			s.park(w)
		}
	case messageWait:
		s.subscribe(w)
	case linkWait, lockWait:
		w.frame.queue(w.slot).push(&w.queued, w)
	case tripWait:
		if s.trips == nil {
			s.trips = map[uint64]*wait{}
		}
		s.trips[w.serial] = w
	}
}

func (s *State) cancel(w *wait) {
	x := w.x
	last := len(x.waits) - 1
	x.waits[w.index], x.waits[last].index = x.waits[last], w.index
	x.waits[last] = nil
	x.waits = x.waits[:last]
	x.touch()
	switch w.kind {
	case timerWait:
		s.timers.remove(w)
	case callWait:
		s.withdraw(w)
	case messageWait:
		s.unsubscribe(w)
	case linkWait:
		w.queued.leave()
	case lockWait:
		s.unlock(w)
	case tripWait:
		s.endTrip(w)
	}
}

// CancelWaits withdraws the alarms, calls, listens and watches of x. Locks
// are held until it ends.
func (x *Execution) CancelWaits() {
	for i := len(x.waits) - 1; i >= 0; i-- {
		if w := x.waits[i]; w.kind != lockWait {
			x.state.cancel(w)
		}
	}
}
