package deploy

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/bpel/dialect"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy/descriptor"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// A Plan is what the dialect and the descriptor of a process say of how it is
// served, and how it calls. The configuration wins over it. The zero value says nothing.
type Plan struct {
	// Settings has those of the process, and none of its partners'.
	Settings config.Options
	// Retired has the process deployed as retired, so that it starts no instance.
	Retired bool
	Calls   []Call
	// Properties are the descriptor's, for those who ask.
	Properties map[tree.Name]*tree.Node

	roles []Role
}

// A Call is an invoke that has a policy of its own for failures.
type Call struct {
	Activity int
	Link     string
	Policy   config.Partner
}

// Role returns the plan for one of the program's ports.
func (p *Plan) Role(port *vm.Port) Role {
	if p.roles == nil {
		return Role{}
	}
	return p.roles[port.Index]
}

// A Role is the plan for one side of a partner link.
type Role struct {
	// Service is zero, and Port nil, unless they are prescribed. A service that no
	// WSDL declares has no Port.
	Service tree.Name
	Port    *wsdl.Port
	Manners config.Manners

	// Path is where the role is served, if not at the usual place, and Aliases are
	// other paths that lead there.
	Path    string
	Aliases []string
	// Shared lets other processes serve the same, and each gets every message.
	Shared bool
	// Wait is how long a caller waits, unless zero.
	Wait time.Duration

	// Address replaces the one in the WSDL.
	Address string
	// Remote calls over the wire, even a process of this engine.
	Remote  bool
	Partner config.Partner
	// LocalTimeout replaces the Partner's for a call to a process of this engine.
	LocalTimeout time.Duration
	// DeclaredOnly makes a failure of a SOAP fault that the operation does not declare.
	DeclaredOnly bool
}

// odeManners are those of ODE on Axis2.
func odeManners() config.Manners {
	return config.Manners{
		Lenient: true, BindingStyle: true, NamedFaults: true, PassHeaders: true, FullAddressing: true,
		TimeoutSpace: "http://ode.apache.org", TimeoutCode: "Fault",
		TimeoutText: "Timeout or execution error when waiting for response to MEX: ",
	}
}

// planODE gives d what ODE does for every process, and then what its listing says.
func (d *Definition) planODE(hints dialect.Hints, l *listing) diag.List {
	p := &d.Plan
	p.roles = make([]Role, len(d.Program.Ports))
	for _, invoke := range hints.Invokes {
		p.Calls = append(p.Calls, Call{invoke.Activity, invoke.PartnerLink, policy(invoke.FailureHandling)})
	}
	for i, port := range d.Program.Ports {
		p.roles[i] = Role{Manners: odeManners(), DeclaredOnly: true, Partner: config.Partner{OnFailure: "park"}}
		if hints.CatchesFailure {
			p.roles[i].Partner.OnFailure = "fault"
		}
		for _, r := range port.Routes {
			r.ToAll = hints.RouteAll[dialect.Operation{PartnerLink: port.Link, Name: r.Operation.Name}]
		}
	}
	if l == nil {
		return nil
	}
	d.Program.Name, p.Retired, p.Properties = l.Name, l.Retired, l.Properties
	if p.Settings.Events.Level = l.Events; l.InMemory {
		p.Settings.InMemory = new(true)
	}
	r := diag.NewReporter(l.doc)
	var findings diag.List
	for _, link := range l.Links {
		findings = append(findings, d.planLink(r, l, link)...)
	}
	return append(findings, r.List()...)
}

func policy(h dialect.FailureHandling) config.Partner {
	delay := max(h.RetryDelay, time.Millisecond) // zero would mean the default
	p := config.Partner{Retries: &h.RetryFor, Backoff: delay, MaxBackoff: delay, OnFailure: "park"}
	if h.FaultOnFailure {
		p.OnFailure = "fault"
	}
	return p
}

