package app

import (
	"cmp"
	"slices"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/wire/httpbinding"
	"github.com/tutti/tutti/internal/wire/soap"
)

// port compiles the binding of a role: at the WSDL port that its plan prescribes,
// if that is one that can be used.
func (w *wiring) port(role *vm.Port) (*soap.Port, error) {
	plan := w.Plan.Role(role)
	at := plan.Port
	if at != nil && !soap.IsBound(at) {
		at = nil
	}
	port, err := soap.NewPort(w.Interfaces, role.Type, at)
	switch {
	case err != nil:
		return nil, err
	case !role.Served && plan.Port != nil && httpbinding.Binds(plan.Port.Binding):
		err = w.useREST(role, plan.Port)
	default:
		err = w.wireREST(role, port)
	}
	if err != nil {
		return nil, err
	}
	return port.WithManners(plan.Manners)
}

// planOf returns the plan of a partner. Where that is, and how it is reached, the
// newest version of the process decides for them all.
func (d *directory) planOf(w *wiring, role *vm.Port) deploy.Role {
	plan := w.Plan.Role(role)
	i := slices.IndexFunc(d.services, func(s *service) bool { return s.process == w.Program.Name })
	if i < 0 || plan.Service.Local == "" {
		return plan
	}
	for _, port := range d.services[i].program.Ports {
		if newest := d.services[i].plan.Role(port); !port.Served && port.Link == role.Link && newest.Service == plan.Service {
			plan.Address, plan.Partner, plan.LocalTimeout = newest.Address, newest.Partner, newest.LocalTimeout
		}
	}
	return plan
}

// providerOf returns the service that a role of w stands for, or nil. A service
// that a plan prescribes is known by its name alone.
func (d *directory) providerOf(w *wiring, role *vm.Port) *service {
	plan := w.Plan.Role(role)
	if plan.Remote {
		return nil
	}
	for _, s := range d.services {
		if plan.Service.Local != "" && s.role.Service == plan.Service && s.portType() == role.Type.Name {
			return s
		}
	}
	s := d.provider(w.ports[role.Index])
	if s != nil && plan.Service.Local != "" && s.role.Service.Local != "" {
		return nil
	}
	return s
}

// planned returns the settings of a process: those of its plan, and over them the
// configuration's.
func (a *App) planned(w *wiring, d *directory) config.Process {
	s := a.settings(w.Program.Name)
	s.Options = config.Overlay(w.Plan.Settings, s.Options)
	links := map[string]config.Link{}
	for _, role := range w.Program.Ports {
		if role.Served {
			continue
		}
		plan := d.planOf(w, role)
		link := config.Link{Partner: plan.Partner}
		if d.providerOf(w, role) == nil {
			link.Address = config.NewURL(plan.Address)
		} else {
			link.Timeout = cmp.Or(plan.LocalTimeout, link.Timeout)
		}
		links[role.Link] = config.Overlay(link, s.Link(role.Link))
	}
	s.Links = links
	return s
}

// planRecovery gives p what its plan says of calls that fail, or must not be local.
func (a *App) planRecovery(w *wiring, p *engine.Process) {
	configured := a.settings(w.Program.Name)
	p.Remote = make([]bool, len(w.Program.Ports))
	for i, role := range w.Program.Ports {
		p.Recovery[i].DeclaredOnly, p.Remote[i] = w.Plan.Role(role).DeclaredOnly, w.Plan.Role(role).Remote
	}
	for _, call := range w.Plan.Calls {
		i := slices.IndexFunc(w.Program.Ports, func(role *vm.Port) bool { return !role.Served && role.Link == call.Link })
		if i < 0 {
			continue
		}
		if p.ActivityRecovery == nil {
			p.ActivityRecovery = map[int]engine.Recovery{}
		}
		p.ActivityRecovery[call.Activity] = withLink(withLink(p.Recovery[i], config.Link{Partner: call.Policy}), configured.Link(call.Link))
	}
}
