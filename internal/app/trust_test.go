package app

import (
	"net/url"
	"testing"
)

func TestTrustCoversTheOwnOriginAndWhatIsNamed(t *testing.T) {
	for _, c := range []struct {
		own, entry, target string
		want               bool
	}{
		{"https://a.example/x", "", "https://A.example:443/y", true},
		{"https://a.example/x", "", "http://a.example:443/x", false},
		{"https://a.example/x", "", "https://a.example:8443/x", false},
		{"https://a.example/x", "", "https://a.example@b.example/x", false},
		{"https://*.example/x", "", "https://a.example/x", false},
		{"", "", "https://a.example", false},
		{"", "a.example", "http://a.example:81", true},
		{"", "*.example", "https://a.example", true},
		{"", "192.0.2.0/24", "http://192.0.2.1", true},
		{"", "https://a.example", "https://a.example/x", true},
		{"", "https://a.example", "http://a.example:443", false},
		{"", "*", "https://a.example", false},
		{"", "*:443", "https://a.example", false},
		{"", "0.0.0.0/0", "http://192.0.2.1", false},
	} {
		target, err := url.Parse(c.target)
		if err != nil {
			t.Fatal(err)
		}
		if got := newTrust(c.own, []string{c.entry}).covers(target); got != c.want {
			t.Errorf("%s for a link at %q, under %q: trusted is %v", c.target, c.own, c.entry, got)
		}
	}
}
