package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/wire/rest"
)

// flowPath is where a flow serves its WSDL.
func flowPath(id string) string { return "/" + id + "/flow" }

// flow returns the newest version of a flow.
func (a *App) flow(id string) (*flow.Flow, error) {
	for _, s := range a.directory.Load().byAddress[a.address(flowPath(id))] {
		if f := flow.Of(s.program); f != nil {
			return f, nil
		}
	}
	choices := "none is deployed"
	if ids := a.flowIDs(); len(ids) > 0 {
		choices = "choose one of " + strings.Join(ids, ", ")
	}
	return nil, fmt.Errorf("%w as %.200q: %s", rest.ErrNoFlow, id, choices)
}

func (a *App) flowIDs() []string {
	var ids []string
	for _, s := range a.directory.Load().services {
		if f := flow.Of(s.program); f != nil {
			ids = append(ids, f.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (a *App) deliver(ctx context.Context, r *vm.Route, m *value.Message, key string) (*value.Message, error) {
	return a.engine.Deliver(ctx, engine.Inbound{Routes: []*vm.Route{r}, Message: m, ID: key})
}

// StartFlow implements [rest.Flows]. It returns once the instance rests or ends.
func (a *App) StartFlow(ctx context.Context, id string, data flow.Record, key string) (flow.View, error) {
	f, err := a.flow(id)
	if err != nil {
		return flow.View{}, err
	}
	m, err := f.StartMessage(f.Start, data)
	if err != nil {
		return flow.View{}, err
	}
	return flow.Result(a.deliver(ctx, f.Start, m, key))
}

// ReadFlow implements [rest.Flows]. It does not wait for the instance to rest.
func (a *App) ReadFlow(ctx context.Context, id, instance string) (flow.View, error) {
	var v flow.View
	err := a.engine.Inspect(ctx, instance, func(s *vm.State) {
		if f := flow.Of(s.Program()); f != nil && f.ID == id {
			v = f.Look(s, instance)
		}
	})
	if errors.Is(err, engine.ErrNotFound) || errors.Is(err, engine.ErrNoState) || err == nil && v.ID == "" {
		return v, fmt.Errorf("%w of flow %.200q as %.200q", engine.ErrNotFound, id, instance)
	}
	return v, err
}

// SendEvent implements [rest.Flows]. It returns once the instance rests again or
// ends, or as soon as the event is stored if the instance is suspended.
func (a *App) SendEvent(ctx context.Context, id, instance string, e flow.Event, key string) (flow.View, bool, error) {
	v, err := a.ReadFlow(ctx, id, instance)
	if err != nil {
		return v, false, err
	}
	if v.Status.Ended() && key == "" { // with a key, it may repeat the event that ended it
		return v, false, v.Refusal(e.Name)
	}
	f, err := a.flow(id)
	if err != nil {
		return v, false, err
	}
	if v.Status == flow.Suspended {
		if err = v.Admit(e.Data); err == nil {
			_, err = a.deliver(ctx, f.Post, flow.EventMessage(f.Post, instance, e), key)
		}
		return v, err == nil, err
	}

	waiting, stop := context.WithCancel(ctx)
	defer stop()
	go a.untilStill(waiting, id, instance, stop)
	v, err = flow.Result(a.deliver(waiting, f.Send, flow.EventMessage(f.Send, instance, e), key))
	_, terminated := errors.AsType[*value.Fault](err)
	unanswered := errors.Is(err, engine.ErrTimeout) || errors.Is(err, context.Canceled) && ctx.Err() == nil
	if !terminated && !unanswered {
		return v, false, err
	}
	if v, err = a.ReadFlow(ctx, id, instance); err == nil && unanswered && v.Status.Ended() {
		return v, false, v.Refusal(e.Name)
	}
	return v, err == nil && unanswered, err
}

// watchInterval is how often a caller who awaits a busy flow looks at it.
const watchInterval = 100 * time.Millisecond

// untilStill calls stop if an instance ends or is suspended, as an event that
// waits in the inbox would then get no answer.
func (a *App) untilStill(ctx context.Context, id, instance string, stop func()) {
	tick := time.NewTicker(watchInterval)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		if v, err := a.ReadFlow(ctx, id, instance); err == nil && v.Status != flow.Running {
			stop()
		}
	}
}
