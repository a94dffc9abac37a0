package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// bindFlows binds the ports by which flows and other processes call each other,
// and the one by which a flow has its actions performed.
func (a *App) bindFlows(w *wiring, p *engine.Process) {
	f := flow.Of(w.Program)
	p.KeepLastState = f != nil // clients read a flow's data after its end
	for i, role := range w.Program.Ports {
		switch {
		case f != nil && f.Performs(role):
			host := flow.Host{Logger: a.options.Logger, Process: a.findProcess}
			p.Bindings[i] = engine.BindingFunc(func(ctx context.Context, call vm.Call, id string) (*value.Message, error) {
				return f.Perform(ctx, host, call, id)
			})
		case w.callsFlow(role) && p.Addresses[i] == "":
			remote := p.Bindings[i]
			p.Addresses[i] = a.address(flowPath(role.Link))
			// The engine delivers to a flow that is deployed; the binding gets the rest.
			p.Bindings[i] = engine.BindingFunc(func(ctx context.Context, call vm.Call, id string) (*value.Message, error) {
				if _, err := a.flow(role.Link); err != nil && call.Address == "" {
					return nil, err
				}
				return remote.Call(ctx, call, id)
			})
		}
	}
}

// callsFlow reports whether a port calls the flow that its link is named after.
// All flows have one port type, so that cannot tell them apart.
func (w *wiring) callsFlow(role *vm.Port) bool {
	return !role.Served && role.Type.Name == flow.PortType() && w.ports[role.Index].Declared() == nil
}

// takeNamed removes from candidates, and returns, those that w calls by name.
func (w *wiring) takeNamed(candidates map[tree.Name]*wiring) []*wiring {
	var names []string
	for _, role := range w.Program.Ports {
		if w.callsFlow(role) {
			names = append(names, role.Link)
		}
	}
	if f := flow.Of(w.Program); f != nil {
		for _, name := range f.Processes {
			process, _ := cutOperation(name)
			names = append(names, name, process)
		}
	}
	var taken []*wiring
	for name, candidate := range candidates {
		if slices.Contains(names, name.Local) {
			taken = append(taken, candidate)
			delete(candidates, name)
		}
	}
	return taken
}

func cutOperation(name string) (process, operation string) {
	if i := strings.LastIndexByte(name, '.'); i >= 0 {
		return name[:i], name[i+1:]
	}
	return name, ""
}

// findProcess finds the operation that starts a process, which is named as
// Process or, if it has several such, as Process.operation.
func (a *App) findProcess(name string) (flow.Process, error) {
	starts := a.startRoutes(name)
	if process, operation := cutOperation(name); len(starts) == 0 && operation != "" {
		starts = a.startRoutes(process)
		maps.DeleteFunc(starts, func(o string, _ []*vm.Route) bool { return o != operation })
	}
	operations := slices.Sorted(maps.Keys(starts))
	switch {
	case len(operations) == 0:
		return flow.Process{}, fmt.Errorf("operation %q is neither a Go function nor a deployed process", name)
	case len(operations) > 1:
		return flow.Process{}, fmt.Errorf("process %s starts by %s: name one, as in %s.%s",
			name, strings.Join(operations, " or "), name, operations[0])
	}
	routes := starts[operations[0]]
	return flow.Process{
		Operation: routes[0].Operation,
		Call: func(ctx context.Context, m *value.Message, id string) (*value.Message, error) {
			return a.engine.Deliver(ctx, engine.Inbound{Routes: routes, Message: m, ID: id})
		},
	}, nil
}

// startRoutes returns, by operation, the routes that start the newest version of
// the process with a local name. A flow is run to its end.
func (a *App) startRoutes(local string) map[string][]*vm.Route {
	starts := map[string][]*vm.Route{}
	var newest *vm.Program
	for _, s := range a.directory.Load().services {
		if s.process.Local != local || newest != nil && s.program != newest {
			continue
		}
		if f := flow.Of(s.program); f != nil {
			return map[string][]*vm.Route{f.Run.Operation.Name: {f.Run}}
		}
		newest = s.program
		for operation, routes := range s.routes {
			if slices.ContainsFunc(routes, func(r *vm.Route) bool { return r.Starts }) {
				starts[operation] = routes
			}
		}
	}
	return starts
}
