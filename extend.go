package tutti

import (
	"github.com/tutti/tutti/binding"
	"github.com/tutti/tutti/flow"
	"github.com/tutti/tutti/internal/app"
	machine "github.com/tutti/tutti/internal/flow"
)

// WithBinding puts Go code behind the partner links that b applies to, in place of
// any address that they have.
func WithBinding(b binding.Binding) Option {
	switch {
	case b.PortType.Local == "" && b.Class == "" && b.Link == "":
		return refused("WithBinding: the binding needs a PortType, a Class or a Link")
	case (b.Handler == nil) == (b.Open == nil):
		return refused("WithBinding: the binding needs either a Handler or Open")
	}
	return option(func(o *app.Options) { o.Bindings = append(o.Bindings, b) })
}

// flowOption adds a user's function to the table of flows, under a name.
func flowOption(name string, hasFunction bool, add func(*machine.Table)) Option {
	if name == "" || !hasFunction {
		return refused("an extension of flows needs a name and a function; %q lacks one", name)
	}
	return option(func(o *app.Options) {
		if o.Languages.Flows == nil {
			o.Languages.Flows = machine.NewTable()
		}
		add(o.Languages.Flows)
	})
}

// WithFlowAction adds an action, which flows name as a tag or an implClass. It is
// constructed once for each element, when a run first reaches that. If the
// constructor fails, so does the action in that run, and the next run tries again.
func WithFlowAction(name string, construct func(flow.Element) (flow.Action, error)) Option {
	return flowOption(name, construct != nil, func(t *machine.Table) { t.AddAction(name, construct) })
}

// WithFlowOperation adds a function that flows name as an operationName.
func WithFlowOperation(name string, operation flow.Action) Option {
	return flowOption(name, operation != nil, func(t *machine.Table) { t.AddOperation(name, operation) })
}

// WithFlowGuard adds a guard, which is named and constructed as an action is. The
// constructor runs inside a step, so it must be as pure and quick as the guard.
func WithFlowGuard(name string, construct func(flow.Element) (flow.Guard, error)) Option {
	return flowOption(name, construct != nil, func(t *machine.Table) { t.AddGuard(name, construct) })
}

// WithFlowNotifier adds a service that a context names with refService.
func WithFlowNotifier(name string, n flow.Notifier) Option {
	return flowOption(name, n != nil, func(t *machine.Table) { t.AddNotifier(name, n) })
}

// WithFlowState adds a kind of state. It is constructed whenever a flow is compiled,
// and must always be the same for one element. An error or a panic is a finding at
// that element. See [flow.PlainState].
func WithFlowState(name string, construct func(flow.Element) (flow.StateKind, error)) Option {
	return flowOption(name, construct != nil, func(t *machine.Table) { t.AddState(name, construct) })
}

// WithFlowProcessor adds a kind of processor, which is constructed as a state is.
// See [flow.PlainProcessor].
func WithFlowProcessor(name string, construct func(flow.Element) (flow.ProcessorKind, error)) Option {
	return flowOption(name, construct != nil, func(t *machine.Table) { t.AddProcessor(name, construct) })
}
