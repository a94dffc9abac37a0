package app

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/wire/partner"
	"github.com/tutti/tutti/internal/xml/tree"
)

// guardAddresses has each binding of p refuse an address that the process assigned
// and that is not allowed. A call to a process of this engine reaches no binding.
func (a *App) guardAddresses(w *wiring, p *engine.Process) {
	allowed := sync.OnceValue(func() allowList { return a.allowList(w, p) })
	for i, b := range p.Bindings {
		if b == nil {
			continue
		}
		p.Bindings[i] = engine.BindingFunc(func(ctx context.Context, call vm.Call, id string) (*value.Message, error) {
			if call.Address == p.Addresses[i] {
				call.Address = ""
			}
			if call.Address != "" {
				if err := allowed().check(call.Address); err != nil {
					return nil, fmt.Errorf("%w: %w", partner.ErrNotSent, err)
				}
			}
			return b.Call(ctx, call, id)
		})
	}
}

// An allowList has the hosts that a process may assign as a partner's address.
type allowList []hostPattern

// A hostPattern has a name, *, *.domain or a network, and a port unless any will do.
type hostPattern struct{ host, port string }

func (a *App) allowList(w *wiring, p *engine.Process) allowList {
	named := slices.Concat(p.Addresses, w.Addresses, urlsIn(nil, w.Source.Root()), []string{a.options.PublicURL, a.options.ListenURL})
	for _, service := range w.Interfaces.Services {
		for _, port := range service.Ports {
			named = append(named, port.Address)
		}
	}
	for _, role := range w.Program.Ports {
		named = append(named, w.Plan.Role(role).Address)
	}
	for _, process := range a.options.Config.Processes {
		for _, link := range process.Links {
			named = append(named, link.Address.Reveal())
		}
	}
	var list allowList
	for _, address := range named {
		if a.options.ListenURL == unlistened && strings.HasPrefix(address+"/", unlistened+"/") {
			continue
		}
		// A URL names one host, even if that looks like a pattern.
		if at, ok := hostOf(address); ok && !strings.Contains(at.host, "*") {
			list = append(list, at)
		}
	}
	for _, entry := range a.options.Config.Allow {
		list = append(list, parsePattern(entry))
	}
	return list
}

// unlistened is the ListenURL of an App that was given none. It names no server.
const unlistened = "http://localhost"

var urlPattern = regexp.MustCompile(`\bhttps?://[^\s'"<>]+`)

// urlsIn appends the URLs that a process spells out in its literals and expressions.
func urlsIn(urls []string, n *tree.Node) []string {
	switch {
	case n.Kind() == tree.TextNode:
		return append(urls, urlPattern.FindAllString(n.Text(), -1)...)
	case n.Name().Local == "documentation":
		return urls
	case n.Name().Local == "address":
		urls = append(urls, n.Get("location"))
	}
	for child := range n.Children() {
		urls = urlsIn(urls, child)
	}
	return urls
}

func hostOf(address string) (hostPattern, bool) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Hostname() == "" {
		return hostPattern{}, false
	}
	return hostOfURL(u), true
}

func hostOfURL(u *url.URL) hostPattern {
	usual := map[string]string{"http": "80", "https": "443"}
	return hostPattern{lowerHost(u.Hostname()), cmp.Or(u.Port(), usual[u.Scheme], u.Scheme)}
}

// lowerHost leaves the dotted capital I. Go lowers it to a plain i, but a name
// with it is looked up as another name (UTS #46), which anyone may own.
func lowerHost(host string) string {
	return strings.Map(func(r rune) rune {
		if r == '\u0130' {
			return r
		}
		return unicode.ToLower(r)
	}, host)
}

func parsePattern(entry string) hostPattern {
	if at, ok := hostOf(entry); ok {
		return at
	}
	entry = lowerHost(strings.TrimSpace(entry))
	if host, port, err := net.SplitHostPort(entry); err == nil {
		return hostPattern{host, port}
	}
	return hostPattern{host: strings.Trim(entry, "[]")}
}

func (p hostPattern) matches(at hostPattern) bool {
	if p.host == "" || p.port != "" && p.port != at.port {
		return false
	}
	if network, err := netip.ParsePrefix(p.host); err == nil {
		ip, err := netip.ParseAddr(at.host)
		return err == nil && network.Contains(ip)
	}
	return p.host == at.host || p.host == "*" || strings.HasPrefix(p.host, "*.") && strings.HasSuffix(at.host, p.host[1:])
}

func (l allowList) check(address string) error {
	at, ok := hostOf(address)
	if slices.ContainsFunc(l, func(p hostPattern) bool { return p.matches(at) }) {
		return nil
	}
	if !ok {
		return fmt.Errorf(`the process assigned an address with no host, which only "*" under %s admits`, allowSetting)
	}
	return fmt.Errorf("the process assigned an address at %.200q, which is not allowed: add that under %s", at.entry(), allowSetting)
}

// entry returns what admits a host. Where a scheme has no usual port, it stands in for one.
func (p hostPattern) entry() string {
	joined := net.JoinHostPort(p.host, p.port)
	switch {
	case p.port == "":
		return p.host
	case unicode.IsLetter(rune(p.port[0])):
		return p.port + "://" + strings.TrimSuffix(joined, ":"+p.port)
	}
	return joined
}

const allowSetting = `"allow" in tutti.yaml`
