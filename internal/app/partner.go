package app

import (
	"cmp"
	"context"
	"net/url"

	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/wire/partner"
	"github.com/tutti/tutti/internal/wire/soap"
)

// process gives each port of a definition its address and binding.
func (a *App) process(w *wiring, d *directory) *engine.Process {
	p := &engine.Process{
		Program: w.Program, Hash: w.Hash, Archive: w.Archive,
		Addresses: make([]string, len(w.ports)), Bindings: make([]engine.Binding, len(w.ports)),
	}
	settings := a.planned(w, d)
	a.configure(p, settings)
	a.planRecovery(w, p)
	for i, role := range w.Program.Ports {
		port := w.ports[i]
		if role.Served {
			p.Addresses[i] = a.address(w.path(role, port))
			continue
		}
		link, address := settings.Link(role.Link), port.Address()
		if _, rest := w.rest[i]; rest {
			address = ""
		}
		if s := d.providerOf(w, role); s != nil {
			address = a.address(s.path)
		}
		b := a.newSOAPBinding(settings, role.Link, port, cmp.Or(link.Address.Reveal(), address))
		p.Addresses[i], p.Bindings[i] = b.shown, b
		if link.HasSession() {
			p.Bindings[i] = a.stateful(p, role, b.open)
		}
		a.bindREST(w, p, role, settings)
		a.bindWorkbench(p, role, link)
		a.bindGo(w, p, role)
	}
	a.bindFlows(w, p)
	a.addressMocks(p)
	a.guardAddresses(w, p)
	return p
}

// address returns the URL that is given out for a path.
func (a *App) address(path string) string {
	return cmp.Or(a.options.PublicURL, a.options.ListenURL) + escapePath(path)
}

func escapePath(path string) string { return (&url.URL{Path: path}).EscapedPath() }

// addresses returns every URL that means a service of this engine.
func (a *App) addresses(s *service) []string {
	return []string{a.address(s.path), a.options.ListenURL + escapePath(s.path), s.port.Address()}
}

// local finds the routes of a call that is for a process of this engine.
func (a *App) local(address string, call vm.Call) []*vm.Route {
	_, routes := routesOf(a.directory.Load().byAddress[address], call.Port.Type.Name, call.Operation.Name)
	return routes
}

// soapBinding calls a partner over HTTP.
type soapBinding struct {
	client *soap.Client
	http   *partner.Client
	port   *soap.Port
	destination
}

func (b *soapBinding) Call(ctx context.Context, call vm.Call, id string) (*value.Message, error) {
	return b.client.Call(ctx, b.port, call.Operation, b.target(call.Address), call.Message, id)
}

// open begins a session, which has a connection and cookies of its own.
func (b *soapBinding) open(context.Context) (conversation, error) {
	own := *b
	own.http = b.http.Session()
	own.client = b.client.Over(own.http)
	return conversation{&own, own.http.Close}, nil
}
