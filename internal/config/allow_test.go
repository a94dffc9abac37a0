package config

import (
	"strings"
	"testing"
)

func TestAllowTakesOnlyEntriesThatCanMatch(t *testing.T) {
	parse := func(entry string) error {
		_, err := Parse("tutti.yaml", []byte("allow:\n  - a.example\n  - '"+entry+"'\n"))
		return err
	}
	for _, entry := range []string{
		"*", "*:443", "localhost:8080", "A_b.example.", "münchen.example", "*.example.org:8443", "10.1.0.0/16", "10.1.0.0/16:80", "192.0.2.1",
		"::1", "[::1]", "[::1]:80", "2001:db8::/32", "[2001:db8::/32]:80", "https://a.example/", "https://*.example.org:8443", "queue://orders",
	} {
		if err := parse(entry); err != nil {
			t.Errorf("%s: %v", entry, err)
		}
	}
	for _, entry := range []string{
		"", "[]", "10.1.0.0/33", "10.1/16", "10.1.0.256", "10.1.0.1-9", "10.1.*", "a.example.com/api", "a.example:80/api", "*example.com", "a.*.com",
		".example.com", "a.example b.example", "a.example,b.example", "me@a.example", ":80", "a.example:", "a.example:*", "a.example:0",
		"a.example:080", "a.example:65536", "a.example:https", "https://", "https://a.example/api", "https://a.example?q", "https://me:hush@a.example",
	} {
		if err := parse(entry); err == nil || !strings.HasPrefix(err.Error(), "tutti.yaml:3:5: allow: ") || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v", entry, err)
		}
	}
}
