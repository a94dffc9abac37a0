package app

import "errors"

// ErrInvalid refuses a request from Go code for what it is, or for what it names.
var ErrInvalid = errors.New("the request is invalid")

// Invalid returns an [ErrInvalid] that has the text of its cause.
func Invalid(cause error) error { return invalidError{cause} }

type invalidError struct{ error }

func (e invalidError) Unwrap() []error { return []error{ErrInvalid, e.error} }
