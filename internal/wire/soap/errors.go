package soap

import (
	"errors"
	"time"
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

// What is known of a failed [Client.Call], for [errors.Is]. With neither, the
// partner may well have acted on the request.
var (
	// ErrNotSent means that no byte of the request left: the partner has
	// certainly not seen it.
	ErrNotSent = errors.New("the request was not sent")
	// ErrStaleConnection means that the request went into a kept-alive
	// connection that then closed without a byte of answer. Most likely the
	// partner had just closed it and read nothing, but that is not certain. A
	// caller that may deliver twice can try again at once.
	ErrStaleConnection = errors.New("the partner closed a kept-alive connection without answering")
)
