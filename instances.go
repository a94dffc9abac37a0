package tutti

import (
	"context"
	"iter"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/operator"
)

// Instance is an instance of a process or flow, as of its last commit.
type Instance struct {
	// ID is what the methods of [Engine] know it by.
	ID string
	// Process is its name, as {namespace}name.
	Process string
	// Status is running, suspended, completed, faulted or terminated.
	Status string
	// Started is when it began. Ended is zero until it has ended.
	Started, Ended time.Time
	// Failed says that it awaits an operator; see [Engine.Retry].
	Failed bool
	// Fault names the fault that ended it, and Reason explains its end.
	Fault, Reason string
}

func instanceOf(in operator.Instance) Instance {
	return Instance{
		ID: in.ID, Process: in.Process, Status: in.Status, Started: in.Started, Ended: in.Ended,
		Failed: in.Stuck || in.Parked > 0, Fault: in.Fault, Reason: in.Reason,
	}
}

// Query selects instances. A field that is zero selects all.
type Query struct {
	// Process is a name, with or without its {namespace}.
	Process string
	// Status may name several, with commas between.
	Status string
	// Since is the earliest start.
	Since time.Time
	// Property is NAME:VALUE, for a correlation property that has or had the value.
	Property string
	// Failed selects those that await an operator.
	Failed bool
}

func (e *Engine) operator() operator.Operator { return operator.New(e.app().Engine()) }

// Instance returns the instance with an id, or [ErrNotFound].
func (e *Engine) Instance(ctx context.Context, id string) (Instance, error) {
	if err := e.refusal(ctx); err != nil {
		return Instance{}, err
	}
	in, err := e.operator().Instance(ctx, id)
	if err != nil {
		return Instance{}, err
	}
	return instanceOf(in), nil
}

// Instances yields those that a query selects, the newest first. An error is the
// last thing yielded.
func (e *Engine) Instances(ctx context.Context, q Query) iter.Seq2[Instance, error] {
	return func(yield func(Instance, error) bool) {
		if err := e.refusal(ctx); err != nil {
			yield(Instance{}, err)
			return
		}
		f := operator.Filter{Process: q.Process, Status: q.Status, Since: q.Since, Property: q.Property, Failed: q.Failed}
		if err := e.operator().Each(ctx, f, func(in operator.Instance) bool { return yield(instanceOf(in), nil) }); err != nil {
			yield(Instance{}, classify(err))
		}
	}
}

// History returns the events of an instance, in order.
func (e *Engine) History(ctx context.Context, id string) ([]event.Event, error) {
	if err := e.refusal(ctx); err != nil {
		return nil, err
	}
	return e.app().Engine().Events(ctx, id)
}

// Suspend stops an instance: its messages, timers and answers wait. Like the other
// actions, it does no harm if it is repeated or the instance has ended.
func (e *Engine) Suspend(ctx context.Context, id string) error {
	return e.do(ctx, operator.Suspend(), id)
}

// Resume lets a suspended instance go on.
func (e *Engine) Resume(ctx context.Context, id string) error {
	return e.do(ctx, operator.Resume(), id)
}

// Terminate ends an instance at once, as exit does. The reason may be empty.
func (e *Engine) Terminate(ctx context.Context, id, reason string) error {
	return e.do(ctx, operator.Terminate(reason), id)
}

// Retry sends again, with the same ids, the calls of an instance that failed and
// were parked. An instance that stopped on a panic goes on from its last commit.
func (e *Engine) Retry(ctx context.Context, id string) error { return e.do(ctx, operator.Retry(), id) }

func (e *Engine) do(ctx context.Context, a operator.Action, id string) error {
	if err := e.refusal(ctx); err != nil {
		return err
	}
	_, err := e.operator().Do(ctx, a, id)
	return err
}
