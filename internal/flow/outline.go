package flow

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Transition is one of a flow or its sub-flows, in the terms of events.
type Transition struct {
	// Processor is the number of that activity.
	Processor    int
	State, Event string
	Position     tree.Position
}

// Transitions returns those that can be taken, in the order of the source.
func (f *Flow) Transitions() []Transition {
	var all []Transition
	for machines, i := []*machine{f.root}, 0; i < len(machines); i++ {
		for _, st := range machines[i].states {
			for _, t := range st.transitions {
				all = append(all, Transition{machines[i].Number, st.id, t.event, t.source.Position()})
			}
			for _, a := range st.actions {
				if b, ok := a.behaviour.(*subflow); ok && !slices.Contains(machines, b.child) {
					machines = append(machines, b.child)
				}
			}
		}
	}
	return all
}

// Tree returns a record as expressions see it.
func Tree(r Record) *tree.Node {
	if r.node == nil {
		return element("data")
	}
	return r.node
}
