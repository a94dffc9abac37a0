package activity

import (
	"github.com/tutti/tutti/internal/vm"
)

// Receive waits for a message (§10.4).
type Receive struct {
	vm.Site
	Inbound *Inbound
}

func (r *Receive) inbound(int) *Inbound { return r.Inbound }

// Enter implements [vm.Node].
func (r *Receive) Enter(x *vm.Execution) vm.Next {
	if d, ok := r.Inbound.takeStart(x); ok {
		return r.Received(x, 0, &d, nil)
	}
	if err := r.Inbound.listen(x, 0); err != nil {
		return x.Throw(blame(r.Source, err))
	}
	return x.Wait()
}

// Key implements [vm.Receiver].
func (r *Receive) Key(x *vm.Execution, tag int) vm.Key { return r.Inbound.key(x, tag) }

// Received implements [vm.Receiver].
func (r *Receive) Received(x *vm.Execution, _ int, d *vm.Delivery, rivals []vm.Listener) vm.Next {
	x.CancelWaits()
	return finish(x, blame(r.Source, r.Inbound.accept(x, d, r.Inbound.conflict(x, rivals))))
}
