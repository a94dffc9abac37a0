package app

import (
	"net"
	"net/netip"
	"net/url"
	"strings"
	"testing"
)

func admits(entry, address string) bool { return allowList{parsePattern(entry)}.check(address) == nil }

func TestEntryAdmitsOnlyWhatItNames(t *testing.T) {
	for _, c := range []struct {
		entry, address string
		want           bool
	}{
		{"wiki.example", "http://WIKI.example", true},
		{"m\u00fcnchen.example", "http://M\u00dcNCHEN.example", true},
		{"wiki.example", "http://w\u0130ki.example", false},
		{"*.wiki.example", "http://a.w\u0130ki.example", false},
		{"*", "urn:partner", true},
		{"", "urn:partner", false},
		{"[]", "urn:partner", false},
	} {
		if got := admits(c.entry, c.address); got != c.want {
			t.Errorf("%q under %q: admitted is %v", c.address, c.entry, got)
		}
	}
}

// FuzzAllow holds that an entry admits only a host that it spells out, and that
// an operator who adds what a refusal names is rid of the refusal.
func FuzzAllow(f *testing.F) {
	for _, c := range [][2]string{
		{"partner.example", "https://Partner.example/a"},
		{"partner.example", "http://partner.example@other.example/"},
		{"*.example.org:8443", "https://a.b.example.org:8443"},
		{"*.example.org", "http://notexample.org"},
		{"https://partner.example/a", "http://partner.example:443"},
		{"192.0.2.0/24", "http://192.0.2.7:81"},
		{"[2001:db8::/32]:80", "http://[2001:db8::1]"},
		{"[2001:db8::1]", "queue://[2001:DB8::1]"},
		{"wiki.example", "http://w\u0130ki.example"},
		{"*", "urn:partner"},
		{" ", "urn:partner"},
	} {
		f.Add(c[0], c[1])
	}
	f.Fuzz(func(t *testing.T, entry, address string) {
		p, admitted := parsePattern(entry), admits(entry, address)
		u, err := url.Parse(strings.TrimSpace(address))
		if err != nil || u.Hostname() == "" {
			if admitted != (p == hostPattern{host: "*"}) {
				t.Errorf("%q has no host, and under %q admitted is %v", address, entry, admitted)
			}
			return
		}
		if admitted && (!covers(p.host, u.Hostname()) || p.port != "" && u.Port() != "" && p.port != u.Port()) {
			t.Errorf("%q admits %q", entry, address)
		}
		if !admits(address, address) {
			t.Errorf("%q does not admit itself", address)
		}
		// No host can be reached whose name has a bracket or a space.
		if at, _ := hostOf(address); strings.TrimSpace(at.host) == at.host && !strings.ContainsAny(at.host, "[]") {
			if advice := net.JoinHostPort(at.host, at.port); !admits(advice, address) {
				t.Errorf("%q does not admit %q", advice, address)
			}
		}
	})
}

// covers compares label by label, where the product compares texts.
func covers(pattern, host string) bool {
	if network, err := netip.ParsePrefix(pattern); err == nil {
		ip, _ := netip.ParseAddr(host)
		return network.Contains(ip)
	}
	want, got := strings.Split(pattern, "."), strings.Split(host, ".")
	if want[0] == "*" && len(got) >= len(want) {
		want, got = want[1:], got[len(got)-len(want)+1:]
	}
	return strings.EqualFold(strings.Join(want, "."), strings.Join(got, "."))
}
