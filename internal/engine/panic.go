package engine

import (
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// A panicError is a defect, which would show again if the work were repeated.
type panicError struct{ reason string }

func (p *panicError) Error() string { return p.reason }

// rescue, when deferred, turns a panic into a *panicError, and logs its stack.
func (e *Engine) rescue(err *error, doing string) {
	if p := recover(); p != nil {
		e.log.Error("panic", "while", doing, "panic", p, "stack", string(debug.Stack()))
		*err = &panicError{fmt.Sprintf("panic while %s: %v", doing, p)}
	}
}

// park records that the turn's step cannot be made, in place of that step. The
// instance is stuck at its last commit. If it has none, being new or in memory,
// it ends as faulted. An operator can terminate it whatever its state.
func (t *turn) park(p *panicError) error {
	in := t.in
	t.effects, t.step, t.change = vm.Effects{}, store.Step{}, store.Change{}
	switch {
	case slices.ContainsFunc(t.jobs, job.terminates):
		t.write(t.now(), vm.Terminated)
	case in.backend.durable && in.row.Version != 0:
		row := t.write(t.now(), in.row.Status)
		row.Stuck, row.Parked = true, in.row.Parked
	default:
		row := t.write(t.now(), vm.Faulted)
		row.Fault = tree.Name{Space: value.Namespace, Local: "internalError"}.String()
	}
	t.step.New.Reason = p.reason

	// A waiting message that started the instance would start another.
	start := t.start()
	buried := start != nil && start.fromInbox()
	if buried {
		t.change.Bury = []store.Burial{{Message: start.ID, Reason: p.reason}}
		if n := in.backend.node; n != nil {
			n.announceBurial(&t.change, start.Request, p.reason)
		}
	}
	if err := t.commit(); err != nil {
		return err
	}
	t.log.Error("an instance cannot go on", "process", in.deployment.name, "instance", in.name, "reason", p.reason)
	err := fmt.Errorf("%w (instance %s)", ErrStuck, in.name)
	t.callers.abandon(in.id, err)
	if buried {
		t.callers.tell(start.Request, reply{err: err})
	}
	return err
}
