package auth

import (
	"crypto/sha256"
	"crypto/subtle"

	"github.com/tutti/tutti/internal/config"
)

// Tokens are those that admit operators. One that is not set admits no one.
type Tokens struct{ Full, ReadOnly config.Secret }

// Access is what an operator may do. Each level includes those before it.
type Access int

// The levels of access.
const (
	NoAccess Access = iota
	ReadAccess
	FullAccess
)

// Access returns what a token allows.
func (t Tokens) Access(token string) Access {
	switch {
	case matches(t.Full, token):
		return FullAccess
	case matches(t.ReadOnly, token):
		return ReadAccess
	}
	return NoAccess
}

// matches compares digests, so that its time tells nothing of the secret's length.
func matches(secret config.Secret, given string) bool {
	a, b := sha256.Sum256([]byte(secret.Reveal())), sha256.Sum256([]byte(given))
	return secret.IsSet() && subtle.ConstantTimeCompare(a[:], b[:]) == 1
}
