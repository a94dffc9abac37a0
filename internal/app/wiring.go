package app

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/wire/soap"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// CodeCannotServe is the code of a finding about a definition that compiles,
// but cannot be put on the wire.
const CodeCannotServe = "cannot-serve"

// A wiring is a definition with the binding of each of its ports.
type wiring struct {
	*deploy.Definition
	// ports goes by vm.Port.Index.
	ports    []*soap.Port
	services []*service
	// rest has, by the same index, the partners that are not called by SOAP.
	rest map[int]restPort
}

// Check reports what would keep a definition from being served on its own.
func Check(d *deploy.Definition) diag.List {
	if _, err := wire(d); err != nil {
		return diag.List{finding(d, err)}
	}
	return nil
}

func finding(d *deploy.Definition, err error) diag.Diagnostic {
	if _, placed := errors.AsType[*tree.Error](err); !placed {
		err = d.Source.Errorf(d.Source.Root(), "%v", err)
	}
	return deploy.Finding(d.Source.Name, CodeCannotServe, err)
}

func wire(d *deploy.Definition) (*wiring, error) {
	w := &wiring{Definition: d}
	for _, role := range d.Program.Ports {
		port, err := w.port(role)
		if err != nil {
			return nil, err
		}
		w.ports = append(w.ports, port)
		if len(role.Routes) == 0 {
			continue
		}
		plan := w.Plan.Role(role)
		w.serve(role, port, w.path(role, port), false)
		for _, alias := range plan.Aliases {
			w.serve(role, port, alias, true)
		}
		for _, sibling := range w.siblings(port) {
			if sibling, err := sibling.WithManners(plan.Manners); err == nil && plan.Path == "" {
				w.serve(role, sibling, w.path(role, sibling), false)
			}
		}
	}
	return w, nil
}

// siblings returns the other SOAP ports of the same service and port type, such
// as one for SOAP 1.2. Those of another service belong to someone else.
func (w *wiring) siblings(p *soap.Port) []*soap.Port {
	var ports []*soap.Port
	for _, at := range w.Interfaces.Ports(p.PortType()) {
		if first := p.Declared(); first == nil || at == first || at.Service != first.Service {
			continue
		}
		if port, err := soap.NewPort(w.Interfaces, p.PortType(), at); err == nil && at.Binding.Protocol != wsdl.NotSOAP {
			ports = append(ports, port)
		}
	}
	return ports
}

// serve offers the routes of a role at a port. Partner links of one port type
// share it, and a message is then for whichever of them is listening.
func (w *wiring) serve(role *vm.Port, port *soap.Port, path string, alias bool) {
	var s *service
	for _, other := range w.services {
		if other.path == path && other.port.PortType() == role.Type && other.port.Declared() == port.Declared() {
			s = other
		}
	}
	if s == nil {
		s = &service{
			process: w.Program.Name, program: w.Program, interfaces: w.Interfaces,
			path: path, port: port, routes: map[string][]*vm.Route{},
			plan: &w.Plan, role: w.Plan.Role(role), alias: alias,
		}
		w.services = append(w.services, s)
	}
	for _, r := range role.Routes {
		s.routes[r.Operation.Name] = append(s.routes[r.Operation.Name], r)
	}
}

// path returns where a role is served: where its plan says, at the path of its
// port's address, or else at /process/link.
func (w *wiring) path(role *vm.Port, port *soap.Port) string {
	return cmp.Or(w.Plan.Role(role).Path, deploy.PathOf(port.Address()), "/"+w.Program.Name.Local+"/"+role.Link)
}

func cleanPath(path string) string {
	if len(path) > 1 {
		return strings.TrimSuffix(path, "/")
	}
	return path
}
