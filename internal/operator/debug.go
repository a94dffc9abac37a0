package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/diagram"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/vm"
)

// Debugging is an instance as the debugger sees it.
type Debugging struct {
	Status      string       `json:"status" enum:"running,suspended,completed,faulted,terminated"`
	Stepping    bool         `json:"stepping,omitempty" doc:"It is running, and stops again as soon as it has something to do."`
	Stop        *Stop        `json:"stop,omitempty" doc:"Left out unless the debugger holds it."`
	Breakpoints []Breakpoint `json:"breakpoints" nullable:"false"`
	Ready       []Branch     `json:"ready" nullable:"false" doc:"The branches that could go next."`
	Timers      []Timer      `json:"timers" nullable:"false" doc:"The earliest first."`
	Calls       []Call       `json:"calls" nullable:"false" doc:"Those that have no answer yet."`
}

// Stop is where the debugger holds an instance.
type Stop struct {
	At string `json:"at" enum:"activity,guard,call,fault,join"`
	Branch
	Where   string      `json:"where" doc:"In plain words, to follow \"it is paused\"."`
	Inputs  []JoinInput `json:"inputs,omitempty" doc:"The links into an unsatisfied join."`
	Guard   *Guard      `json:"guard,omitempty"`
	Fault   string      `json:"fault,omitempty" doc:"As {namespace}name."`
	Reason  string      `json:"reason,omitempty" doc:"Why the fault was raised."`
	Problem string      `json:"problem,omitempty" doc:"Why the condition of the breakpoint could not be evaluated."`
}

// Branch is a run of an activity.
type Branch struct {
	Run uint64 `json:"runId"`
	Activity
}

// JoinInput is a link into a join.
type JoinInput struct {
	Link  string   `json:"link"`
	State string   `json:"state" enum:"pending,true,false"`
	From  Activity `json:"from"`
	When  string   `json:"when,omitempty" doc:"What makes it true, if not the completion of its source alone."`
}

// Guard is a guard of a flow that is about to be asked.
type Guard struct {
	Index    int    `json:"index" doc:"Among the guards of its action, from 0."`
	Test     string `json:"test"`
	Source   string `json:"source" doc:"As file:line:column."`
	Holds    bool   `json:"holds" doc:"What it would answer now."`
	Modifier string `json:"modifier" doc:"The flow modifier that follows from that."`
	Error    string `json:"error,omitempty" doc:"Why it would fail, if it would."`
}

// Timer is an alarm that is set.
type Timer struct {
	ID  uint64    `json:"id"`
	Due time.Time `json:"due"`
	Activity
}

// Debugging returns what the debugger sees of an instance. Any instance can be asked.
func (o Operator) Debugging(ctx context.Context, id string) (Debugging, error) {
	d := Debugging{Breakpoints: []Breakpoint{}, Ready: []Branch{}, Timers: []Timer{}, Calls: []Call{}}
	var probe vm.Probe
	var process *engine.Process
	err := o.engine.Examine(ctx, id, func(p *engine.Process, s *vm.State) {
		process, probe, d.Status = p, s.Probe(config.MaxPendingShown), s.Status().String()
		d.Stepping = probe.Pace != vm.Continue && s.Status() == vm.Running
		if probe.Stop != nil {
			d.Stop = describeStop(probe.Stop, s, o.engine.ProbeEnv(p, id))
		}
	})
	if err != nil {
		return d, classify(err)
	}
	for _, b := range probe.Breakpoints {
		d.Breakpoints = append(d.Breakpoints, breakpointOf(b))
	}
	for _, x := range probe.Ready {
		d.Ready = append(d.Ready, Branch{x.ID, activityAt(x.Site)})
	}
	for _, t := range probe.Alarms {
		d.Timers = append(d.Timers, Timer{t.ID, t.Due, activityAt(t.Site)})
	}
	for _, c := range probe.Calls {
		d.Calls = append(d.Calls, describeCall(process, &c))
	}
	return d, nil
}

