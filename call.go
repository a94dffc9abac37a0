package tutti

import (
	"context"

	"github.com/tutti/tutti/flow"
	"github.com/tutti/tutti/internal/app"
	machine "github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/value"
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
	reply, err := e.app().Call(ctx, process, operation, request, keyOf(ctx))
	return reply, classify(err)
}

// StartFlow starts an instance of the flow whose processor has an id, and returns
// once it rests or ends. The data are fields, given by dotted paths.
func (e *Engine) StartFlow(ctx context.Context, id string, data map[string]string) (flow.View, error) {
	if err := e.refusal(ctx); err != nil {
		return flow.View{}, err
	}
	record, err := machine.NewRecord(data)
	if err != nil {
		return flow.View{}, app.Invalid(err)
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
		return flow.View{}, app.Invalid(err)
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
	}, classify(err)
}

type idempotencyKey struct{}

// Idempotent returns a context that names the message which is sent with it. A
// message that repeats the key for the same operation is applied once, and gets
// the first one's reply. A different message with that key gets [ErrKeyReused], so
// give each message a context of its own.
func Idempotent(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, idempotencyKey{}, key)
}

func keyOf(ctx context.Context) string {
	key, _ := ctx.Value(idempotencyKey{}).(string)
	return key
}
