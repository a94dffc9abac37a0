package flow

import (
	"time"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// callers has the slots, used in the outermost frame only, of the requests that
// await an answer.
type callers struct {
	untilRest, untilEnd *vm.Slot
	// asked holds when untilRest was opened, in seconds since 1970.
	asked *vm.Slot
}

// A caller who waits for a flow to rest is answered all the same once it has
// taken this many transitions, and this long: it may never rest.
const (
	longRun  = 256
	patience = 5 * time.Second
)

func outermost(x *vm.Execution) *vm.Execution {
	for x.Parent() != nil {
		x = x.Parent()
	}
	return x
}

// begin takes the message that started the instance, if one did.
func (f *Flow) begin(root *vm.Execution) error {
	d, ok := root.TakeStart(f.Run)
	if ok {
		root.Open(f.root.untilEnd, d.Request)
	} else if d, ok = root.TakeStart(f.Start); ok {
		f.await(root, d.Request)
	} else {
		return nil
	}
	return f.root.data.update(root, fieldsOf(d.Message))
}

// await has a request answered when the instance next rests.
func (f *Flow) await(root *vm.Execution, request string) {
	root.Open(f.root.untilRest, request)
	root.Set(f.root.asked, value.Number(float64(root.Env().Now.Unix())))
}

func (f *Flow) answerRest(x *vm.Execution) {
	if root := outermost(x); root.Get(f.root.untilRest).IsSet() {
		root.Reply(vm.Reply{Request: root.Close(f.root.untilRest), Message: look(root, root.Env().Instance, Running).message()})
	}
}

func (f *Flow) answerOverdue(x *vm.Execution) {
	asked := time.Unix(int64(outermost(x).Get(f.root.asked).Number()), 0)
	if x.Env().Now.Sub(asked) >= patience {
		f.answerRest(x)
	}
}

func (f *Flow) answerEnd(root *vm.Execution, status Status, reason string) {
	untilRest, untilEnd := root.Close(f.root.untilRest), root.Close(f.root.untilEnd)
	if untilRest == "" && untilEnd == "" {
		return
	}
	v := look(root, root.Env().Instance, status)
	v.Reason = reason
	m := v.message()
	root.Reply(vm.Reply{Request: untilRest, Message: m})
	if status == Aborted {
		root.Reply(vm.Reply{Request: untilEnd, Fault: v.fault(abortedFault, reason)})
	} else {
		root.Reply(vm.Reply{Request: untilEnd, Message: m})
	}
}
