package app

import (
	"net/url"
	"sync"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/wire/partner"
	"github.com/tutti/tutti/internal/wire/soap"
)

// partnerClient returns what carries the HTTP requests of a partner link that has
// an address of its own, or "".
func (a *App) partnerClient(name string, link config.Link, address string) *partner.Client {
	trusted := newTrust(address, a.options.Config.Allow)
	var warned sync.Once
	return a.partners.Guarded(link.Partner, func(target *url.URL) bool {
		ok := trusted.covers(target)
		if !ok {
			warned.Do(func() {
				a.options.Logger.Warn("an assigned address is called without the link's credentials and headers: to send them, name it under "+allowSetting,
					"link", name, "host", target.Host)
			})
		}
		return ok
	})
}

// messageLimits are those of requests, and of the replies of partners.
func (o *Options) messageLimits() soap.Limits {
	l := config.Overlay(config.Defaults().Limits, o.Config.Limits)
	return soap.Limits{MaxSize: int(l.MessageSize), MaxDepth: l.MessageDepth}
}

func (a *App) newSOAPBinding(settings config.Process, name string, port *soap.Port, address string) *soapBinding {
	through := a.partnerClient(name, settings.Link(name), address)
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
