// Package auth recognises the callers of served processes, and says which of
// them a process admits.
//
// The two are apart. A request's context carries who sent it, or why that is not
// known, and only a process that the request reaches refuses it: routes with
// credentials of their own are none of this package's business. A context with no
// caller did not come from the network, and is always admitted.
//
// Secrets are compared in constant time, and no error tells an unknown user from
// a wrong password.
package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/config"
)

// Refusal is why a caller is not admitted. The caller may read it.
type Refusal struct {
	// Status is 401, 403 or, if the caller could not be checked for now, 503.
	Status int
	Reason string
}

func (r *Refusal) Error() string { return r.Reason }

// SetHeader sets what HTTP demands beside the status.
func (r *Refusal) SetHeader(h http.Header) {
	switch r.Status {
	case http.StatusUnauthorized:
		h.Add("WWW-Authenticate", `Basic realm="tutti", charset="UTF-8"`)
		h.Add("WWW-Authenticate", `Bearer realm="tutti"`)
	case http.StatusServiceUnavailable:
		h.Set("Retry-After", fmt.Sprint(config.RetryAfter.Seconds()))
	}
}

// Caller is who sent a request: a user, or else a reason for being none.
type Caller struct {
	user    string
	refusal *Refusal
}

// Unknown returns a caller who is no user, for the reason given.
func Unknown(reason string) Caller { return Caller{refusal: &Refusal{http.StatusUnauthorized, reason}} }

const wrong = "the credentials are wrong"

type callerKey struct{}

// Context returns ctx for a request from c.
func (c Caller) Context(ctx context.Context) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// Admit returns the user who sent the request of ctx, or "" if none did. Its error
// is a [*Refusal]. Nil callers are all the users.
func Admit(ctx context.Context, callers []string) (user string, err error) {
	switch c, outside := ctx.Value(callerKey{}).(Caller); {
	case !outside, slices.Contains(callers, config.Anyone):
		return c.user, nil
	case c.refusal != nil:
		return "", c.refusal
	case callers != nil && !slices.Contains(callers, c.user):
		return "", &Refusal{http.StatusForbidden, fmt.Sprintf("user %q is not among the callers of this process", c.user)}
	default:
		return c.user, nil
	}
}

// Users are those who can be recognised. It is safe for concurrent use.
type Users struct {
	passwords map[string]config.Secret
	tokens    []bearer
	used      digests
}

type bearer struct {
	user string
	sum  [sha256.Size]byte
}

// NewUsers returns the users of a configuration.
func NewUsers(users map[string]config.User) *Users {
	u := &Users{passwords: map[string]config.Secret{}, used: digests{limit: config.MaxDigests}}
	for name, user := range users {
		u.passwords[name] = user.Password
		if user.Token.IsSet() {
			u.tokens = append(u.tokens, bearer{name, sha256.Sum256([]byte(user.Token.Reveal()))})
		}
	}
	return u
}

// Recognise returns the caller that a request's Authorization header names.
func (u *Users) Recognise(r *http.Request) Caller {
	if name, password, ok := r.BasicAuth(); ok {
		return u.ByPassword(name, password)
	}
	switch scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); {
	case scheme == "":
		return Unknown("credentials are needed: basic authentication, a bearer token or a WS-Security UsernameToken")
	case strings.EqualFold(scheme, "Bearer"):
		return u.byToken(strings.TrimSpace(token))
	}
	return Unknown("the Authorization header is neither Basic nor Bearer, or is malformed")
}

// ByPassword returns the caller with a name and password.
func (u *Users) ByPassword(name, password string) Caller {
	if !matches(u.passwords[name], password) {
		return Unknown(wrong)
	}
	return Caller{user: name}
}

func (u *Users) byToken(token string) Caller {
	c, sum := Unknown(wrong), sha256.Sum256([]byte(token))
	for _, b := range u.tokens {
		if subtle.ConstantTimeCompare(sum[:], b.sum[:]) == 1 {
			c = Caller{user: b.user}
		}
	}
	return c
}
