package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/xml/tree"
	public "github.com/tutti/tutti/value"
)

// Call delivers a message from Go code, and returns the reply or the
// [*public.Fault]. The process is a local name or {namespace}name, and the
// operation a name or portType/name. The id is as in [engine.Inbound].
func (a *App) Call(ctx context.Context, process, operation string, request public.Message, id string) (public.Message, error) {
	s, operation, err := a.directory.Load().find(process, operation)
	if err != nil {
		return public.Message{}, Invalid(err)
	}
	routes := s.routes[operation]
	o := routes[0].Operation
	m, err := importMessage(request, o.Input)
	if err == nil {
		err = a.validateRequest(s, o, m)
	}
	if err != nil {
		return public.Message{}, Invalid(fmt.Errorf("the request for %s is invalid: %w", o.Name, err))
	}
	reply, err := a.engine.Deliver(ctx, engine.Inbound{Routes: routes, Message: m, ID: id})
	if err != nil || o.Output == nil {
		return public.Message{}, exportError(err, s.interfaces)
	}
	return exportMessage(reply, o.Output), nil
}

// find returns the newest service of a process that takes an operation, and the
// operation's own name.
func (d *directory) find(process, operation string) (*service, string, error) {
	portType, name, qualified := strings.Cut(operation, "/")
	if !qualified {
		name = operation
	}
	var found *service
	for _, s := range d.services {
		switch {
		case !isNamed(s.process, process) || s.routes[name] == nil || qualified && s.portType().Local != portType:
		case found == nil:
			found = s
		case s.process != found.process:
			return nil, "", fmt.Errorf("%s may be %s or %s: name one of them", process, found.process, s.process)
		case s.program == found.program && s.portType() != found.portType():
			return nil, "", fmt.Errorf("process %s has operation %s twice: call %s/%[2]s or %[4]s/%[2]s",
				process, name, found.portType().Local, s.portType().Local)
		}
	}
	if found == nil {
		return nil, "", d.notFound(process, operation)
	}
	return found, name, nil
}

func isNamed(process tree.Name, name string) bool {
	space, local, _ := strings.Cut(name, "}")
	return process.Local == name || process.Local == local && space == "{"+process.Space
}

func (d *directory) notFound(process, operation string) error {
	processes, operations := map[string]bool{}, map[string]bool{}
	for _, s := range d.services {
		if processes[s.process.Local] = true; isNamed(s.process, process) {
			for name := range s.routes {
				operations[name] = true
			}
		}
	}
	choices := func(names map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(names)), ", ") }
	switch {
	case len(operations) > 0:
		return fmt.Errorf("process %s does not receive operation %q: choose one of %s", process, operation, choices(operations))
	case len(processes) > 0:
		return fmt.Errorf("no process is deployed as %q: choose one of %s", process, choices(processes))
	}
	return fmt.Errorf("no process is deployed as %q, nor any other", process)
}
