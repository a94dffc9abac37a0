package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/spell"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/soap"
	"github.com/tutti/tutti/internal/xml/wsdl"
	public "github.com/tutti/tutti/value"
)

// Target is an operation of a deployed process, for one who makes up its messages.
type Target struct {
	*wsdl.Operation
	Port *soap.Port

	app     *App
	service *service
}

// Target finds an operation as [App.Call] does. The process may be "" if only one
// receives the operation.
func (a *App) Target(process, operation string) (Target, error) {
	d := a.directory.Load()
	if process == "" {
		var err error
		if process, err = d.receiver(operation[strings.IndexByte(operation, '/')+1:]); err != nil {
			return Target{}, err
		}
	}
	s, operation, err := d.find(process, operation)
	if err != nil {
		return Target{}, err
	}
	return Target{s.routes[operation][0].Operation, s.port, a, s}, nil
}

func (d *directory) receiver(operation string) (process string, err error) {
	processes, operations := map[string]bool{}, map[string]bool{}
	for _, s := range d.services {
		for name := range s.routes {
			if flow.Of(s.program) != nil {
				break
			}
			if operations[name] = true; name == operation {
				process, processes[s.process.String()] = s.process.String(), true
			}
		}
	}
	if len(processes) > 1 {
		return "", fmt.Errorf("operation %q is received by %s: say which", operation, strings.Join(slices.Sorted(maps.Keys(processes)), " and "))
	}
	if process == "" {
		all := slices.Sorted(maps.Keys(operations))
		return "", fmt.Errorf("no process receives operation %q%s; the operations are [%s]",
			operation, spell.DidYouMean(spell.Nearest(operation, slices.Values(all))), strings.Join(all, ", "))
	}
	return process, nil
}

// Read reads a request from an envelope or a bare body.
func (t Target) Read(name string, data []byte) (*value.Message, error) {
	r, err := t.app.options.messageLimits().ReadRequest([]*soap.Port{t.Port}, t.Name, name, data)
	return r.Message, err
}

// Deliver is [engine.Engine.Deliver].
func (t Target) Deliver(ctx context.Context, m *value.Message) (*value.Message, error) {
	if err := t.app.validateRequest(t.service, t.Operation, m); err != nil {
		return nil, fmt.Errorf("the request is invalid: %w", err)
	}
	return t.app.engine.Deliver(ctx, engine.Inbound{Routes: t.service.routes[t.Name], Message: m})
}

// addressMocks gives an address to each partner that has a mock in place of one.
func (a *App) addressMocks(p *engine.Process) {
	s := a.options.Simulation
	for i, role := range p.Program.Ports {
		if s != nil && s.Mocked != nil && p.Addresses[i] == "" && s.Mocked(p.Program, role) {
			p.Addresses[i] = "mock:" + role.Link
		}
	}
}

// IsGo reports whether an address stands for a partner that is Go code.
func IsGo(address string) bool { return strings.HasPrefix(address, goScheme) }

// Export returns a message of type t as Go code sees it.
func Export(m *value.Message, t *wsdl.Message) public.Message { return exportMessage(m, t) }
