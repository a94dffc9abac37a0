package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/wire/httpbinding"
	"github.com/tutti/tutti/internal/wire/soap"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// A restPort is a partner's port that has the HTTP binding.
type restPort struct {
	*httpbinding.Port
	address string
}

// wireREST notes the HTTP binding of a partner, if the WSDL offers that and no
// SOAP port.
func (w *wiring) wireREST(role *vm.Port, port *soap.Port) error {
	if role.Served || port.Declared() != nil {
		return nil
	}
	choices := slices.Clone(w.Interfaces.Ports(role.Type))
	bindings := w.Interfaces.Bindings(role.Type)
	if !slices.ContainsFunc(bindings, func(b *wsdl.Binding) bool { return b.Protocol != wsdl.NotSOAP }) {
		for _, b := range bindings {
			choices = append(choices, &wsdl.Port{Binding: b})
		}
	}
	if i := slices.IndexFunc(choices, func(p *wsdl.Port) bool { return httpbinding.Binds(p.Binding) }); i >= 0 {
		return w.useREST(role, choices[i])
	}
	return nil
}

// useREST has a partner called at a port for whose binding [httpbinding.Binds] holds.
func (w *wiring) useREST(role *vm.Port, at *wsdl.Port) error {
	compiled, err := httpbinding.NewPort(w.Interfaces, at.Binding)
	if w.rest == nil {
		w.rest = map[int]restPort{}
	}
	w.rest[role.Index] = restPort{compiled, at.Address}
	return err
}

// bindREST puts the HTTP binding behind a partner's port, if it has one.
func (a *App) bindREST(w *wiring, p *engine.Process, role *vm.Port, settings config.Process) {
	port, ok := w.rest[role.Index]
	if !ok {
		return
	}
	link := settings.Link(role.Link)
	// Before the WSDL's comes the address of a process of this engine.
	address := cmp.Or(link.Address.Reveal(), p.Addresses[role.Index], port.address)
	through := a.partnerClient(role.Link, link, address)
	b := restBinding{
		httpbinding.Client{Port: port.Port, HTTP: through, Limits: a.options.messageLimits(), Validate: settings.ValidatesPartners()},
		newDestination(address),
	}
	p.Addresses[role.Index], p.Bindings[role.Index] = b.shown, b
	if link.HasSession() {
		p.Bindings[role.Index] = a.stateful(p, role, b.open)
	}
}

type restBinding struct {
	client httpbinding.Client
	destination
}

func (b restBinding) Call(ctx context.Context, call vm.Call, id string) (*value.Message, error) {
	return b.client.Call(ctx, call.Operation, b.target(call.Address), call.Message, id)
}

func (b restBinding) open(context.Context) (conversation, error) {
	b.client.HTTP = b.client.HTTP.Session()
	return conversation{b, b.client.HTTP.Close}, nil
}
