package vm

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/pack"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Events renders a batch that a step of the given instance made. It fills in
// everything but the engine's id.
func (p *Program) Events(instance string, batch []byte) (events []event.Event, err error) {
	err = p.EachEvent(instance, batch, func(e *event.Event) bool {
		events = append(events, *e)
		return true
	})
	if err != nil {
		return nil, err
	}
	return events, nil
}

// EachEvent is like [Program.Events], but holds one event at a time, as a long step
// may have made a great many. It goes on until visit, which must not keep the
// pointer, returns false.
func (p *Program) EachEvent(instance string, batch []byte, visit func(*event.Event) bool) error {
	if len(batch) == 0 {
		return nil
	}
	w := eventWalk{program: p, instance: instance, visit: visit}
	return w.walk(batch)
}

// BatchStart returns the seq of the first event of a batch, and the time of its step.
func BatchStart(batch []byte) (seq uint64, at time.Time) {
	r := pack.NewReader(batch)
	r.Uint() // the format
	return r.Uint(), time.UnixMicro(r.Int())
}

type eventWalk struct {
	program  *Program
	instance string
	visit    func(*event.Event) bool

	current event.Event
	// next is 0 until the outermost batch has given it. Those nested in that one
	// are numbered on from there.
	next    uint64
	stopped bool
}

func (w *eventWalk) walk(batch []byte) error {
	r := reader{program: w.program, Decoder: tree.Decoder{Reader: pack.NewReader(batch)}}
	if v := r.Uint(); v != batchFormat {
		return fmt.Errorf("events of instance %s have format %d; this release reads %d", w.instance, v, batchFormat)
	}
	w.next = cmp.Or(w.next, r.Uint())
	common := event.Event{Process: w.program.Name.String(), Instance: w.instance, Time: time.UnixMicro(r.Int()).UTC()}
	for !w.stopped && r.Err() == nil && r.More() {
		code := r.Uint()
		if code == uint64(nested) {
			r.Fail(w.walk(r.Bytes()))
			continue
		}
		w.current = common
		w.current.Seq, w.current.ID = w.next, w.instance+"-"+strconv.FormatUint(w.next, 10)
		if r.event(&w.current, code); r.Err() == nil {
			w.next, w.stopped = w.next+1, !w.visit(&w.current)
		}
	}
	if err := r.Err(); err != nil {
		return fmt.Errorf("events of instance %s are damaged: %w", w.instance, err)
	}
	return nil
}

func (r *reader) event(e *event.Event, stored uint64) {
	types := [...]event.Type{
		instanceStarted: event.Started, instanceCompleted: event.Completed, instanceFaulted: event.Faulted,
		instanceTerminated: event.Terminated, instanceSuspended: event.Suspended, instanceResumed: event.Resumed,
		activityStarted: event.ActivityStarted, activityEnded: event.ActivityEnded, activityFaulted: event.ActivityFaulted,
		activityTerminated: event.ActivityTerminated, activitySkipped: event.ActivitySkipped,
		variableChanged: event.VariableChanged, linkResolved: event.LinkResolved, noted: "",
	}
	if stored >= uint64(len(types)) {
		r.failf("unknown kind of event %d", stored)
		return
	}
	code := eventCode(stored)
	e.Type = types[code]
	if code >= activityStarted {
		r.activity(e)
	}
	if code == activityStarted || code >= activitySkipped {
		if distance := r.Uint(); distance > 0 {
			e.ParentRun = e.Run - distance
		}
	}
	switch code {
	case instanceStarted:
		e.TraceParent = r.String()
	case instanceFaulted, activityFaulted:
		e.Fault, e.Reason = r.Name().String(), r.String()
	case instanceTerminated:
		_, e.Reason = r.Name(), r.String()
	case variableChanged:
		r.variables(e)
	case linkResolved:
		e.Name, e.Value = r.String(), new(r.Bool())
	case noted:
		e.Type, e.Name = event.Type(r.String()), r.String()
	}
}

func (r *reader) activity(e *event.Event) {
	site := r.site(r.Uint(), 0)
	e.Run = r.Uint()
	if site == nil {
		return
	}
	e.ActivityID, e.ActivityName, e.ActivityKind = site.Number, site.Name, site.Kind
	if site.Source != nil {
		e.ActivityPath = r.program.pathOf(site)
	}
}

// pathOf works out a path once, as that may cost more than all the rest of an event.
func (p *Program) pathOf(site *Site) string {
	path, ok := p.paths.Load(site)
	if !ok {
		path, _ = p.paths.LoadOrStore(site, site.Source.Path())
	}
	return path.(string)
}

func (r *reader) variables(e *event.Event) {
	e.Variables = map[event.Use][]event.Variable{}
	for range r.Len() {
		use := event.Use(r.String())
		slot := r.slot(r.site(r.Uint(), r.Uint()), uint64(VariableSlot), r.Uint())
		v := value.Decode(&r.Decoder)
		if r.Err() != nil {
			return
		}
		if v.IsSet() {
			variable := slot.describe(v)
			variable.IsFault = use == event.Fault
			e.Variables[use] = append(e.Variables[use], variable)
		}
	}
}

func (s *Slot) describe(v value.Value) event.Variable {
	return event.Variable{Type: s.Type, ScopeID: s.layout.Number, ID: s.ordinal + 1, Name: s.Name, Value: Render(v, s.Parts)}
}

// Render gives a value as text, or as XML. A message is an element named
// message with a child, of the name given, for each part that is set.
func Render(v value.Value, partNames []string) string {
	switch v.Kind() {
	case value.ElementKind:
		return v.Element().String()
	case value.MessageKind:
		var parts []*tree.Node
		for i, part := range v.Message().Parts {
			if !part.IsSet() || i >= len(partNames) {
				continue
			}
			content := part.Element()
			if content == nil {
				content = tree.NewText(part.Text())
			}
			parts = append(parts, tree.NewElement(tree.Name{Local: partNames[i]}, "", nil, nil, content))
		}
		return tree.NewElement(tree.Name{Local: "message"}, "", nil, nil, parts...).String()
	default:
		return v.Text()
	}
}
