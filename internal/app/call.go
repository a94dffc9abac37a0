package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/wire/soap"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Partners returns those of the candidates that d calls, directly or not.
func Partners(d *deploy.Definition, candidates []*deploy.Definition) []*deploy.Definition {
	var others directory
	wirings := map[tree.Name]*wiring{}
	for _, c := range candidates {
		if w, err := wire(c); err == nil && c.Program.Name != d.Program.Name && wirings[c.Program.Name] == nil {
			wirings[c.Program.Name] = w
			others.services = append(others.services, w.services...)
		}
	}
	first, err := wire(d)
	if err != nil {
		return nil
	}
	var partners []*deploy.Definition
	for queue := []*wiring{first}; len(queue) > 0; queue = queue[1:] {
		for _, role := range queue[0].Program.Ports {
			if s := others.providerOf(queue[0], role); !role.Served && s != nil && wirings[s.process] != nil {
				partners, queue = append(partners, wirings[s.process].Definition), append(queue, wirings[s.process])
				delete(wirings, s.process)
			}
		}
		for _, w := range queue[0].takeNamed(wirings) {
			partners, queue = append(partners, w.Definition), append(queue, w)
		}
	}
	return partners
}

// Request is a message that starts an instance, read from a file.
type Request struct {
	soap.Request
	routes []*vm.Route
}

// ReadRequest reads a message for a deployed process from the content of a
// file: an envelope or a bare body. The operation may be "" if the body tells it.
func (a *App) ReadRequest(process tree.Name, operation, file string, data []byte) (*Request, error) {
	var ports []*soap.Port
	services := slices.DeleteFunc(slices.Clone(a.directory.Load().services), func(s *service) bool { return s.process != process || s.alias })
	for _, s := range services {
		ports = append(ports, s.port)
	}
	r, err := a.options.messageLimits().ReadRequest(ports, operation, file, data)
	if err != nil {
		return nil, err
	}
	s := services[slices.Index(ports, r.Port)]
	routes := s.routes[r.Operation.Name]
	if !slices.ContainsFunc(routes, func(r *vm.Route) bool { return r.Starts }) {
		return nil, fmt.Errorf("operation %q does not start an instance of %s", r.Operation.Name, process.Local)
	}
	if err := a.validateRequest(s, r.Operation, r.Message); err != nil {
		return nil, fmt.Errorf("%s: the request is invalid: %w", file, err)
	}
	return &Request{r, routes}, nil
}

// validateRequest checks a message against its schema, if the process's settings ask for that.
func (a *App) validateRequest(s *service, o *wsdl.Operation, m *value.Message) error {
	if !a.directory.Load().validated[s.process] {
		return nil
	}
	return m.Validate(s.interfaces, o.Input)
}

// Send delivers a request, and returns the body of its reply. If that is a
// fault, the error is the [*value.Fault] and the body is the fault's.
func (a *App) Send(ctx context.Context, r *Request) ([]byte, error) {
	reply, err := a.engine.Deliver(ctx, engine.Inbound{Routes: r.routes, Message: r.Message})
	if f, ok := errors.AsType[*value.Fault](err); ok {
		body, formatErr := r.Port.FormatFault(r.Operation, f)
		return body, errors.Join(err, formatErr)
	}
	if err != nil {
		return nil, err
	}
	return r.Port.FormatReply(r.Operation, reply)
}
