package config

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// checkAllow refuses an entry that would match nothing, or more than it says.
func (c *Config) checkAllow() (errs Errors) {
	items := YAML{c.root}.Get("allow").Items()
	for i, entry := range c.Allow {
		if err := checkAllowed(strings.TrimSpace(entry)); err != nil {
			var at YAML
			if i < len(items) {
				at = items[i]
			}
			errs = append(errs, at.Errorf("allow: %q %v", Redact(entry), err))
		}
	}
	return errs
}

func checkAllowed(entry string) error {
	host, port, err := net.SplitHostPort(entry)
	switch {
	case strings.Contains(entry, "://"):
		u, err := url.Parse(entry)
		if err != nil || u.User != nil || u.Path != "" && u.Path != "/" || strings.ContainsAny(entry, "?#") {
			return errors.New("is not a URL of just a scheme, a host and a port: an entry admits every path")
		}
		host, port = u.Hostname(), u.Port()
	case err == nil:
		if port == "" {
			return errPort
		}
	case strings.HasPrefix(entry, "[") && strings.HasSuffix(entry, "]"):
		host = entry[1 : len(entry)-1]
	default:
		host = entry
	}
	// Ports are compared as texts.
	if n, err := strconv.ParseUint(port, 10, 16); port != "" && (err != nil || n == 0 || port[0] == '0') {
		return errPort
	}
	return checkAllowedHost(host)
}

var (
	errPort = errors.New("has no port from 1 to 65535 after its colon")

	allowedName = regexp.MustCompile(`^(\*\.)?([\pL\pM\pN_-]+\.)*[\pL\pM\pN_-]+\.?$`)
	// endsInNumber matches what can only be meant as an IPv4 address.
	endsInNumber = regexp.MustCompile(`(^|\.)[0-9]+(-[0-9]+)?\.?$`)
)

func checkAllowedHost(host string) error {
	_, errAddress := netip.ParseAddr(host)
	_, errNetwork := netip.ParsePrefix(host)
	switch {
	case host == "*", errAddress == nil, errNetwork == nil, allowedName.MatchString(host) && !endsInNumber.MatchString(host):
		return nil
	case strings.Contains(host, "/"):
		return errors.New("is not a network such as 10.1.0.0/16, and a host takes no path")
	}
	return errors.New("is not a host such as partner.example.com, *.example.org:8443 or 10.1.0.0/16")
}
