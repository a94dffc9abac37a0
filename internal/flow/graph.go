package flow

import (
	"fmt"
	"slices"
)

// checkStates checks that there is one way in, and a way to each state.
func (c *compiler) checkStates(m *machine) {
	for _, st := range m.states {
		switch {
		case !st.Initial:
		case m.initial == nil:
			m.initial = st
		default:
			c.errorf(st.source, "type", codeInitialState, "state %q is initial, and so is %q", st.id, m.initial.id)
			m.broken = true
		}
	}
	if m.broken {
		return
	}
	if !slices.ContainsFunc(m.states, func(st *state) bool { return st.Final }) {
		c.errorf(m.source, "", codeFinalState, `processor %q has no state with type="final"`, m.Name)
	}
	if m.initial == nil {
		c.errorf(m.source, "", codeInitialState, `processor %q has no state with type="initial"`, m.Name)
		return
	}
	reached := reachable(m)
	for _, st := range m.states {
		if reached[st.index] {
			continue
		}
		code, what := codeUnreachableState, fmt.Sprintf("state %q", st.id)
		if st.Final {
			code, what = codeUnreachableFinal, "final "+what
		}
		c.warnf(st.source, "", code, "%s cannot be reached from %q", what, m.initial.id)
	}
}

// reachable says, by index, to which states some path leads from the initial one.
func reachable(m *machine) []bool {
	reached := make([]bool, len(m.states))
	reached[m.initial.index] = true
	for work := []*state{m.initial}; len(work) > 0; work = work[1:] {
		for _, next := range work[0].successors {
			if !reached[next.index] {
				reached[next.index] = true
				work = append(work, next)
			}
		}
	}
	return reached
}
