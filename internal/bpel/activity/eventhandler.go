package activity

import (
	"time"

	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/datatype"
)

// Listener is what the two event handlers share (§12.7). Each runs as a child
// of its scope while the scope's body does, and starts a scope of its own
// beside that body for each event.
type Listener struct {
	vm.Site
	// Started, if not nil, is the link that the start activity sets: a scope
	// that holds one has no events until the instance exists.
	Started *vm.Slot
	Body    *Scope
}

// ready reports whether the handler can be enabled. If not, Wake follows.
func (l *Listener) ready(x *vm.Execution) bool {
	if l.Started != nil {
		watch(x, []*vm.Slot{l.Started})
	}
	return x.Words[unsetLinks] == 0
}

// LinkSet implements [vm.Joiner].
func (*Listener) LinkSet(x *vm.Execution, _ *vm.Slot, _ bool) bool { return countDown(x) }

// dismissListeners disables the event handlers of a scope. The scopes that
// they have started go on.
func dismissListeners(scope *vm.Execution) {
	for child := range scope.Children() {
		if _, handling := child.Node().(*Scope); !handling {
			child.Dismiss()
		}
	}
}

// OnEvent handles each message that comes while its scope runs (§12.7.1).
type OnEvent struct {
	Listener
	Inbound *Inbound
}

func (e *OnEvent) inbound(int) *Inbound { return e.Inbound }

// Enter implements [vm.Node].
func (e *OnEvent) Enter(x *vm.Execution) vm.Next {
	if !e.ready(x) {
		return x.Wait()
	}
	return e.Wake(x)
}

// Wake enables the handler. If the scope's body has yet to initiate one of its
// correlation sets, it takes no message until then.
func (e *OnEvent) Wake(x *vm.Execution) vm.Next {
	if err := e.Inbound.enable(x, 0); err != nil {
		return x.Throw(blame(e.Source, err))
	}
	return x.Wait()
}

// Key implements [vm.Receiver].
func (e *OnEvent) Key(x *vm.Execution, tag int) vm.Key { return e.Inbound.key(x, tag) }

// Received implements [vm.Receiver]. A fault goes to the handler's own scope.
func (e *OnEvent) Received(x *vm.Execution, _ int, d *vm.Delivery, rivals []vm.Listener) vm.Next {
	scope := x.Parent().Spawn(e.Body)
	if err := e.Inbound.accept(scope, d, e.Inbound.conflict(x, rivals)); err != nil {
		scope.SetFault(fault.Of(err))
	}
	return x.Wait()
}

// OnAlarm handles a time that comes while its scope runs (§12.7.2).
type OnAlarm struct {
	Listener
	// Timer is the first time. If it is zero, that is one interval from now.
	Timer Timer
	// Every is the interval, or nil. It is evaluated once, into Interval.
	Every    *data.Expr
	Interval *vm.Slot
}

// Enter implements [vm.Node].
func (a *OnAlarm) Enter(x *vm.Execution) vm.Next {
	if !a.ready(x) {
		return x.Wait()
	}
	return a.Wake(x)
}

// Wake sets the first alarm.
func (a *OnAlarm) Wake(x *vm.Execution) vm.Next {
	if a.Every != nil {
		every, err := a.Every.Duration(x)
		if err != nil {
			return x.Throw(err)
		}
		if now := x.Env().Now; every.AddTo(now).Sub(now) < time.Microsecond {
			return x.Throw(a.Every.Invalid(every.String(), "a duration above zero"))
		}
		x.Set(a.Interval, value.Text(every.String()))
	}
	if a.Timer == (Timer{}) {
		x.SetAlarm(0, a.after(x, x.Env().Now))
	} else if err := a.Timer.set(x, 0); err != nil {
		return x.Throw(err)
	}
	return x.Wait()
}

// Alarm implements [vm.Sleeper]. Times that were missed, while the engine was
// down or the instance suspended, count as one.
func (a *OnAlarm) Alarm(x *vm.Execution, _ int, due time.Time) vm.Next {
	x.Parent().Spawn(a.Body)
	if a.Every == nil {
		return x.Complete()
	}
	next := a.after(x, due)
	if now := x.Env().Now; !next.After(now) {
		next = a.after(x, now)
	}
	x.SetAlarm(0, next)
	return x.Wait()
}

// after returns the time one interval after t.
func (a *OnAlarm) after(x *vm.Execution, t time.Time) time.Time {
	every, _ := datatype.ParseDuration(x.Get(a.Interval).Text()) // Wake wrote it
	return every.AddTo(t)
}
