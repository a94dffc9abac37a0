package activity

import (
	"time"

	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/vm"
)

// Wait pauses for a duration or until a deadline (§10.7).
type Wait struct {
	vm.Site
	Timer Timer
}

// Enter implements [vm.Node].
func (w *Wait) Enter(x *vm.Execution) vm.Next {
	if err := w.Timer.set(x, 0); err != nil {
		return x.Throw(err)
	}
	return x.Wait()
}

// Alarm implements [vm.Sleeper].
func (*Wait) Alarm(x *vm.Execution, _ int, _ time.Time) vm.Next { return x.Complete() }

// Timer is a duration or a deadline; the other is nil.
type Timer struct{ For, Until *data.Expr }

func (t Timer) set(x *vm.Execution, tag int) error {
	due, err := t.due(x)
	if err == nil {
		x.SetAlarm(tag, due)
	}
	return err
}

func (t Timer) due(x *vm.Execution) (time.Time, error) {
	if t.Until != nil {
		return t.Until.Deadline(x)
	}
	d, err := t.For.Duration(x)
	return d.AddTo(x.Env().Now), err
}
