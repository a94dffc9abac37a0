// Package idempotency is how SOAP, and the JSON routes of processes and of flows, take
// the header Idempotency-Key, so that they take it alike. The engine remembers the keys.
//
// It follows draft-ietf-httpapi-idempotency-key-header, but for two things: a key
// needs no quotes, and a repeat that comes before the first answer waits for it.
package idempotency

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tutti/tutti/internal/engine"
)

// Header is the name of the header, in canonical form.
const Header = "Idempotency-Key"

// MaxKey bounds a key, and any other id of a message, since those are stored and indexed.
const MaxKey = 1024

var errTooLong = fmt.Errorf("the %s is longer than the limit of %d bytes", Header, MaxKey)

// Key returns the key of a request without its quotes, or "" if it has none.
func Key(h http.Header) (string, error) {
	values := h[Header]
	if len(values) == 0 {
		return "", nil
	}
	key := strings.Trim(values[0], `" `)
	if len(key) > MaxKey {
		return "", errTooLong
	}
	return key, nil
}

// Refusal returns the status and the reason with which to refuse a request for its
// key, given an error of [Key] or of the engine. For any other error the status is 0.
func Refusal(err error) (status int, reason string) {
	switch {
	case errors.Is(err, errTooLong):
		return http.StatusBadRequest, errTooLong.Error()
	case errors.Is(err, engine.ErrReusedID):
		return http.StatusUnprocessableEntity, "the " + Header + " was already used for a different request"
	}
	return 0, ""
}
