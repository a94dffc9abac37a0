package engine

import (
	"errors"
	"fmt"
)

// The sender is to blame for these. Test for them with [errors.Is].
var (
	// ErrUnroutable refuses a message that no instance could ever take, as when
	// it lacks a correlation value.
	ErrUnroutable = errors.New("the message cannot be routed")
	// ErrReusedID refuses a message that has the id of a different one.
	ErrReusedID = errors.New("the message's id was already used for a different message")
)

// After these the sender should try again later.
var (
	// ErrOverloaded refuses a message, which has had no effect.
	ErrOverloaded = errors.New("the engine is overloaded")
	// ErrStore says that the store failed; the log says how. The message is not
	// acknowledged, but may have been applied.
	ErrStore = errors.New("the store is unavailable")
	// ErrShutdown refuses work, or releases a caller who awaited a reply.
	ErrShutdown = errors.New("the engine is shutting down")
)

// These say why a caller gets no reply.
var (
	// ErrTimeout says that the message was accepted, and may yet be acted on.
	ErrTimeout = errors.New("the process did not reply in time")
	// ErrDeadLetter says that the message was accepted and then given up.
	ErrDeadLetter = errors.New("the message was not delivered")
	// ErrStuck says that the instance cannot be stepped; the log says why.
	ErrStuck = errors.New("the instance stopped on an internal error")
)

// These answer operators.
var (
	// ErrNotFound says that no instance has the id.
	ErrNotFound = errors.New("there is no such instance")
	// ErrNoProgram says that an instance's version cannot be rebuilt.
	ErrNoProgram = errors.New("the instance's version of its process is unavailable")
)

// errInDoubt is the ErrStore of a commit that may have gone through.
var errInDoubt = fmt.Errorf("%w, and may or may not have taken the message", ErrStore)

// errAgain says that work had no effect, as what it was based on is out of date.
var errAgain = errors.New("out of date")
