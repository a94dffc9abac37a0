package operator

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Action is something to do to an instance.
type Action struct {
	// from has the statuses in which it can have an effect.
	from store.Statuses
	// repairs says that it is for failed activities, and unsticks that it is for
	// an instance that is stuck too.
	repairs, unsticks bool
	// erases says that it takes no step, but deletes the instance.
	erases bool
	input  func(call uint64) vm.Input
	// fault, unless nil, is the name to raise, or zero for the policy's own.
	fault *tree.Name
}

func live() store.Statuses { return store.StatusesOf(vm.Running, vm.Suspended) }

// Suspend stops an instance: its messages, timers and answers wait.
func Suspend() Action {
	return Action{from: store.StatusesOf(vm.Running), unsticks: true, input: func(uint64) vm.Input { return vm.Suspend{} }}
}

// Resume lets a suspended instance go on.
func Resume() Action {
	return Action{from: store.StatusesOf(vm.Suspended), unsticks: true, input: func(uint64) vm.Input { return vm.Resume{} }}
}

// Terminate ends an instance at once, as exit does. The reason may be empty.
func Terminate(reason string) Action {
	reason = cmp.Or(reason, "an operator terminated the instance")
	return Action{from: live(), unsticks: true, input: func(uint64) vm.Input { return &vm.Terminate{Reason: reason} }}
}

// Retry sends a failed call again, with the same id. An instance that is stuck
// goes on from its last commit.
func Retry() Action {
	return Action{from: live(), repairs: true, unsticks: true, input: func(call uint64) vm.Input { return &vm.Retry{Call: call} }}
}

// Skip completes a failed activity with no answer.
func Skip() Action {
	return Action{from: live(), repairs: true, input: func(call uint64) vm.Input { return &vm.GiveUp{Call: call} }}
}

// Fault has a failed activity raise a fault. Its name is {namespace}name, or ""
// for the one that it would have raised had it not been parked.
func Fault(name string) (Action, error) {
	var fault tree.Name
	if name != "" {
		var closed bool
		fault.Space, fault.Local, closed = strings.Cut(name[1:], "}")
		if name[0] != '{' || !closed || !tree.IsNCName(fault.Local) {
			return Action{}, invalidf("the fault %.200q is not {namespace}name", name)
		}
	}
	return Action{from: live(), repairs: true, fault: &fault}, nil
}

// Outcome is an instance after an action.
type Outcome struct {
	Instance
	Changed bool `json:"changed" doc:"False if there was nothing to do."`
}

// Do does an action to the instance with an id. Retry, Skip and Fault go to all its
// failed activities or, given the id of a [Failure], to that one.
func (o Operator) Do(ctx context.Context, a Action, id string) (Outcome, error) {
	var call uint64
	if a.repairs {
		id, call = splitFailureID(id)
	}
	in, err := o.engine.Instance(ctx, id)
	if err != nil {
		return Outcome{}, classify(err)
	}
	changed, err := o.do(ctx, a, in, call)
	if err != nil {
		return Outcome{}, classify(err)
	}
	after, err := o.Instance(ctx, id)
	return Outcome{after, changed}, err
}

func (o Operator) do(ctx context.Context, a Action, in engine.Instance, call uint64) (changed bool, err error) {
	if a.from&store.StatusesOf(in.Status) == 0 || in.Stuck && in.Parked == 0 && !a.unsticks {
		return false, nil
	}
	if a.erases {
		err := o.engine.Erase(ctx, in.ID)
		return err == nil, err
	}
	if a.fault == nil {
		return o.engine.Operate(ctx, in.ID, a.input(call))
	}
	p, err := o.engine.VersionOf(ctx, in.ID)
	if err != nil {
		return false, err
	}
	return o.engine.Operate(ctx, in.ID, &vm.GiveUp{Call: call, Fault: func(c *vm.Call, reason string) *value.Fault {
		f := p.FailureFault(c, reason)
		f.Name = cmp.Or(*a.fault, f.Name)
		return f
	}})
}

// Tally is what came of an action in bulk.
type Tally struct {
	Changed int      `json:"changed"`
	Failed  int      `json:"failed" doc:"How many could not be acted on."`
	Errors  []string `json:"errors,omitempty" doc:"Why, for the first few of those."`
}

const maxErrors = 10

// DoAll does an action to every instance that passes a filter, the newest first.
// If it is cut short, by ctx or the store, what it has done stays done.
func (o Operator) DoAll(ctx context.Context, a Action, f Filter) (Tally, error) {
	var t tallier
	q, err := o.query(ctx, f)
	if q.Status = cmp.Or(q.Status, a.from) & a.from; err != nil || q.Status == 0 {
		return Tally{}, err
	}
	q.Failed = q.Failed || a.repairs

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// Steps that are ready together share a commit.
	work := make(chan engine.Instance)
	var workers sync.WaitGroup
	for range config.BulkWidth {
		workers.Go(func() {
			for in := range work {
				changed, err := o.do(ctx, a, in, 0)
				if err = t.add(in.ID, changed, err); err != nil {
					stop(err)
				}
			}
		})
	}
	err = o.each(ctx, q, "", func(in engine.Instance) bool {
		work <- in
		return ctx.Err() == nil
	})
	close(work)
	workers.Wait()
	return t.Tally, cmp.Or(context.Cause(ctx), err)
}

// each visits the instances that a query selects, until visit returns false.
func (o Operator) each(ctx context.Context, q engine.Query, after string, visit func(engine.Instance) bool) error {
	for {
		page, err := o.engine.List(ctx, q, after, config.SweepBatch)
		for _, in := range page {
			if after = in.ID; !visit(in) {
				return nil
			}
		}
		if len(page) < config.SweepBatch {
			return classify(err)
		}
	}
}

type tallier struct {
	Tally
	mu sync.Mutex
}

// add returns the error unless it concerns that instance alone.
func (t *tallier) add(id string, changed bool, err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch err = classify(err); {
	case changed:
		t.Changed++
	case errors.Is(err, ErrConflict):
		if t.Failed++; t.Failed <= maxErrors {
			t.Errors = append(t.Errors, id+": "+err.Error())
		}
	case !errors.Is(err, ErrNotFound):
		return err
	}
	return nil
}
