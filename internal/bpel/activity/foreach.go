package activity

import (
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// ForEach runs a scope once for each value of a counter (§11.7).
//
// Parallel branches start one after another, each when the one before first
// waits, so memory is held only by those that have started and not ended.
type ForEach struct {
	vm.Site
	Parallel     bool
	Start, Final *data.Expr
	// Branches is that of the completion condition, or nil.
	Branches       *data.Expr
	SuccessfulOnly bool
	Counter        *vm.Slot
	Body           *Scope
	// Spread and Batch are for a parallel one. Batch is nil if each branch must
	// be shipped alone.
	Spread Spread
	Batch  *Batch
}

// The words of a ForEach.
const (
	nextCounter = iota
	finalCounter
	unfinished // branches, started or not
	needed     // branches that must still succeed to meet the condition
)

// stopping is the phase of a ForEach whose completion condition is met.
const stopping = 1

// Enter implements [vm.Node].
func (f *ForEach) Enter(x *vm.Execution) vm.Next {
	if err := f.count(x); err != nil || x.Words[unfinished] == 0 {
		return finish(x, err)
	}
	return f.Wake(x)
}

func (f *ForEach) count(x *vm.Execution) (err error) {
	w := &x.Words
	if w[nextCounter], err = f.Start.Unsigned(x); err != nil {
		return err
	}
	if w[finalCounter], err = f.Final.Unsigned(x); err != nil {
		return err
	}
	w[unfinished] = max(0, w[finalCounter]-w[nextCounter]+1)
	if limit := int64(x.Env().MaxWidth); f.Parallel && limit > 0 && w[unfinished] > limit {
		return f.Final.Blame(fault.Limitf("%d parallel branches pass the limit of %d (limits.foreach_width)", w[unfinished], limit))
	}
	if f.Branches == nil {
		return nil
	}
	if w[needed], err = f.Branches.Unsigned(x); err == nil && w[needed] > w[unfinished] {
		err = f.Branches.Blame(fault.InvalidBranchCondition.Errorf("%d branches must complete, but there are only %d", w[needed], w[unfinished]))
	}
	return err
}

// Wake starts the next branch.
func (f *ForEach) Wake(x *vm.Execution) vm.Next {
	if x.Phase == stopping {
		return x.Complete()
	}
	if f.Parallel && len(x.Env().Hosts) > 0 {
		return f.spread(x)
	}
	f.spawn(x)
	return f.proceed(x)
}

func (f *ForEach) spawn(x *vm.Execution) *vm.Execution {
	branch := x.Spawn(f.Body)
	branch.Set(f.Counter, value.Number(float64(x.Words[nextCounter])))
	x.Words[nextCounter]++
	return branch
}

func (f *ForEach) proceed(x *vm.Execution) vm.Next {
	if f.Parallel && x.Words[nextCounter] <= x.Words[finalCounter] {
		return x.Yield()
	}
	return x.Wait()
}

// ChildDone implements [vm.Parent].
func (f *ForEach) ChildDone(x, branch *vm.Execution) vm.Next {
	w := &x.Words
	w[unfinished]--
	if !f.SuccessfulOnly || succeeded(branch) {
		w[needed]--
	}
	switch {
	case f.Branches != nil && w[needed] > w[unfinished]:
		return x.Throw(f.Branches.Blame(fault.CompletionConditionFailure.Errorf("too few branches are left to meet the completion condition")))
	case w[unfinished] == 0:
		return x.Complete()
	case f.Branches != nil && w[needed] <= 0:
		x.Phase = stopping
		return x.Interrupt()
	case f.Parallel:
		return x.Wait()
	}
	return f.Wake(x)
}