func (d *Definition) planLink(r *diag.Reporter, l *listing, link descriptor.Link) diag.List {
	endpoint, findings := l.endpoints.For(link.Service, link.Port)
	var others []string
	found := false
	for i, port := range d.Program.Ports {
		if port.Link != link.Name || port.Served != link.Provided {
			others = append(others, port.Link)
			continue
		}
		role := &d.Plan.roles[i]
		found, role.Service, role.Port = true, link.Service, d.portOf(r, link, port.Type)
		if link.Provided {
			role.Shared, role.Wait = link.Shared, endpoint.Wait
			role.place(link.Port)
			continue
		}
		role.Address, role.Remote, role.LocalTimeout = cmp.Or(l.referenced(r, link), endpoint.Address), link.Remote, endpoint.LocalWait
		if role.Partner = config.Overlay(role.Partner, endpoint.Partner); link.Failure != nil {
			role.Partner = config.Overlay(role.Partner, policy(*link.Failure))
		}
		if endpoint.NoAddressing {
			role.Manners.NoAddressing, role.Manners.Withheld = true, dialect.SessionNamespaces()
		}
	}
	switch {
	case found:
	case slices.Contains(others, link.Name):
		r.Warnf(link.Node, descriptor.Code, "partner link %q has no role to %s; this is ignored", link.Name, link.Node.Name().Local)
	default:
		r.Errorf(link.Node, descriptor.Code, "process %s has no partner link %q%s", l.Type.Local, link.Name, r.Suggest(link.Name, slices.Values(others)))
	}
	return findings
}

// portOf returns the port that a link names, or nil with a warning.
func (d *Definition) portOf(r *diag.Reporter, link descriptor.Link, t *wsdl.PortType) *wsdl.Port {
	if link.Service.Local == "" {
		return nil
	}
	var nearest *wsdl.Port
	for _, p := range d.Interfaces.Ports(t) {
		switch {
		case p.Service.Name != link.Service:
		case p.Name == link.Port:
			return p
		case nearest == nil:
			nearest = p
		}
	}
	if nearest != nil {
		r.Warnf(link.Node, descriptor.Code, "service %s has no port %q; %s is taken for it", link.Service, link.Port, nearest.Name)
	} else {
		r.Warnf(link.Node, descriptor.Code, "no WSDL of the unit has a service %s for port type %s", link.Service, t.Name)
	}
	return nearest
}

// The paths under which ODE and WSO2 serve.
const (
	odePrefix  = "/ode/processes/"
	wso2Prefix = "/services/"
)

// place serves a role where ODE would. An address that ODE would refuse keeps its
// own path, and is also served by the name of its service, as WSO2 does.
func (role *Role) place(port string) {
	if role.Service.Local == "" {
		return
	}
	written := ""
	if role.Port != nil {
		written = PathOf(role.Port.Address)
	}
	paths := []string{written, wso2Prefix + role.Service.Local, odePrefix + role.Service.Local}
	switch _, tail, ok := strings.Cut(written, "/processes/"); {
	case ok:
		paths = []string{odePrefix + tail, written, paths[1]}
	case written == "":
		paths = []string{paths[2], paths[1]}
	case written == "/": // a designer's placeholder, such as http://www.example.org/
		paths[0], paths[1] = paths[1], paths[0]
	}
	role.Path = paths[0]
	for _, path := range paths {
		role.Aliases = append(role.Aliases, path, path+"."+port)
	}
	slices.Sort(role.Aliases)
	role.Aliases = slices.DeleteFunc(slices.Compact(role.Aliases), func(alias string) bool { return alias == role.Path })
}

// PathOf returns the path of a port's address with no slash at its end, or "" if
// that is no URL. The host is often a placeholder that no URL parser would take.
func PathOf(address string) string {
	_, rest, ok := strings.Cut(address, "://")
	_, rest, _ = strings.Cut(rest, "/")
	u, err := url.Parse("/" + strings.Trim(rest, "/ \t\r\n"))
	if !ok || err != nil {
		return ""
	}
	return cmp.Or(strings.TrimSuffix(u.Path, "/"), "/")
}
