// Package operator is all that a person may see of an engine and do to it: find
// and describe instances, suspend, resume and terminate them, change variables,
// and repair failed activities and undelivered messages.
//
// It knows no transport. The management API, the library and the console are thin
// layers over it, and its types are what the API sends. It treats every language
// and store alike, keeps no state, and shows no masked variable or password.
// Every action may be repeated without harm.
package operator

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/vm"
)

// Operator acts on one engine. It is safe for concurrent use.
type Operator struct{ engine *engine.Engine }

// New returns the operator of an engine. That costs nothing.
func New(e *engine.Engine) Operator { return Operator{e} }

// The kinds of mistake, for [errors.Is]. Any other error is the engine's.
var (
	ErrNotFound = errors.New("not found")
	ErrInvalid  = errors.New("invalid")
	// ErrConflict refuses what cannot be done to an instance as it now is.
	ErrConflict = errors.New("conflict")
)

// A mistake is one of those kinds, in the words of its cause.
type mistake struct{ kind, cause error }

func (m *mistake) Error() string   { return m.cause.Error() }
func (m *mistake) Unwrap() []error { return []error{m.kind, m.cause} }

func invalidf(format string, args ...any) error {
	return &mistake{ErrInvalid, fmt.Errorf(format, args...)}
}

// classify gives an error its kind, if it is a mistake.
func classify(err error) error {
	switch {
	case errors.Is(err, engine.ErrNotFound), errors.Is(err, engine.ErrNoLetter), errors.Is(err, vm.ErrNoVariable):
		return &mistake{ErrNotFound, err}
	case errors.Is(err, engine.ErrCursor), errors.Is(err, vm.ErrAmbiguous):
		return &mistake{ErrInvalid, err}
	case errors.Is(err, engine.ErrNoState), errors.Is(err, engine.ErrNoProgram), errors.Is(err, engine.ErrStuck), errors.Is(err, vm.ErrAway),
		errors.Is(err, engine.ErrLive):
		return &mistake{ErrConflict, err}
	}
	return err
}

// Paging asks for a page of a list. The zero value asks for the first.
type Paging struct {
	Cursor string `query:"cursor" doc:"The next of the page before."`
	Limit  int    `query:"limit" doc:"The most items to return: 100 unless given, and up to 10,000."`
}

func (p Paging) limit() (int, error) {
	if p.Limit < 0 || p.Limit > config.MaxPageSize {
		return 0, invalidf("the limit must be from 1 to %d", config.MaxPageSize)
	}
	return cmp.Or(p.Limit, config.PageSize), nil
}

// Page is a part of a list.
type Page[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next" doc:"The cursor of the next page, or empty if this is the last."`
}
