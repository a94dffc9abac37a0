package config

import (
	"errors"
	"time"
)

// Partner says how partners are called.
type Partner struct {
	Timeout    time.Duration `yaml:"timeout" doc:"How long a partner may take to answer one try."`
	Retries    *int          `yaml:"retries" min:"0" doc:"How often a failed call is tried again."`
	Backoff    time.Duration `yaml:"backoff" doc:"The wait before the first retry. It doubles for each one after."`
	MaxBackoff time.Duration `yaml:"max_backoff" doc:"The longest wait before a retry."`
	OnFailure  string        `yaml:"on_failure" enum:"fault,park" doc:"Whether a call whose retries are spent raises tt:partnerFailure or waits for an operator."`
	Redeliver  string        `yaml:"redeliver" enum:"always,never" doc:"With never, a call that may have arrived is parked rather than sent again."`
	Session    *bool         `yaml:"session" doc:"Keep cookies and a connection for each value of the invokes' correlation sets."`
	Headers    Headers       `yaml:"headers" doc:"HTTP headers for every call."`
	Proxy      URL           `yaml:"proxy" doc:"The HTTP proxy to call through, if not the one that HTTP_PROXY or HTTPS_PROXY names."`
	Auth       *Credentials  `yaml:"auth"`
	TLS        *ClientTLS    `yaml:"tls"`
}

// HasSession reports whether the partner is stateful.
func (p Partner) HasSession() bool { return p.Session != nil && *p.Session }

// Link is the settings of one partner link.
type Link struct {
	Address URL `yaml:"address" doc:"Where the partner is, if not where its WSDL says."`
	Partner `yaml:",inline"`
}

// Credentials are what a partner is given: a user and password, or a token. Empty
// ones undo those of the process or the engine.
type Credentials struct {
	User     string `yaml:"user" doc:"The name for basic authentication."`
	Password Secret `yaml:"password" doc:"The password for basic authentication."`
	Token    Secret `yaml:"token" doc:"A bearer token."`
}

// Check refuses credentials that are of both kinds, or half of one.
func (c *Credentials) Check() error {
	switch {
	case c.Token.IsSet() && (c.User != "" || c.Password.IsSet()):
		return errors.New("give either a user and password or a token, not both")
	case (c.User != "") != c.Password.IsSet():
		return errors.New("basic authentication needs both user and one of password_env and password_file")
	}
	return nil
}

// User is someone who may call the served processes.
type User struct {
	Password Secret `yaml:"password" doc:"The password, for basic authentication or a WS-Security UsernameToken."`
	Token    Secret `yaml:"token" doc:"A bearer token."`
}

// Check refuses a user who could never be recognised.
func (u *User) Check() error {
	if !u.Password.IsSet() && !u.Token.IsSet() {
		return errors.New("a user needs one of password_env, password_file, token_env and token_file")
	}
	return nil
}