func drawn(a *diagram.Activity) Activity {
	return activityAt(&vm.Site{Number: a.Number, Kind: a.Kind, Name: a.Name, Source: a.Source})
}

func describeStop(at *vm.Stop, s *vm.State, env *vm.Env) *Stop {
	a := diagram.Of(s.Program()).Activity(at.Activity)
	stop := &Stop{At: points[at.At], Branch: Branch{at.Run, drawn(a)}, Problem: at.Problem}
	stop.Where = fmt.Sprintf([...]string{
		vm.AtActivity: "before %s", vm.AtGuard: "before a guard of %s", vm.AtCall: "before the call of %s leaves",
		vm.AtFault: "at a fault in %s", vm.AtJoin: "at the unsatisfied join of %s",
	}[at.At], a)
	// The run that was stopped is there for as long as the stop is.
	_ = s.Within(env, at.Run, func(x *vm.Execution) {
		hide := func(text string) string {
			if text != "" && x.Masking() {
				return vm.Mask
			}
			return text
		}
		switch at.At {
		case vm.AtFault:
			stop.Fault, stop.Reason = at.Fault.Name.String(), hide(at.Fault.Reason)
		case vm.AtJoin:
			for _, l := range a.Inputs {
				stop.Inputs = append(stop.Inputs, JoinInput{l.Name, linkState(x, l), drawn(l.From), l.When})
			}
		case vm.AtGuard:
			g := a.Guards[at.Guard]
			holds, modifier, err := flow.Verdict(x, at.Guard)
			stop.Guard = &Guard{Index: at.Guard, Test: g.Test, Source: g.Source.Position().String(), Holds: holds, Modifier: modifier}
			if err != nil {
				stop.Guard.Error = hide(err.Error())
			}
		}
	})
	return stop
}

func linkState(x *vm.Execution, l *diagram.Link) string {
	for x.Site().Number != l.Flow.Number || x.Site().Role != 0 {
		x = x.Parent()
	}
	slots := x.Site().Layout.Slots()
	return cmp.Or(x.Get(slots[slices.IndexFunc(slots, func(s *vm.Slot) bool { return s.Name == l.Name })]).Text(), "pending")
}

// Move says how a paused instance goes on.
type Move struct {
	Run  uint64 `query:"runId" doc:"The ready branch that goes first, if not the one that is stopped."`
	Over bool   `query:"over" doc:"For a step: run all that is inside the activity."`
}

// Step lets a suspended instance go on to the next point at which the debugger can stop.
func (o Operator) Step(ctx context.Context, id string, m Move) (Debugging, error) {
	if m.Over {
		return o.proceed(ctx, id, vm.Proceed{Pace: vm.StepOver, Run: m.Run})
	}
	return o.proceed(ctx, id, vm.Proceed{Pace: vm.StepIn, Run: m.Run})
}

// Continue lets a suspended instance go on to its next breakpoint.
func (o Operator) Continue(ctx context.Context, id string, m Move) (Debugging, error) {
	return o.proceed(ctx, id, vm.Proceed{Run: m.Run})
}

func (o Operator) proceed(ctx context.Context, id string, p vm.Proceed) (Debugging, error) {
	if p.Run != 0 {
		return o.steer(ctx, id, p, "the instance is not paused, or that branch cannot go next")
	}
	return o.steer(ctx, id, p, "the instance is not paused")
}

// Fire makes a timer due now. That of a paused instance goes off once it goes on.
func (o Operator) Fire(ctx context.Context, id string, timer uint64) (Debugging, error) {
	return o.steer(ctx, id, vm.Hasten{Alarm: timer}, "the instance has no such timer")
}

func (o Operator) steer(ctx context.Context, id string, input vm.Input, refusal string) (Debugging, error) {
	switch taken, err := o.engine.Operate(ctx, id, input); {
	case err != nil:
		return Debugging{}, classify(err)
	case !taken:
		return Debugging{}, &mistake{ErrConflict, errors.New(refusal)}
	}
	return o.Debugging(ctx, id)
}
