package tutti

import (
	"context"

	"github.com/tutti/tutti/flow"
	"github.com/tutti/tutti/internal/engine"
	machine "github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/value"
)

// Errors of calls, to test for with [errors.Is].
var (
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

// Call sends a message to a process and returns its reply. For a one-way operation
// it returns once the message is committed. If the process answers with a fault,
// the error is a [*value.Fault]. The context ends the wait, and takes back no message.
//
// The process is its name or, if two share that, {namespace}name. The operation is
// its name or, if two port types share that, portType/name.
func (e *Engine) Call(ctx context.Context, process, operation string, request value.Message) (value.Message, error) {
	if err := e.refusal(ctx); err != nil {
		return value.Message{}, err
	}
	return e.app().Call(ctx, process, operation, request, keyOf(ctx))
}

// StartFlow starts an instance of the flow whose processor has an id, and returns
// once it rests or ends. The data are fields, given by dotted paths.
func (e *Engine) StartFlow(ctx context.Context, id string, data map[string]string) (flow.View, error) {
	if err := e.refusal(ctx); err != nil {
		return flow.View{}, err
	}
	record, err := machine.NewRecord(data)
	if err != nil {
		return flow.View{}, err
	}
	return view(e.app().StartFlow(ctx, id, record, keyOf(ctx)))
}

// SendFlow sends an event, named notifier.event, to an instance of a flow, and
// returns once that rests again or ends. If its state does not take the event,
// the error is [flow.ErrNotTaken].
func (e *Engine) SendFlow(ctx context.Context, id, instance, event string, data map[string]string) (flow.View, error) {
	if err := e.refusal(ctx); err != nil {
		return flow.View{}, err
	}
	record, err := machine.NewRecord(data)
	if err != nil {
		return flow.View{}, err
	}
	v, _, err := e.app().SendEvent(ctx, id, instance, machine.Event{Name: event, Data: record}, keyOf(ctx))
	return view(v, err)
}

// ReadFlow returns an instance of a flow as it is now.
func (e *Engine) ReadFlow(ctx context.Context, id, instance string) (flow.View, error) {
	if err := e.refusal(ctx); err != nil {
		return flow.View{}, err
	}
	return view(e.app().ReadFlow(ctx, id, instance))
}

func view(v machine.View, err error) (flow.View, error) {
	return flow.View{
		Instance: v.ID, State: v.State, Status: string(v.Status), Outcome: v.Outcome, Page: v.Page,
		Reason: v.Reason, Events: v.Events, Data: v.Data,
	}, err
}

type idempotencyKey struct{}

// Idempotent returns a context that names the message which is sent with it. A
// message that repeats the key for the same operation is applied once, and gets
// the first one's reply. A different message with that key is refused, so give each
// message a context of its own.
func Idempotent(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, idempotencyKey{}, key)
}

func keyOf(ctx context.Context) string {
	key, _ := ctx.Value(idempotencyKey{}).(string)
	return key
}
