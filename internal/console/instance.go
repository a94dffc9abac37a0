package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/diagram"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/xml/tree"
)

// An instancePage is an instance as of one moment, or as near as three reads come.
type instancePage struct {
	operator.Description
	Debugging operator.Debugging
	// These are nil if its version cannot be compiled any more.
	Canvas   *canvas
	Selected *selection

	// Reasons say why it is where it is, the most pressing first.
	Reasons     []reason
	MoreReasons int
	Values      []variable
	Timeline    []moment
	Pager       pager
	Level       event.Level
	// Awaited are the events that a flow takes from outside.
	Awaited []string
	Watch   watch

	request *http.Request
	process *engine.Process
	diagram *diagram.Diagram
	overlay *diagram.Overlay
}

// Live reports whether the instance has not ended.
func (p *instancePage) Live() bool { return p.Ended.IsZero() }

// Paused reports whether it can be stepped.
func (p *instancePage) Paused() bool { return p.Status == "suspended" }

// Partial reports whether the diagram was drawn from only some of its events.
func (p *instancePage) Partial() bool { return p.overlay != nil && p.overlay.Partial }

// To returns the address of one of its actions or parts.
func (p *instancePage) To(action string) string { return link("/instances/" + p.ID + "/" + action) }

// Select returns the address of the page with another activity selected.
func (p *instancePage) Select(number int) string {
	return revised(p.request.URL, "activity", strconv.Itoa(number))
}

func (s *server) instanceRoutes() {
	s.page("GET /instances/{id}", s.instance)
	s.page("GET /instances/{id}/variables/{name}", func(r *http.Request) (view, error) {
		v, err := s.operator.Variable(r.Context(), r.PathValue("id"), r.PathValue("name"), number(r, "run"))
		data := struct {
			Instance string
			operator.Variable
		}{r.PathValue("id"), v}
		return view{template: "variable", Section: "instances", Title: "Variable " + v.Name, Data: data}, err
	})
}

func (s *server) instance(r *http.Request) (view, error) {
	ctx, id, p := r.Context(), r.PathValue("id"), &instancePage{request: r}
	before, err := s.operator.Instance(ctx, id)
	if err != nil {
		return view{}, err
	}
	v := view{template: "instance", Section: "instances", Title: local(before.Process) + " " + id, Data: p}
	if before.Ended.IsZero() { // If it ends between the reads, the next refresh has it whole.
		v.Refresh = briskly
	}
	if p.process, err = s.app.Engine().VersionOf(ctx, id); errors.Is(err, engine.ErrNoProgram) {
		p.Description, err = s.operator.Describe(ctx, id)
		p.explain()
		return v, err
	} else if err != nil {
		return v, err
	}
	events, errEvents := s.replayed(ctx, id)
	timeline, errTimeline := s.operator.Events(ctx, id, true, paging(r, "before"))
	p.Description, err = s.operator.Describe(ctx, id)
	if err = cmp.Or(errEvents, errTimeline, err); err != nil {
		return v, err
	}
	if p.Live() {
		if p.Debugging, err = s.operator.Debugging(ctx, id); err != nil && !errors.Is(err, operator.ErrConflict) {
			return v, err
		}
	}
	if f := flow.Of(p.process.Program); f != nil && p.Live() {
		if at, err := s.app.ReadFlow(ctx, f.ID, id); err == nil { // One that is stuck takes no event.
			p.Awaited = at.Events
		}
	}
	p.diagram, p.Level = s.diagrams.of(p.process), p.process.Level
	p.mark(events)
	p.explain()
	p.choose()
	p.Canvas, p.Values, p.Watch = draw(p.diagram, p.overlay), p.variables(events), s.watch(r)
	p.Timeline, p.Pager = moments(timeline.Items), pagerOf(r, "before", timeline.Next)
	return v, nil
}

// replayed returns, in order, the first and the last events of an instance. What
// lies between them is nearly always more rounds of the same loop.
func (s *server) replayed(ctx context.Context, id string) ([]event.Event, error) {
	some := operator.Paging{Limit: config.ReplayedEvents}
	last, err := s.operator.Events(ctx, id, true, some)
	if slices.Reverse(last.Items); err != nil || last.Next == "" {
		return last.Items, err
	}
	first, err := s.operator.Events(ctx, id, false, some)
	return append(slices.DeleteFunc(first.Items, func(e event.Event) bool { return e.Seq >= last.Items[0].Seq }), last.Items...), err
}

