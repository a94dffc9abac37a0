package operator

import (
	"context"
	"errors"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// Description is all that there is to know of an instance, as of its last commit.
// Once it has ended, only the variables and correlation sets of the process remain.
type Description struct {
	Instance
	State        string        `json:"state,omitempty" doc:"The state that a flow is in."`
	Executions   []Execution   `json:"executions" nullable:"false" doc:"Each comes before those inside it."`
	Variables    []Variable    `json:"variables" nullable:"false"`
	Correlations []Correlation `json:"correlations" nullable:"false"`
	Links        []Link        `json:"links" nullable:"false"`
	Note         string        `json:"note,omitempty" doc:"What is left out, and why."`
}

// Activity is a place in the source, named as in events.
type Activity struct {
	ID     int    `json:"activityId"`
	Kind   string `json:"activityKind"`
	Name   string `json:"activityName,omitempty"`
	Path   string `json:"activityXpath,omitempty"`
	Source string `json:"source,omitempty" doc:"As file:line:column."`
}

func activityAt(site *vm.Site) Activity {
	a := Activity{ID: site.Number, Kind: site.Kind, Name: site.Name}
	if site.Source != nil {
		a.Path, a.Source = site.Source.Path(), site.Source.Position().String()
	}
	return a
}

// Execution is a run of an activity that has not ended.
type Execution struct {
	Run    uint64 `json:"runId"`
	Parent uint64 `json:"parentRunId,omitempty"`
	Activity
	Host    string `json:"host,omitempty"`
	Waiting []Wait `json:"waiting,omitempty" doc:"Left out if it only waits for those inside it."`
}

// Variable is a variable of a scope that is running.
type Variable struct {
	Name   string         `json:"name"`
	Type   event.DataType `json:"type"`
	Scope  int            `json:"scopeId" doc:"The activityId of the scope that declares it."`
	Run    uint64         `json:"runId" doc:"The run of that scope."`
	Value  *string        `json:"value" doc:"Text or XML, as in events; null if it is unset or large."`
	Masked bool           `json:"masked,omitempty"`
	Large  bool           `json:"large,omitempty" doc:"The value must be asked for by itself."`
}

// Correlation is the value of one property of an initiated correlation set.
type Correlation struct {
	Set      string `json:"set"`
	Run      uint64 `json:"runId"`
	Property string `json:"property" doc:"As {namespace}name."`
	Value    string `json:"value"`
}

// Link is a link of a flow activity that is running.
type Link struct {
	Name  string `json:"name"`
	Flow  int    `json:"flowId" doc:"The activityId of the flow that declares it."`
	Run   uint64 `json:"runId"`
	State string `json:"state" enum:"pending,true,false"`
}

// Describe returns the description of an instance.
func (o Operator) Describe(ctx context.Context, id string) (Description, error) {
	in, err := o.Instance(ctx, id)
	if err != nil {
		return Description{}, err
	}
	d := describer{Description: Description{
		Instance: in, Executions: []Execution{}, Variables: []Variable{}, Correlations: []Correlation{}, Links: []Link{},
	}}
	err = o.engine.Examine(ctx, id, d.gather)
	if errors.Is(err, engine.ErrNoState) || errors.Is(err, engine.ErrNoProgram) {
		d.Note = err.Error()
	} else if err != nil {
		return Description{}, classify(err)
	}
	if d.Note != "" && d.process == nil || d.process != nil && d.status.String() != in.Status {
		// It may have moved on between the two reads.
		if d.Instance, err = o.Instance(ctx, id); err != nil {
			return Description{}, err
		}
	}
	d.render()
	return d.Description, nil
}

type describer struct {
	Description
	process  *engine.Process
	status   vm.Status
	outlines []vm.Outline
	view     *flow.View // nil unless it is a flow
	shown    int        // bytes of values
}

// gather does no more than copy, as an in-memory instance waits for it.
func (d *describer) gather(p *engine.Process, s *vm.State) {
	d.process, d.status = p, s.Status()
	if f := flow.Of(s.Program()); f != nil {
		d.view = new(f.Look(s, d.ID))
		d.State = d.view.State
	}
	for o := range s.Outline() {
		if len(d.outlines) == config.MaxExecutions {
			d.Note = "it has more executions than are shown"
			return
		}
		d.outlines = append(d.outlines, o)
	}
}

func (d *describer) render() {
	var around []uint64 // for each depth, the nearest run that is listed
	for _, o := range d.outlines {
		x := Execution{Run: o.Run, Activity: activityAt(o.Site), Host: o.Host, Waiting: d.waits(&o)}
		if around = around[:o.Depth]; o.Depth > 0 {
			x.Parent = around[o.Depth-1]
		}
		// What the source only implies is of interest only while it is waiting.
		if listed := o.Site.Role == 0 || o.Depth == 0 || len(x.Waiting) > 0; listed && !d.status.Ended() {
			d.Executions, around = append(d.Executions, x), append(around, x.Run)
		} else {
			around = append(around, x.Parent)
		}
		for _, c := range o.Slots {
			d.slot(c, &o)
		}
	}
}

func (d *describer) slot(c vm.Content, o *vm.Outline) {
	switch {
	case c.Kind == vm.VariableSlot && (c.Value.IsSet() || c.Parser != nil && c.Fields == nil):
		size := weight(c.Value)
		large := size > config.MaxShownValue || d.shown+size > config.MaxShownValues
		if large {
			c.Value = value.Value{}
		} else {
			d.shown += size
		}
		v := variable(c, o.Run, d.process)
		v.Large = large
		d.Variables = append(d.Variables, v)
	case c.Kind == vm.KeySlot:
		for property, text := range activity.Properties(c.Value.Text()) {
			d.Correlations = append(d.Correlations, Correlation{c.Name, o.Run, property, text})
		}
	case c.Kind == vm.LinkSlot && o.Site.Role == 0:
		l := Link{c.Name, o.Site.Number, o.Run, "pending"}
		if c.Value.IsSet() {
			l.State = c.Value.Text()
		}
		d.Links = append(d.Links, l)
	}
}

// weight is about the size of a value as text.
func weight(v value.Value) (n int) {
	if e := v.Element(); e != nil {
		return e.Weight()
	}
	if m := v.Message(); m != nil {
		for _, part := range m.Parts {
			n += weight(part)
		}
	}
	return n + len(v.Text())
}

func variable(c vm.Content, run uint64, p *engine.Process) Variable {
	v := Variable{Name: c.Name, Type: c.Type, Scope: c.Layout().Number, Run: run, Masked: c.Among(p.Masked)}
	switch {
	case !c.Value.IsSet():
	case v.Masked:
		v.Value = new(vm.Mask)
	default:
		c.Value = c.Conceal(c.Value, p.Masked)
		v.Value = new(c.Variable().Value)
	}
	return v
}

// Variable returns a variable, however large. Run is that of its scope, and may
// be 0 if only one scope that is running has the name.
func (o Operator) Variable(ctx context.Context, id, name string, run uint64) (Variable, error) {
	var c vm.Content
	var process *engine.Process
	var missing error
	err := o.engine.Examine(ctx, id, func(p *engine.Process, s *vm.State) {
		process = p
		c, run, missing = s.Variable(name, run)
	})
	if err = errors.Join(err, missing); err != nil {
		return Variable{}, classify(err)
	}
	return variable(c, run, process), nil
}

// Assignment is a new value for a variable.
type Assignment struct {
	Value string `json:"value" doc:"Text or XML, in the form that a description gives."`
	Part  string `json:"part,omitempty" doc:"To change one part of a message, or the field at a dotted path in a flow's record."`
}

// SetVariable changes a variable of an instance that has not ended. Run is as for
// [Operator.Variable]. The value must be valid for the variable's type.
func (o Operator) SetVariable(ctx context.Context, id, name string, run uint64, a Assignment) error {
	edit := &vm.Edit{Variable: name, Run: run, Part: a.Part, Text: a.Value}
	changed, err := o.engine.Operate(ctx, id, edit)
	switch {
	case err != nil:
		return classify(err)
	case edit.Err != nil:
		if m, ok := errors.AsType[*mistake](classify(edit.Err)); ok {
			return m
		}
		return &mistake{ErrInvalid, edit.Err}
	case !changed:
		return &mistake{ErrConflict, errors.New("the instance has ended")}
	}
	return nil
}
