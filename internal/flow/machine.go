package flow

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// machine is the node of a processor. Its execution is the frame of the data and
// the queue, and holds the timers of the current state. Its one child is a
// sequence of actions, or the pause in which it waits.
type machine struct {
	vm.Site
	flow      *Flow
	source    source
	keepQueue bool
	data      *store
	// inputs are the mappers of the callers that were compiled before it.
	inputs  []mapper
	states  []*state
	initial *state
	timers  []*timer // by the tag of their alarm

	queue
	// handled and latest hold the events of $event and $latest.
	handled, latest *vm.Slot
	callers

	// For the compiler.
	byID     map[string]*state
	stateIDs []string
	broken   bool // an error makes the graph of states meaningless
}

// The phases of a machine say what it does next. They and its words are part of
// the stored format.
const (
	entering = iota // enter the target
	choosing        // take an event, rest or end
	moving          // run the exit actions, if there is a target
	leaving         // leave the state
)

const (
	wordState     = iota // the index of the current state
	wordTarget           // that of the next, or stay
	wordSkipEntry        // 1 if the target's entry actions are for its first visit only
	wordMoves            // counts transitions, and changes of state by a guard
)

// stay is the target of an internal transition.
const stay = -1

// declare adds the machine's own slots, after those of its data.
func (m *machine) declare() {
	implied := func() *vm.Slot { return m.Layout.Add(vm.VariableSlot, "") }
	m.head, m.tail, m.handled, m.latest, m.asked = implied(), implied(), implied(), implied(), implied()
	m.untilRest, m.untilEnd = m.Layout.Add(vm.RequestSlot, "start or send"), m.Layout.Add(vm.RequestSlot, "run")
}

func (m *machine) current(x *vm.Execution) *state { return m.states[x.Words[wordState]] }

// Enter implements [vm.Node].
func (m *machine) Enter(x *vm.Execution) vm.Next {
	x.Words[wordState], x.Words[wordTarget] = int64(m.initial.index), int64(m.initial.index)
	m.data.initialise(x)
	var err error
	if caller := x.Parent(); caller == nil {
		err = m.flow.begin(x)
	} else {
		err = caller.Node().(*action).behaviour.(*subflow).begin(caller, x)
	}
	if err != nil {
		return m.abort(x, err.Error())
	}
	return m.advance(x)
}

// ChildDone implements [vm.Parent].
func (m *machine) ChildDone(x, child *vm.Execution) vm.Next {
	if to := child.Words[wordRedirect]; to != 0 {
		x.Phase, x.Words[wordTarget], x.Words[wordSkipEntry] = moving, to-1, 0
	}
	return m.advance(x)
}

// Wake implements [vm.Waker].
func (m *machine) Wake(x *vm.Execution) vm.Next { return m.advance(x) }

// advance goes from phase to phase until there are actions to run, or nothing
// to do.
func (m *machine) advance(x *vm.Execution) vm.Next {
	for {
		var actions *sequence
		switch st := m.current(x); x.Phase {
		case entering:
			if st = m.states[x.Words[wordTarget]]; x.Halt(vm.AtActivity, st.pause.Number, 0) {
				return x.Wait()
			}
			if actions = m.enter(x, st); actions == nil && st.start != nil {
				return x.Yield() // no action counts this turn of a cycle against the budget
			}
		case choosing:
			if st.Final {
				return m.end(x, st)
			}
			t, err := m.choose(x, st)
			if err != nil {
				return m.abort(x, err.Error())
			}
			if t == nil {
				return x.Run(st.pause)
			}
			actions = m.take(x, t)
		case moving:
			if x.Words[wordMoves]++; x.Words[wordMoves]%longRun == 0 {
				m.flow.answerOverdue(x)
			}
			if x.Phase = choosing; x.Words[wordTarget] != stay {
				x.Phase, actions = leaving, st.exit
			}
		default:
			if err := m.lostFailure(x); err != nil {
				return m.abort(x, err.Error())
			}
			m.leave(x, st)
		}
		if actions != nil {
			return x.Run(actions)
		}
	}
}

