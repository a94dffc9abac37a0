package soap

import (
	"time"

	"github.com/tutti/tutti/internal/wire/partner"
)

// SenderError is a [Handler]'s refusal of a request that would fail again as it
// is. The caller gets a Client fault with its text.
type SenderError struct{ Err error }

func (e *SenderError) Error() string { return e.Err.Error() }
func (e *SenderError) Unwrap() error { return e.Err }

// UnavailableError is a [Handler]'s refusal of a request that may be sent
// again, as after an overload or a failed commit. The caller gets status 503
// and a Server fault with its text.
type UnavailableError struct {
	Err error
	// RetryAfter is rounded up to whole seconds, and to at least one.
	RetryAfter time.Duration
}

func (e *UnavailableError) Error() string { return e.Err.Error() }
func (e *UnavailableError) Unwrap() error { return e.Err }

// TimeoutError says that a [Handler] stopped waiting for the answer to a
// request, which may still take effect. The caller gets a Server fault that
// says so, with its text.
type TimeoutError struct{ Err error }

func (e *TimeoutError) Error() string { return "timed out: " + e.Err.Error() }
func (e *TimeoutError) Unwrap() error { return e.Err }

// ServerError is any other failure of a [Handler] whose text the caller may
// read, in a Server fault.
type ServerError struct{ Err error }

func (e *ServerError) Error() string { return e.Err.Error() }
func (e *ServerError) Unwrap() error { return e.Err }

// What is known of a failed [Client.Call], for [errors.Is].
var (
	ErrNotSent         = partner.ErrNotSent
	ErrStaleConnection = partner.ErrStaleConnection
)
