package scenario

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Instance is what the events of one have said.
type Instance struct {
	ID      string
	Program *vm.Program
	Status  vm.Status
	// Fault is that which it ended with, as {namespace}name.
	Fault string

	runs   map[string]int    // by the name of an activity
	states map[uint64]string // by the run of a processor
}

func (in *Instance) note(e *event.Event) {
	switch e.Type {
	case event.Resumed:
		in.Status = vm.Running
	case event.Suspended:
		in.Status = vm.Suspended
	case event.Completed:
		in.Status = vm.Completed
	case event.Terminated:
		in.Status = vm.Terminated
	case event.Faulted:
		in.Status, in.Fault = vm.Faulted, e.Fault
	case event.ActivityStarted:
		in.runs[e.ActivityName]++
	case event.StateEntered:
		in.states[e.Run] = e.Name
	}
}

// Runs returns how often activities of a name have started. It is an error if the
// process has none.
func (in *Instance) Runs(activity string) (int, error) {
	names := map[string]bool{}
	for _, site := range activitiesOf(in.Program) {
		names[site.Name] = true
	}
	if delete(names, ""); !names[activity] {
		return 0, fmt.Errorf("%s has no activity %q%s", in.Program.Name.Local, activity, config.Offer(activity, slices.Collect(maps.Keys(names))))
	}
	return in.runs[activity], nil
}

// Instances returns those of a process or flow as they are now, the oldest first.
func (r *Rig) Instances(process string) ([]Instance, error) {
	var names []string
	for _, p := range r.programs() {
		names = append(names, p.Name.Local)
	}
	named := func(p *vm.Program) bool { return p.Name.Local == process || p.Name.String() == process }
	if !slices.ContainsFunc(r.programs(), named) {
		return nil, fmt.Errorf("no process is deployed as %q%s", process, config.Offer(process, slices.Compact(names)))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var found []Instance
	for _, in := range r.instances {
		if named(in.Program) {
			found = append(found, Instance{ID: in.ID, Program: in.Program, Status: in.Status, Fault: in.Fault, runs: maps.Clone(in.runs)})
		}
	}
	return found, nil
}

// Look returns what assertions about an instance read: the variables of a process's
// scopes that are open, or the data of a flow.
func (r *Rig) Look(ctx context.Context, in Instance) (s Scope, v flow.View, err error) {
	s.Variables = map[string]Variable{}
	err = r.App.Engine().Inspect(ctx, in.ID, func(state *vm.State) {
		if f := flow.Of(in.Program); f != nil {
			v = f.Look(state, in.ID)
			s.Node = flow.Tree(v.Data)
			return
		}
		for execution := range state.Outline() { // An inner variable comes later, and so wins.
			for _, c := range execution.Slots {
				if c.Kind == vm.VariableSlot {
					s.declare(c.Name, c.Parts, c.Value)
				}
			}
		}
	})
	return s, v, err
}

// declare names a variable as BPEL's expressions do.
func (s Scope) declare(name string, parts []string, v value.Value) {
	if len(parts) == 0 {
		s.Variables[name] = variableOf(v)
	}
	for i, part := range parts {
		s.Variables[name+"."+part] = nil
		if m := v.Message(); m != nil && i < len(m.Parts) {
			s.Variables[name+"."+part] = variableOf(m.Parts[i])
		}
	}
}

func variableOf(v value.Value) Variable {
	switch {
	case !v.IsSet():
		return nil
	case v.Element() == nil:
		return Variable{tree.NewText(v.Text())}
	}
	return Variable{v.Element()}
}