// mark lays the past, and then the present, over the diagram.
func (p *instancePage) mark(events []event.Event) {
	d, o := p.diagram, p.diagram.Replay(events)
	p.overlay, o.Href = o, func(a *diagram.Activity) string { return p.Select(a.Number) }
	for _, l := range p.Links {
		o.Links[d.Activity(l.Flow).Link(l.Name)] = diagram.State(l.State)
	}
	for _, x := range p.Executions {
		o.Live(d.Activity(x.ID), diagram.Running, "")
		if x.Host != "" {
			o.Away[d.Activity(x.ID)] = true
		}
		for _, w := range x.Waiting {
			if w.Kind != "turn" && (x.ID != 0 || w.Kind == "operator") {
				o.Live(d.Activity(x.ID), stateOf(w), "it waits for "+w.For)
			}
		}
	}
	if stop := p.Debugging.Stop; stop != nil {
		o.Live(d.Activity(stop.ID), diagram.Paused, "it is paused "+stop.Where)
	}
	o.Infer()
	for _, b := range p.Debugging.Breakpoints {
		if a := p.place(b); a != nil {
			m := o.Marks[a]
			m.Breakpoint = true
			o.Marks[a] = m
		}
	}
}

func stateOf(w operator.Wait) diagram.State {
	if w.Kind == "operator" {
		return diagram.Failed
	}
	return diagram.Waiting
}

// place returns the activity of a breakpoint, or nil if it holds everywhere.
func (p *instancePage) place(b operator.Breakpoint) *diagram.Activity {
	n, err := strconv.Atoi(string(b.Activity))
	if err != nil {
		return nil
	}
	return p.diagram.Activity(n)
}

// A selection is the activity that the panel beside the diagram is about.
type selection struct {
	*diagram.Activity
	diagram.Mark
	Place string
	Lines []sourceLine
	Joins []input
	// Points are the kinds of breakpoint that it can have.
	Points []string
}

type sourceLine struct {
	Number  int
	Text    string
	Current bool
}

// Badge is that of its state.
func (s *selection) Badge() badge { return badgeOf(s.State) }

// choose selects the activity that the address names, or else the most pressing.
func (p *instancePage) choose() {
	a := p.diagram.Activities[0]
	if len(p.Reasons) > 0 {
		a = cmp.Or(p.Reasons[0].Activity, a)
	}
	if n, err := strconv.Atoi(p.request.FormValue("activity")); err == nil {
		a = cmp.Or(p.diagram.Activity(n), a)
	}
	source := a.Source
	if stop := p.Debugging.Stop; stop != nil && stop.Guard != nil && stop.ID == a.Number {
		source = a.Guards[stop.Guard.Index].Source
	}
	at := source.Position()
	s := &selection{Activity: a, Mark: p.overlay.Marks[a], Place: fmt.Sprintf("%s:%d", at.File, at.Line), Joins: p.inputs(a)}
	s.Lines = excerpt(p.diagram.Document(at.File), at.Line, at.Column)
	if slices.ContainsFunc(p.Reasons, func(r reason) bool { return r.Activity == a }) {
		s.Note, s.Joins = "", nil // They are at the top of the page.
	}
	for _, point := range [...]string{"activity", "guard", "call", "fault", "join"} {
		if operator.CanStop(a, point) {
			s.Points = append(s.Points, point)
		}
	}
	if p.Selected = s; a.Number != 0 {
		p.overlay.Selected = a
	}
}

// excerpt returns the lines around one, less the indent that they share.
func excerpt(d *tree.Document, number, column int) (lines []sourceLine) {
	const above, below, width = 2, 6, 300
	shared := width
	for n := max(number-above, 1); n <= number+below; n++ {
		text := d.Line(n)
		if n == number && column > width/2 { // A file may be one long line.
			text = "…" + string([]rune(text)[column-1:])
		}
		text = strings.ReplaceAll(clip(text, width), "\t", "  ")
		if content := strings.TrimLeft(text, " "); content != "" {
			shared = min(shared, len(text)-len(content))
			lines = append(lines, sourceLine{n, text, n == number})
		}
	}
	for i := range lines {
		lines[i].Text = lines[i].Text[shared:]
	}
	return lines
}
