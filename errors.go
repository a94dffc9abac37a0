package tutti

import (
	"errors"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/engine"
	machine "github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/wire/rest"
)

// Errors of calls, to test for with [errors.Is].
var (
	// ErrInvalid refuses a request that is wrong in itself: a message or data that do
	// not fit, a name that is not deployed, or a malformed query or filter.
	ErrInvalid = app.ErrInvalid
	// ErrKeyReused refuses a message whose [Idempotent] key a different one has had.
	ErrKeyReused = engine.ErrReusedID
	// ErrOverloaded refuses a message, which has had no effect. Try again later.
	ErrOverloaded = engine.ErrOverloaded
	// ErrUnavailable says that the store failed. The message may have been applied,
	// so try again under the same [Idempotent] key.
	ErrUnavailable = engine.ErrStore
	// ErrClosed refuses work, or releases a caller who awaited a reply.
	ErrClosed = engine.ErrShutdown
	// ErrTimeout says that the message was accepted, but got no reply in time.
	ErrTimeout = engine.ErrTimeout
	// ErrNotFound says that no instance has the id that was given.
	ErrNotFound = engine.ErrNotFound
)

// classify makes an [ErrInvalid] of each layer's own word for a caller's mistake.
func classify(err error) error {
	if err == nil {
		return nil
	}
	for _, mistake := range [...]error{engine.ErrUnroutable, machine.ErrBadData, rest.ErrNoFlow, operator.ErrInvalid} {
		if errors.Is(err, mistake) {
			return app.Invalid(err)
		}
	}
	return err
}
