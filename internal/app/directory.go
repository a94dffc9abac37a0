package app

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/wire/soap"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// A service is a port of a process, at a path.
type service struct {
	process    tree.Name
	program    *vm.Program
	interfaces *wsdl.Definitions
	path       string
	port       *soap.Port
	// routes has, by operation, those that the process receives.
	routes map[string][]*vm.Route
	plan   *deploy.Plan
	role   deploy.Role
	// alias says that the path is not the service's own, and gives way to one that is.
	alias bool
}

// sharesWith reports whether two processes may both serve a service.
func (s *service) sharesWith(other *service) bool {
	return s.role.Service == other.role.Service && (s.role.Shared || other.role.Shared)
}

func (s *service) portType() tree.Name { return s.port.PortType().Name }

// overlaps reports whether the two take one operation at one path.
func (s *service) overlaps(other *service) (operation string, ok bool) {
	if s.path != other.path || s.portType() != other.portType() || s.alias || other.alias || s.sharesWith(other) {
		return "", false
	}
	for _, operation := range slices.Sorted(maps.Keys(s.routes)) {
		if other.routes[operation] != nil {
			return operation, true
		}
	}
	return "", false
}

// A directory says what is served where. Requests read it without a lock, so
// it is never changed once it is published.
type directory struct {
	services []*service

	// Publishing builds these.
	handlers  map[string]http.Handler
	byAddress map[string][]*service
	// validated has the processes whose requests are checked against their schemas.
	validated map[tree.Name]bool
}

func (d *directory) clone() *directory { return &directory{services: slices.Clone(d.services)} }

// replace puts the services of a version before those of its older versions,
// which stay for the instances that still need them.
func (d *directory) replace(w *wiring) error {
	for _, s := range w.services {
		for _, other := range d.services {
			if operation, ok := s.overlaps(other); ok && other.process != s.process {
				return fmt.Errorf("operation %q at %s is served by process %s already", operation, s.path, other.process)
			}
		}
	}
	older := d.services
	d.services = slices.Clone(w.services)
	d.add(older, w.Program.Name)
	return nil
}

// fillIn adds the services of an older version.
func (d *directory) fillIn(w *wiring) { d.add(w.services, w.Program.Name) }

// add appends services, but for those of the given process that would never be
// reached.
func (d *directory) add(services []*service, process tree.Name) {
	newer := d.services
	for _, s := range services {
		if s.process != process || !covered(s, newer) {
			d.services = append(d.services, s)
		}
	}
}

func covered(s *service, by []*service) bool {
	for operation := range s.routes {
		if !slices.ContainsFunc(by, func(t *service) bool {
			return t.routes[operation] != nil && t.path == s.path && t.portType() == s.portType() &&
				(t.process == s.process || !t.alias && !t.sharesWith(s))
		}) {
			return false
		}
	}
	return true
}

// routesOf returns the first of some services that takes an operation, and its
// routes, followed by those of each other process that shares it.
func routesOf(services []*service, portType tree.Name, operation string) (first *service, routes []*vm.Route) {
	for i, s := range services {
		switch own := s.routes[operation]; {
		case own == nil || s.portType() != portType:
		case first == nil:
			first, routes = s, slices.Clip(own)
		case first.sharesWith(s) && !slices.ContainsFunc(services[:i], func(t *service) bool {
			return t.process == s.process && t.routes[operation] != nil
		}):
			routes = append(routes, own...)
		}
	}
	return first, routes
}

// provider returns the service that a partner's port stands for, or nil: the
// one of the same WSDL port or, if the partner has none, of the same port type.
func (d *directory) provider(partner *soap.Port) *service {
	for _, s := range d.services {
		want, have := partner.Declared(), s.port.Declared()
		if s.portType() == partner.PortType().Name && s.portType() != flow.PortType() &&
			(want == nil || have != nil && have.Name == want.Name && have.Service.Name == want.Service.Name) {
			return s
		}
	}
	return nil
}
