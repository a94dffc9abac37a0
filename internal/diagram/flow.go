package diagram

import (
	"slices"

	"github.com/tutti/tutti/internal/flow"
)

// processors puts the sub-flows beside the flow.
func (d *Diagram) processors(charts []flow.Chart) *block {
	blocks := make([]*block, len(charts))
	for i := range charts {
		blocks[i] = d.processor(&charts[i])
	}
	return beside(blocks[0], blocks[1:], gap)
}

func (d *Diagram) processor(c *flow.Chart) *block {
	own := d.add(&c.Site, nil)
	own.named = map[string]*Activity{}
	// The initial state goes first, so that cycles are broken on the way from it.
	first := slices.IndexFunc(c.States, func(st flow.ChartState) bool { return st.Initial })
	node := func(state int) int { return (state + len(c.States) - first) % len(c.States) }
	nodes := make([]*block, len(c.States))
	var arcs []*arc
	for i := range c.States {
		b, leaving := d.state(&c.States[i], i, own)
		for _, a := range leaving {
			a.from, a.to = node(i), node(a.to)
		}
		nodes[node(i)], arcs = b, append(arcs, leaving...)
	}
	return frame(&shape{form: frameForm, icon: "process", activity: own, lines: heading(own, "")}, layered(nodes, arcs))
}

// state returns a state with its actions, and the arcs to the other states, by
// their index. A transition that leads to no other is listed inside.
func (d *Diagram) state(st *flow.ChartState, index int, processor *Activity) (*block, []*arc) {
	own := d.add(&st.Site, processor)
	own.named, processor.named[st.Name] = map[string]*Activity{}, own
	rows := d.section(&shape{lines: captionStyle.lines("on entry")}, st.OnEntry, own)
	arcs := redirections(st.OnEntry, index)
	for _, t := range st.Transitions {
		taken := d.add(&t.Site, processor)
		own.named[t.Name], arcs = taken, append(arcs, redirections(t.Actions, index)...)
		switch t.Target {
		case -1:
			rows = append(rows, d.section(&shape{activity: taken, lines: captionStyle.lines("on " + t.Name)}, t.Actions, taken)...)
		case index:
			rows = append(rows, d.section(&shape{activity: taken, lines: captionStyle.lines("re-enter on " + t.Name)}, t.Actions, taken)...)
		default:
			label := table(&shape{form: pillForm, activity: taken, lines: labelStyle.lines(t.Name)}, d.actions(t.Actions, taken))
			arcs = append(arcs, &arc{to: t.Target, label: label, edge: &edge{arrow: true, class: "transition", activity: taken}})
		}
	}
	rows = append(rows, d.section(&shape{lines: captionStyle.lines("on exit")}, st.OnExit, own)...)

	s := &shape{form: stateForm, icon: "state", activity: own, lines: nameStyle.lines(st.Name)}
	switch {
	case st.Final:
		s.icon, s.lines = "final", append(s.lines, detailStyle.lines(phrase("", "final", "outcome", st.Info))...)
	case st.Initial:
		s.icon, s.lines = "initial", append(s.lines, detailStyle.lines(phrase("", "initial", "page", st.Info))...)
	default:
		s.lines = append(s.lines, detailStyle.lines(phrase("page", st.Info))...)
	}
	return table(s, rows), arcs
}

// section returns a heading and the actions under it, or nothing if it says nothing.
func (d *Diagram) section(heading *shape, actions []flow.ChartAction, parent *Activity) []*block {
	if len(actions) == 0 && heading.activity == nil {
		return nil
	}
	heading.form = rowForm
	return append([]*block{leaf(heading)}, d.actions(actions, parent)...)
}

func (d *Diagram) actions(actions []flow.ChartAction, parent *Activity) (rows []*block) {
	for _, a := range actions {
		own := d.add(&a.Site, parent)
		own.Action, own.Guards = true, a.Guards
		s := &shape{form: rowForm, activity: own, lines: labelStyle.lines(phrase(a.Name+":", a.Kind))}
		if a.Name == "" {
			s.lines = labelStyle.lines(a.Kind)
		}
		if a.Detail != a.Name {
			s.lines = append(s.lines, detailStyle.lines(a.Detail)...)
		}
		for _, g := range a.Guards {
			s.lines = append(s.lines, detailStyle.lines("["+g.Test+"]")...)
		}
		rows = append(rows, leaf(s))
	}
	return rows
}

// redirections returns the arcs along which guards can leave a state.
func redirections(actions []flow.ChartAction, state int) (arcs []*arc) {
	for _, a := range actions {
		for _, g := range a.Guards {
			for i, word := range [...]string{"unless ", "if "} {
				if to := g.Targets[i]; to >= 0 && to != state {
					label := leaf(&shape{form: pillForm, lines: detailStyle.lines(word + g.Test)})
					arcs = append(arcs, &arc{to: to, label: label, edge: &edge{arrow: true, class: "guard"}})
				}
			}
		}
	}
	return arcs
}
