package app

import (
	"net/url"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/wire/partner"
	"github.com/tutti/tutti/internal/wire/soap"
)

// partnerClient returns what carries the HTTP requests of a partner link.
func (a *App) partnerClient(link config.Link) *partner.Client { return a.partners.Client(link.Partner) }

// messageLimits are those of requests, and of the replies of partners.
func (o *Options) messageLimits() soap.Limits {
	l := config.Overlay(config.Defaults().Limits, o.Config.Limits)
	return soap.Limits{MaxSize: int(l.MessageSize), MaxDepth: l.MessageDepth}
}

func (a *App) newSOAPBinding(settings config.Process, link config.Link, port *soap.Port, address string) *soapBinding {
	through := a.partnerClient(link)
	client := soap.NewClient(soap.ClientOptions{Limits: a.options.messageLimits(), Validate: settings.ValidatesPartners(), HTTP: through})
	return &soapBinding{client: client, http: through, port: port, destination: newDestination(address)}
}

// A destination is the address of a partner link. A process sees it without its
// secrets, since from a variable they would get into events and messages.
type destination struct{ address, shown string }

func newDestination(address string) destination {
	d := destination{address, config.Redact(address)}
	if u, err := url.Parse(address); err == nil && d.shown != address {
		u.User, u.RawQuery = nil, config.Redact(u.RawQuery)
		d.shown = u.String()
	}
	return d
}

// target returns where a call goes, given the address that the process assigned, if any.
func (d destination) target(assigned string) string {
	if assigned == "" || assigned == d.shown {
		return d.address
	}
	return assigned
}
