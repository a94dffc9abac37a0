package flow

import (
	"errors"

	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// language evaluates what a person types into the debugger.
type language struct{}

// Check implements [vm.Language].
func (language) Check(text string) error {
	_, err := xpath.Parse(text)
	return err
}

// Evaluate implements [vm.Language].
func (language) Evaluate(x *vm.Execution, text string) (xpath.Value, error) {
	if x.Masking() {
		return xpath.Value{}, errors.New("the flow has a masked field, which any expression could read")
	}
	// A sub-flow that is about to start has no data yet.
	for !begun(x) {
		x = x.Parent()
	}
	m := x.Node().(*machine)
	e, err := m.compileExpr(text, m.source.Scope(), false)
	if err != nil {
		return xpath.Value{}, err
	}
	return evaluate(e.Value, e.context(x))
}

// begun reports whether x is a processor that has its data.
func begun(x *vm.Execution) bool {
	_, isMachine := x.Node().(*machine)
	return isMachine && x.Started() || x.Parent() == nil
}

// Verdict returns what a guard, at which the debugger has stopped x, would answer
// now, and the flow modifier that follows from that.
func Verdict(x *vm.Execution, guard int) (holds bool, modifier string, err error) {
	g := &x.Node().(*sequence).actions[x.Phase].guards[guard]
	if holds, err = g.test(x); holds {
		return true, g.onTrue.String(), err
	}
	return false, g.onFalse.String(), err
}
