package config

import (
	"regexp"
)

const hidden = "xxxxx" // as net/url has it

// Secret is a password or token. The key "k" of such a field is written as k_env,
// naming an environment variable, or as k_file. However it is printed, logged or
// marshalled, it shows nothing.
type Secret struct {
	// fmt prints an unexported field without asking its methods, but does not
	// follow a pointer there.
	value *string
}

// NewSecret returns a secret for a configuration that is made in Go.
func NewSecret(value string) Secret {
	if value == "" {
		return Secret{}
	}
	return Secret{&value}
}

// IsSet reports whether there is a secret.
func (s Secret) IsSet() bool { return s.value != nil }

// Reveal returns the secret, or "" if there is none.
func (s Secret) Reveal() string {
	if s.value == nil {
		return ""
	}
	return *s.value
}

func (s Secret) String() string { return hidden }

// MarshalText hides the secret.
func (s Secret) MarshalText() ([]byte, error) { return []byte(hidden), nil }

// URL is an address that may hold a password. The key "k" of such a field is
// written as it is, or as for a [Secret]. It is printed as by [Redact].
type URL struct{ secret Secret }

// NewURL returns a URL for a configuration that is made in Go.
func NewURL(address string) URL { return URL{NewSecret(address)} }

// IsSet reports whether there is a URL.
func (u URL) IsSet() bool { return u.secret.IsSet() }

// Reveal returns the whole URL, or "" if there is none.
func (u URL) Reveal() string { return u.secret.Reveal() }

func (u URL) String() string { return Redact(u.Reveal()) }

// MarshalText hides any password.
func (u URL) MarshalText() ([]byte, error) { return []byte(u.String()), nil }

// Headers are HTTP headers. The key "k" of such a field has their values, and
// k_env and k_file have where to find them.
type Headers map[string]Secret

// These do not parse, since a URL with an unescaped password cannot be parsed,
// and is the one most likely to be quoted in an error.
var (
	userPassword  = regexp.MustCompile(`(?s)^([^/]*//[^:/]*:).*@`)
	barePassword  = regexp.MustCompile(`(?s)^([^:/]*:)(?:[^/].*)?@`) // with no scheme
	namedPassword = regexp.MustCompile(`(?i)((?:password|passwd|pwd|secret|token|key|sig|signature)\s*=\s*)(?:'[^']*'|[^&\s]*)`)
)

// Redact returns a URL or connection string without its password, or the value
// of any parameter that is named like a secret.
func Redact(address string) string {
	address = userPassword.ReplaceAllString(address, "${1}"+hidden+"@")
	address = barePassword.ReplaceAllString(address, "${1}"+hidden+"@")
	return namedPassword.ReplaceAllString(address, "${1}"+hidden)
}
