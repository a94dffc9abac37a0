package flow

import (
	"cmp"
	"fmt"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// maxNesting limits how deep sub-flows run inside each other.
const maxNesting = 100

// subflow runs another processor to its end, within the same instance, and
// fires its outcome. In its methods, caller is the execution of the action and
// frame that of the processor that it runs.
type subflow struct {
	child *machine
	mapping
}

func compileSubflow(c *compiler, a *action, s source) behaviour {
	b := &subflow{mapping: c.mapping(a, s)}
	processor, ok := c.find(processorSpace, s, "processor", c.required(s, "processor"))
	switch {
	case !ok:
	case c.machines[processor.Node] == nil && len(c.machines) > maxSubflows:
		c.errorf(s, "processor", codeLimit, "flow %q has more sub-flows than the limit of %d", c.flow.ID, maxSubflows)
	default:
		b.child = c.machine(processor)
		if b.child.data == nil {
			b.child.inputs = append(b.child.inputs, b.input)
		} else {
			b.input.aim(b.child.data)
		}
	}
	return b
}

func (b *subflow) run(x *vm.Execution, a *action) vm.Next {
	depth := 0
	for range framesAround(x) {
		depth++
	}
	if depth > maxNesting {
		return a.end(x, fmt.Errorf("sub-flows nest deeper than the limit of %d", maxNesting))
	}
	return x.Run(b.child)
}

func (b *subflow) begin(caller, frame *vm.Execution) error {
	b.child.data.borrow(frame)
	if b.input == nil {
		return nil
	}
	return b.input.into(frame, b.child.data, caller.Node().(*action).machine.data.record(caller))
}

func (b *subflow) end(caller, frame *vm.Execution, outcome string) error {
	a := caller.Node().(*action)
	b.child.data.giveBack(frame)
	if b.output != nil {
		if err := b.output.into(caller, a.machine.data, b.child.data.record(frame)); err != nil {
			return faultOf(a.source.blame(err))
		}
	}
	if outcome == errorEvent {
		return value.Faultf(faultName(errorEvent), "sub-flow %s ended with the outcome error", b.child.Name)
	}
	if err := a.record(caller, value.Text(a.event(cmp.Or(outcome, okEvent)))); err != nil {
		return faultOf(err)
	}
	return nil
}
