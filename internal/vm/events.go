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
func (p *Program) Events(instance string, batch []byte) ([]event.Event, error) {
	if len(batch) == 0 {
		return nil, nil
	}
	return p.appendEvents(nil, instance, batch, 0)
}

// appendEvents numbers the events from first or, if that is 0, as the batch says.
func (p *Program) appendEvents(events []event.Event, instance string, batch []byte, first uint64) ([]event.Event, error) {
	r := reader{program: p, Decoder: tree.Decoder{Reader: pack.NewReader(batch)}}
	if v := r.Uint(); v != batchFormat {
		return nil, fmt.Errorf("events of instance %s have format %d; this release reads %d", instance, v, batchFormat)
	}
	common := event.Event{Process: p.Name.String(), Instance: instance, Seq: r.Uint(), Time: time.UnixMicro(r.Int()).UTC()}
	first, before := cmp.Or(first, common.Seq), len(events)
	for r.Err() == nil && r.More() {
		e, code := common, r.Uint()
		e.Seq = first + uint64(len(events)-before)
		if code == uint64(nested) {
			var err error
			events, err = p.appendEvents(events, instance, r.Bytes(), e.Seq)
			r.Fail(err)
			continue
		}
		e.ID = instance + "-" + strconv.FormatUint(e.Seq, 10)
		r.event(&e, code)
		events = append(events, e)
	}
	if err := r.Err(); err != nil {
		return nil, fmt.Errorf("events of instance %s are damaged: %w", instance, err)
	}
	return events, nil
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
		e.ActivityPath = site.Source.Path()
	}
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
