package api

import (
	"context"
	"errors"
	"fmt"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/operator"
)

// Breakpoints are all those of an instance.
type Breakpoints struct {
	Breakpoints []operator.Breakpoint `json:"breakpoints"`
}

// DebugRequest is a message that starts an instance under the debugger.
type DebugRequest struct {
	Process     string                `json:"process" doc:"With or without its {namespace}."`
	Operation   string                `json:"operation,omitempty" doc:"By default the first that starts an instance."`
	Message     *string               `json:"message,omitempty" doc:"An envelope or a body; for a flow, JSON. By default one is made up from the schema, and a flow gets no fields."`
	Breakpoints []operator.Breakpoint `json:"breakpoints,omitempty" doc:"With none, it is paused before its first activity."`
}

// nameOrNumber describes [operator.Reference].
type nameOrNumber string

// Schema implements [huma.SchemaProvider].
func (nameOrNumber) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeInteger}}}
}

type move struct {
	ByID
	operator.Move
}

type question struct {
	ByID
	operator.Question
}

type breakpointsOf struct {
	ByID
	Body Breakpoints
}

type timerOf struct {
	ByID
	Timer uint64 `path:"timer"`
}

type answerOf struct {
	ByID
	Call uint64 `path:"call"`
	Body operator.Answer
}

func (s *server) debugRoutes() {
	route(s, "POST /debug", "start-debugging", "Start an instance under the debugger",
		func(_ context.Context, in *struct{ Body DebugRequest }) (app.Receipt, error) {
			r, err := s.startDebugging(&in.Body)
			if errors.Is(err, app.ErrBadRequest) {
				err = huma.Error400BadRequest(err.Error())
			}
			return r, err
		})
	route(s, "GET /debug/{id}", "get-debugging", "See where an instance is stopped, and its breakpoints, ready branches, timers and calls",
		func(ctx context.Context, in *ByID) (operator.Debugging, error) {
			return s.operator.Debugging(ctx, in.ID)
		})
	route(s, "PUT /debug/{id}/breakpoints", "set-breakpoints", "Replace the breakpoints of an instance",
		func(ctx context.Context, in *breakpointsOf) (operator.Debugging, error) {
			return s.operator.SetBreakpoints(ctx, in.ID, in.Body.Breakpoints)
		})
	route(s, "POST /debug/{id}/step", "step", "Let a suspended instance go one step",
		func(ctx context.Context, in *move) (operator.Debugging, error) {
			return s.operator.Step(ctx, in.ID, in.Move)
		})
	route(s, "POST /debug/{id}/continue", "continue", "Let a suspended instance go on to its next breakpoint",
		func(ctx context.Context, in *move) (operator.Debugging, error) {
			return s.operator.Continue(ctx, in.ID, in.Move)
		})
	route(s, "GET /debug/{id}/evaluate", "evaluate", "Evaluate an XPath expression in an instance",
		func(ctx context.Context, in *question) (operator.Result, error) {
			return s.operator.Evaluate(ctx, in.ID, in.Question)
		})
	route(s, "POST /debug/{id}/timers/{timer}/fire", "fire-timer", "Make a timer due now",
		func(ctx context.Context, in *timerOf) (operator.Debugging, error) {
			return s.operator.Fire(ctx, in.ID, in.Timer)
		})
	route(s, "POST /debug/{id}/calls/{call}/answer", "answer-call", "Answer a call in its partner's stead",
		func(ctx context.Context, in *answerOf) (operator.Debugging, error) {
			return s.operator.Answer(ctx, in.ID, in.Call, in.Body)
		})
}

func (s *server) startDebugging(in *DebugRequest) (app.Receipt, error) {
	offer, err := s.app.Offer(in.Process, in.Operation)
	if err != nil {
		return app.Receipt{}, err
	}
	if !offer.Starts {
		return app.Receipt{}, huma.Error400BadRequest("operation " + offer.Operation + " starts no instance")
	}
	debug, err := operator.Debug(offer.Program, in.Breakpoints)
	if err != nil {
		return app.Receipt{}, err
	}
	debug.Step = len(in.Breakpoints) == 0
	switch {
	case in.Message != nil:
		return offer.Submit([]byte(*in.Message), debug)
	case !offer.NeedsMessage():
		return offer.Submit(nil, debug)
	}
	sample, err := offer.Sample()
	if err != nil {
		return app.Receipt{}, err
	}
	r, err := offer.Submit(sample, debug)
	if errors.Is(err, app.ErrBadRequest) {
		err = fmt.Errorf("give a message, as the one made up from the schema will not do: %w", err)
	}
	return r, err
}
