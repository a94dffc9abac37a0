package flow

import (
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/vm"
)

// state is a compiled state. A sequence that would be empty is nil.
type state struct {
	StateKind
	machine *machine
	source  source
	id      string
	index   int // in machine.states; part of the stored format

	entry, exit *sequence
	pause       *pause
	transitions []*transition
	takes       map[string]*transition
	// start is the transition that an initial state takes unasked, if any.
	start *transition
	// awaited has the events that may come from outside.
	awaited []string
	// visited is set at the first visit, if a transition needs to know.
	visited *vm.Slot

	actions    []*action
	successors []*state
}

type transition struct {
	source    source
	number    int
	event     string
	actions   *sequence
	target    *state // nil if the transition is internal
	skipEntry bool
	outside   bool // its event may come from outside
}

// connect works out who fires each event that the state takes. What one of its
// own actions fires cannot come from outside, so no client can pass for one.
func (st *state) connect() {
	own, open := map[string]bool{}, map[string]bool{}
	for _, a := range st.actions {
		a.queuesDone = a.listens(a.done.Text())
		own[a.done.Text()], own[a.event(errorEvent)] = true, true
		switch b := a.behaviour.(type) {
		case *timer:
			own[b.expired.Text()] = true
		case *goAction, *subflow:
			open[a.Name] = true
		}
	}
	for _, t := range st.transitions {
		notifier, _, _ := strings.Cut(t.event, ".")
		if t.outside = !own[t.event] && !open[notifier]; t.outside {
			st.awaited = append(st.awaited, t.event)
		}
	}
}

// refusal says that the state does not take an event from outside.
func (st *state) refusal(name string) error {
	if len(st.awaited) == 0 {
		return fmt.Errorf("state %q does not take the event %.200q, nor any other from outside", st.id, name)
	}
	return fmt.Errorf("state %q does not take the event %.200q: it takes %s", st.id, name, strings.Join(st.awaited, ", "))
}
