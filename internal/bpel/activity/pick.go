package activity

import (
	"time"

	"github.com/tutti/tutti/internal/vm"
)

// Pick runs the branch of the first message or alarm to come (§11.5).
type Pick struct {
	vm.Site
	Messages []*Inbound
	Timers   []Timer
	// Branches has those of the messages, then those of the timers. A tag is an
	// index into it.
	Branches Branches
}

func (p *Pick) inbound(tag int) *Inbound { return p.Messages[tag] }

// Enter implements [vm.Node].
func (p *Pick) Enter(x *vm.Execution) vm.Next {
	for tag, in := range p.Messages {
		if d, ok := in.takeStart(x); ok {
			return p.Received(x, tag, &d, nil)
		}
	}
	for tag, in := range p.Messages {
		if err := in.listen(x, tag); err != nil {
			return x.Throw(blame(p.Source, err))
		}
	}
	for i, timer := range p.Timers {
		if err := timer.set(x, len(p.Messages)+i); err != nil {
			return x.Throw(err)
		}
	}
	return x.Wait()
}

// Key implements [vm.Receiver].
func (p *Pick) Key(x *vm.Execution, tag int) vm.Key { return p.Messages[tag%callbackTag].key(x, tag) }

// Received implements [vm.Receiver].
func (p *Pick) Received(x *vm.Execution, tag int, d *vm.Delivery, rivals []vm.Listener) vm.Next {
	x.CancelWaits()
	tag %= callbackTag
	in := p.Messages[tag]
	if err := in.accept(x, d, in.conflict(x, rivals)); err != nil {
		return x.Throw(blame(p.Source, err))
	}
	return p.Branches.take(x, tag)
}

// Alarm implements [vm.Sleeper].
func (p *Pick) Alarm(x *vm.Execution, tag int, _ time.Time) vm.Next {
	x.CancelWaits()
	return p.Branches.take(x, tag)
}

// ChildDone implements [vm.Parent].
func (*Pick) ChildDone(x, _ *vm.Execution) vm.Next { return x.Complete() }