// enter makes st the current state, and returns the actions to run.
func (m *machine) enter(x *vm.Execution, st *state) *sequence {
	x.Phase, x.Words[wordState] = choosing, int64(st.index)
	x.Note(event.StateEntered, st.id)
	if st.visited != nil {
		if x.Get(st.visited).IsSet() && x.Words[wordSkipEntry] != 0 {
			return nil
		}
		x.Set(st.visited, value.Bool(true))
	}
	return st.entry
}

// choose returns the transition for the first queued event that st takes, or
// nil. Those before it were kept from another state, and are dropped.
func (m *machine) choose(x *vm.Execution, st *state) (*transition, error) {
	for e := m.pop(x); e.IsSet(); e = m.pop(x) {
		name := eventName(e)
		t := st.takes[name]
		if t == nil {
			continue
		}
		x.Set(m.handled, e)
		if data := e.Element(); data != nil {
			if notifier, _, _ := strings.Cut(name, "."); t.outside || m.data.services[notifier] != nil {
				return t, m.data.update(x, data)
			}
		}
		return t, nil
	}
	if justEntered := x.Words[wordTarget] != stay; justEntered && st.start != nil {
		x.Set(m.handled, value.Text(st.start.event))
		return st.start, nil
	}
	return nil, nil
}

// take begins a transition, and returns the actions to run.
func (m *machine) take(x *vm.Execution, t *transition) *sequence {
	x.Note(event.TransitionTaken, t.event)
	x.Phase, x.Words[wordTarget], x.Words[wordSkipEntry] = moving, stay, 0
	if t.target != nil {
		x.Words[wordTarget] = int64(t.target.index)
	}
	if t.skipEntry {
		x.Words[wordSkipEntry] = 1
	}
	return t.actions
}

// lostFailure reports an action's error that leaving the state would drop, so that
// no transition could take it. The flow may leave for one error, and drop the others.
func (m *machine) lostFailure(x *vm.Execution) error {
	if m.keepQueue || !x.Get(m.head).IsSet() || isFailure(x.Get(m.handled).Element()) {
		return nil
	}
	for e := m.pop(x); e.IsSet(); e = m.pop(x) {
		if n := e.Element(); isFailure(n) {
			return fmt.Errorf("state %s was left before a transition took %s: %s", m.current(x).id, eventName(e), cmp.Or(n.Get("reason"), n.Get("fault")))
		}
	}
	return nil
}

func isFailure(event *tree.Node) bool { return event != nil && event.Get("fault") != "" }

func (m *machine) leave(x *vm.Execution, st *state) {
	x.Phase = entering
	x.Note(event.StateExited, st.id)
	x.CancelWaits()
	if !m.keepQueue {
		m.clear(x)
	}
}

// Alarm implements [vm.Sleeper]. A timer that runs out while actions run is
// queued like any other event.
func (m *machine) Alarm(x *vm.Execution, tag int, _ time.Time) vm.Next {
	t := m.timers[tag]
	if x.Phase == leaving {
		return x.Wait()
	}
	if err := t.action.fire(x, t.expired); err != nil {
		return x.Exit(err.Error()) // only the queue's limit; a child may be running
	}
	for child := range x.Children() {
		if _, resting := child.Node().(*pause); resting && x.Get(m.head).IsSet() {
			child.Dismiss()
			return m.advance(x)
		}
	}
	return x.Wait()
}

func (m *machine) end(x *vm.Execution, final *state) vm.Next {
	caller := x.Parent()
	if caller == nil {
		m.flow.answerEnd(x, Completed, "")
		return x.Complete()
	}
	if err := caller.Node().(*action).behaviour.(*subflow).end(caller, x, final.Info); err != nil {
		return x.Throw(err)
	}
	return x.Complete()
}

// abort ends the processor at once, from its own execution or that of one of its
// sequences. For a sub-flow that is an error of the action that runs it.
func (m *machine) abort(x *vm.Execution, reason string) vm.Next {
	frame := x.Frame(m.Layout)
	if caller := frame.Parent(); caller != nil {
		m.data.giveBack(frame)
		return x.Throw(&value.Fault{Name: faultName(abortedFault), Reason: reason})
	}
	m.flow.answerEnd(frame, Aborted, reason)
	return x.Exit(reason)
}
