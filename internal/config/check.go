package config

import (
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
)

// Check returns, as [Errors], what is wrong between the sections of c, or with
// its addresses.
func (c *Config) Check() error {
	var errs Errors
	if _, _, err := net.SplitHostPort(c.Listen); c.Listen != "" && err != nil {
		errs = append(errs, c.ErrorAt(fmt.Sprintf("listen: %q is not an address such as 127.0.0.1:8080 or :8080", c.Listen), "listen"))
	}
	if c.PublicURL != "" && !isHTTP(c.PublicURL) {
		errs = append(errs, c.ErrorAt(fmt.Sprintf("public_url: %q is not a URL such as https://bpel.example.com", Redact(c.PublicURL)), "public_url"))
	}
	errs = slices.Concat(errs, c.checkUsers(), c.checkCallers(c.Callers, "callers"), c.checkURLs(c.Options), c.checkAllow())
	for _, name := range slices.Sorted(maps.Keys(c.Processes)) {
		p := c.Processes[name]
		errs = append(errs, c.checkCallers(p.Callers, "processes", name, "callers")...)
		errs = append(errs, c.checkURLs(p.Options, "processes", name)...)
		for _, link := range slices.Sorted(maps.Keys(p.Links)) {
			errs = append(errs, c.checkURL(p.Links[link].Address, "processes", name, "links", link, "address")...)
			errs = append(errs, c.checkURL(p.Links[link].Proxy, "processes", name, "links", link, "proxy")...)
		}
	}
	return errs.Err()
}

func (c *Config) checkURLs(o Options, keys ...string) Errors {
	return append(c.checkURL(o.Fallback, append(keys, "fallback")...), c.checkURL(o.Partners.Proxy, append(keys, "partners", "proxy")...)...)
}

func (c *Config) checkURL(u URL, keys ...string) Errors {
	if !u.IsSet() || isHTTP(u.Reveal()) {
		return nil
	}
	return Errors{c.ErrorAt(fmt.Sprintf("%s: %q is not an http or https URL", keys[len(keys)-1], u), keys...)}
}

func isHTTP(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}

func (c *Config) checkUsers() (errs Errors) {
	owners := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(c.Users)) {
		token := c.Users[name].Token.Reveal()
		switch {
		case name == "" || name == Anyone || strings.Contains(name, ":"):
			errs = append(errs, c.ErrorAt(fmt.Sprintf("a user's name cannot be empty, be %q or hold a colon", Anyone), "users", name))
		case token != "" && owners[token] != "":
			errs = append(errs, c.ErrorAt(fmt.Sprintf("users %s and %s have the same token", owners[token], name), "users", name))
		}
		owners[token] = name
	}
	return errs
}

func (c *Config) checkCallers(callers []string, keys ...string) (errs Errors) {
	known := append(slices.Collect(maps.Keys(c.Users)), Anyone)
	for _, name := range callers {
		if !slices.Contains(known, name) {
			errs = append(errs, c.ErrorAt(fmt.Sprintf("callers: no user is named %q%s", name, hint(name, known)), keys...))
		}
	}
	return errs
}
