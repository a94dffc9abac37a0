// Package idempotency is how the JSON routes of processes and of flows take the
// header Idempotency-Key, so that they take it alike. The engine remembers the keys.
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

// Header is the name of the header.
const Header = "Idempotency-Key"

// maxKey bounds a key, as it is bounded in SOAP.
const maxKey = 1024

var errTooLong = fmt.Errorf("the %s is longer than the limit of %d bytes", Header, maxKey)

// Key returns the key of a request without its quotes, or "" if it has none.
func Key(h http.Header) (string, error) {
	key := strings.Trim(h.Get(Header), `" `)
	if len(key) > maxKey {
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
