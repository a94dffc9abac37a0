package flow

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Chart is a processor as a diagram shows it. Its sites are numbered as in events.
type Chart struct {
	vm.Site
	States []ChartState
}

// ChartState is a state of a [Chart].
type ChartState struct {
	vm.Site
	StateKind
	OnEntry, OnExit []ChartAction
	Transitions     []ChartTransition
}

// ChartTransition is a transition. Its name is its event.
type ChartTransition struct {
	vm.Site
	// Target is an index into the states, or -1 if the transition is internal.
	Target  int
	Actions []ChartAction
}

// ChartAction is an action.
type ChartAction struct {
	vm.Site
	// Detail is the gist of its attributes.
	Detail string
	Guards []ChartGuard
}

// ChartGuard is a guard of an action.
type ChartGuard struct {
	Test   string
	Source vm.Source
	// Targets has the index of the state that it changes to if it is false and if
	// it is true, or -1.
	Targets [2]int
}

// Charts returns the chart of the flow, and then those of its sub-flows.
func (f *Flow) Charts() []Chart {
	var charts []Chart
	for _, m := range f.machines {
		chart := Chart{Site: m.Site}
		for _, st := range m.states {
			chart.States = append(chart.States, st.chart())
		}
		charts = append(charts, chart)
	}
	return charts
}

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
	for _, m := range f.machines {
		for _, st := range m.states {
			for _, t := range st.transitions {
				all = append(all, Transition{m.Number, st.id, t.event, t.source.Position()})
			}
		}
	}
	return all
}

func (st *state) chart() ChartState {
	c := ChartState{Site: inRole(st.pause.Site, 0), StateKind: st.StateKind, OnEntry: st.entry.chart(), OnExit: st.exit.chart()}
	for _, t := range st.transitions {
		site := vm.Site{Number: t.number, Kind: "transition", Name: t.event, Source: t.source}
		c.Transitions = append(c.Transitions, ChartTransition{site, indexOf(t.target), t.actions.chart()})
	}
	return c
}

func indexOf(st *state) int {
	if st == nil {
		return stay
	}
	return st.index
}

func (q *sequence) chart() (actions []ChartAction) {
	if q == nil {
		return nil
	}
	for _, a := range q.actions {
		c := ChartAction{Site: a.Site}
		for _, name := range [...]string{"field", "operationName", "operation", "processor", "for", "event"} {
			c.Detail = cmp.Or(c.Detail, a.source.attr(name))
		}
		for _, g := range a.guards {
			c.Guards = append(c.Guards, ChartGuard{g.String(), g.source, [2]int{indexOf(g.onFalse.target), indexOf(g.onTrue.target)}})
		}
		actions = append(actions, c)
	}
	return actions
}

// String gives the gist of a guard's test.
func (g guard) String() string {
	s := g.source
	literal, compares := s.Attr(tree.Name{Local: "value"})
	switch other := cmp.Or(s.attr("with"), literal, `""`); {
	case s.attr("test") != "":
		return s.attr("test")
	case s.attr("field") == "":
		return cmp.Or(s.attr("id"), s.attr("implClass"), s.tag())
	case compares || s.attr("with") != "":
		symbols := map[string]string{"": "=", "eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
		return fmt.Sprintf("%s %s %s", s.attr("field"), cmp.Or(symbols[s.attr("operator")], s.attr("operator")), other)
	}
	return s.tag() + " " + s.attr("field")
}

func (m modifier) String() string {
	name := modifierNames()[m.effect]
	if m.target == nil {
		return name
	}
	return strings.Replace(name, "(state)", "("+m.target.id+")", 1)
}
