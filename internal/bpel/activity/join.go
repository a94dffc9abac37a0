package activity

import (
	"slices"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// Join takes the place of [Linked] for an activity that uses tutti's join
// extension, which docs/joins.md describes.
type Join struct {
	Linked
	Rule syntax.JoinKind
	// At most one of these is set.
	Timeout, Deadline *data.Expr
	IgnoreDeadPaths   bool
}

// The phases of a Join.
const (
	gathering = iota // it waits for links
	timing           // it waits for links, and its alarm is set
	joined           // it has run the activity
)

// The words of a Join.
const (
	trueLinks = unsetLinks + 1 + iota
	runsBegun
	runsFailed
)

// Enter implements [vm.Node].
func (j *Join) Enter(x *vm.Execution) vm.Next {
	watch(x, j.Targets)
	for _, link := range j.Targets {
		if status, _ := x.Link(link); status {
			x.Words[trueLinks]++
		}
	}
	return j.Wake(x)
}

// LinkSet implements [vm.Joiner].
func (j *Join) LinkSet(x *vm.Execution, _ *vm.Slot, status bool) bool {
	if status {
		x.Words[trueLinks]++
	}
	return countDown(x) || j.owed(x) || j.needsAlarm(x)
}

// WouldWait implements [vm.Hesitant].
func (j *Join) WouldWait(x *vm.Execution) bool {
	fired := slices.ContainsFunc(j.Targets, func(link *vm.Slot) bool { return x.Get(link).Bool() })
	return j.Linked.WouldWait(x) && (!j.eager() || !fired)
}

func (j *Join) eager() bool { return j.Rule == syntax.FirstJoin || j.Rule == syntax.UnsynchronizedJoin }

// owed reports whether a true link calls for a run at once.
func (j *Join) owed(x *vm.Execution) bool {
	return j.eager() && x.Words[trueLinks] > x.Words[runsBegun]
}

// arrived reports whether the join has all the links that it waits for.
func (j *Join) arrived(x *vm.Execution) bool {
	if j.IgnoreDeadPaths {
		return int(x.Words[trueLinks]) == len(j.Targets)
	}
	return x.Words[unsetLinks] == 0
}

func (j *Join) needsAlarm(x *vm.Execution) bool {
	timed := j.Timeout != nil || j.Deadline != nil
	return timed && x.Phase == gathering && int(x.Words[unsetLinks]) < len(j.Targets)
}

// Wake does what the links that are set so far call for.
func (j *Join) Wake(x *vm.Execution) vm.Next {
	switch {
	case x.Busy():
	case x.Phase == joined:
		return j.afterRun(x)
	case j.owed(x):
		return j.run(x)
	case j.arrived(x):
		return j.decide(x)
	case j.needsAlarm(x):
		due, err := j.due(x)
		if err != nil {
			return x.Throw(err)
		}
		x.Phase = timing
		x.SetAlarm(0, due)
	}
	return x.Wait()
}

func (j *Join) due(x *vm.Execution) (time.Time, error) {
	if j.Deadline != nil {
		return j.Deadline.Deadline(x)
	}
	return j.Timeout.Timeout(x)
}

func (j *Join) decide(x *vm.Execution) vm.Next {
	x.CancelWaits()
	switch satisfied, err := j.satisfied(x); {
	case err != nil:
		return x.Throw(err)
	case !satisfied, j.Rule == syntax.AndJoin && int(x.Words[trueLinks]) < len(j.Targets):
		return j.unsatisfied(x)
	}
	return j.run(x)
}

func (j *Join) run(x *vm.Execution) vm.Next {
	if x.Phase != joined {
		x.Phase = joined
		x.CancelWaits()
		if j.Rule == syntax.UnsynchronizedJoin {
			x.Words[unsetLinks] = 0
			watch(x, j.Targets)
		}
	}
	x.Words[runsBegun]++
	return x.Run(j.Body)
}

// ChildDone implements [vm.Parent].
func (j *Join) ChildDone(x, child *vm.Execution) vm.Next {
	if _, guarded := child.Node().(*Guard); guarded && child.Phase == tripped {
		x.Words[runsFailed]++
		j.Inside.kill(x)
	}
	return j.afterRun(x)
}

func (j *Join) afterRun(x *vm.Execution) vm.Next {
	if j.Rule == syntax.UnsynchronizedJoin {
		if j.owed(x) {
			return j.run(x)
		}
		if x.Words[unsetLinks] > 0 {
			return x.Wait()
		}
	}
	if x.Words[runsFailed] > 0 {
		return j.leave(x, syntax.OnFault)
	}
	return j.leave(x, syntax.OnCompletion)
}

// Alarm implements [vm.Sleeper].
func (j *Join) Alarm(x *vm.Execution, _ int, _ time.Time) vm.Next {
	if j.owed(x) || j.arrived(x) { // in time, but it has not had its turn
		return j.Wake(x)
	}
	x.CancelWaits()
	x.Note(event.JoinTimedOut, "")
	if !j.has(syntax.OnTimeout) {
		return x.Throw(fault.JoinTimeoutf("the links into %s did not arrive in time", j.Source.Path()))
	}
	return j.skip(x, syntax.OnTimeout)
}

// Guard stands between a [Join] and an activity that has a fault link, and
// stops the activity's faults.
type Guard struct {
	vm.Site
	Body                vm.Node
	ExitOnStandardFault bool
}

// tripped is the phase of a Guard that has stopped a fault.
const tripped = 1

// Enter implements [vm.Node].
func (g *Guard) Enter(x *vm.Execution) vm.Next { return x.Run(g.Body) }

// ChildDone implements [vm.Parent].
func (*Guard) ChildDone(x, _ *vm.Execution) vm.Next { return x.Complete() }

// Fatal implements [vm.Catcher].
func (g *Guard) Fatal(_ *vm.Execution, f *value.Fault) bool {
	return g.ExitOnStandardFault && fault.Exits(f.Name)
}

// Catch implements [vm.Catcher].
func (*Guard) Catch(x *vm.Execution, _ *value.Fault) vm.Next {
	x.Phase = tripped
	return x.Complete()
}
