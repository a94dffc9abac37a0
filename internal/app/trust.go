package app

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// A trust says where the credentials of a partner link may go. It is narrower than
// an [allowList], which has every partner: one must not be sent another's token.
type trust struct {
	own   *url.URL // or nil
	named []namedHost
}

// A namedHost is an entry under allow. Its scheme is "" if any will do.
type namedHost struct {
	scheme string
	hostPattern
}

func newTrust(address string, allow []string) trust {
	var t trust
	if u, err := url.Parse(strings.TrimSpace(address)); err == nil {
		t.own = u
	} else if scheme, rest, ok := strings.Cut(address, "://"); ok {
		// The path of a REST partner is a template, and need not be that of a URL.
		host, _, _ := strings.Cut(rest, "/")
		t.own, _ = url.Parse(scheme + "://" + host)
	}
	for _, entry := range allow {
		n := namedHost{hostPattern: parsePattern(entry)}
		if network, err := netip.ParsePrefix(n.host); n.host == "*" || err == nil && network.Bits() == 0 {
			continue
		}
		if scheme, _, ok := strings.Cut(strings.TrimSpace(entry), "://"); ok {
			n.scheme = strings.ToLower(scheme)
		}
		t.named = append(t.named, n)
	}
	return t
}

func (t trust) covers(target *url.URL) bool {
	if t.own != nil && t.own.Scheme == target.Scheme && (t.own.Host == target.Host || hostOfURL(t.own) == hostOfURL(target)) {
		return true
	}
	at := hostOfURL(target)
	return slices.ContainsFunc(t.named, func(n namedHost) bool { return (n.scheme == "" || n.scheme == target.Scheme) && n.matches(at) })
}
