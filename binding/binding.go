// Package binding puts Go code behind a partner link: a process invokes an
// operation, and a [Handler] answers it in process, with no XML text.
//
// "tutti gen" makes a [Binding] from an implementation of a port type's interface.
// Give one to tutti.WithBinding.
package binding

import (
	"context"

	"github.com/tutti/tutti/internal/value/callid"
	"github.com/tutti/tutti/value"
)

// Binding says which partner links Go code stands behind.
//
// It applies where each of PortType, Class and Link that is set matches. Of several
// that apply, the one that sets the most wins, and then the one given last.
type Binding struct {
	// PortType is that of the partner's role.
	PortType value.Name
	// Class is the className of a port of the WSIF Java binding.
	Class string
	// Link is the name of the partner link.
	Link string

	// Handler makes the binding stateless: it takes all calls, many at a time.
	Handler Handler
	// Open, in place of Handler, makes the binding stateful. It is called for the
	// first call of each session, with that call's context. The session's handler
	// takes one call at a time. After the last, end is called, unless it is nil.
	Open func(ctx context.Context) (h Handler, end func(), err error)
}

// Handler answers calls.
type Handler interface {
	// Call returns the reply, which is ignored for a one-way operation. An error that
	// is or wraps a [*value.Fault] raises that fault. Any other, or a panic, is a
	// failure of the partner, which by default raises tt:partnerFailure.
	//
	// The context ends when the answer is no longer wanted, and has the [CallID].
	Call(ctx context.Context, call Call) (value.Message, error)
}

// HandlerFunc is a function that is a [Handler].
type HandlerFunc func(ctx context.Context, call Call) (value.Message, error)

// Call calls f.
func (f HandlerFunc) Call(ctx context.Context, call Call) (value.Message, error) { return f(ctx, call) }

// Call is one invoke of an operation.
type Call struct {
	// Operation is its name in the port type.
	Operation string
	// Method is the methodName that a WSIF Java binding gives the operation, or else
	// the operation's name.
	Method string
	// Address is the one that the process assigned to the partner link, or "".
	Address string
	// Request has every part of the operation's input.
	Request value.Message
}

// CallID returns the id of the call that a handler's context belongs to, or "".
// A call is repeated after a crash, or by a retry, with the same id.
func CallID(ctx context.Context) string { return callid.From(ctx) }
