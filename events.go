package tutti

import (
	"context"
	"errors"
	"iter"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/engine"
)

// WithEvents says which events are made, for processes whose configuration does not.
func WithEvents(level event.Level) Option {
	if level < event.LevelOff || level > event.LevelVariables {
		return refused("WithEvents: %v is no level", level)
	}
	return option(func(o *app.Options) { o.Events = level })
}

// WithListener gives l the events that pass a filter, at least once each. Its place
// is stored under its name, so after a restart it misses none.
func WithListener(name string, l event.Listener, filter event.Filter) Option {
	if name == "" || l == nil {
		return refused("WithListener needs a name and a listener")
	}
	if err := filter.Validate(); err != nil {
		return refused("WithListener: %w", err)
	}
	return option(func(o *app.Options) {
		o.Listeners = append(o.Listeners, engine.Listener{Name: name, Listener: l, Filter: filter})
	})
}

// Subscribe yields the events that pass a filter and are committed after it has
// returned. The sequence can be read once. It ends when the engine is closed, or
// with an error, such as that of ctx, or [ErrClosed] if the engine was closed already.
// A slow reader delays no process.
func (e *Engine) Subscribe(ctx context.Context, filter event.Filter) iter.Seq2[event.Event, error] {
	if err := e.refusal(ctx); err != nil {
		return noEvents(err)
	}
	if err := filter.Validate(); err != nil {
		return noEvents(app.Invalid(err))
	}
	s, err := e.app().Engine().Subscribe(ctx, engine.Present, filter)
	return func(yield func(event.Event, error) bool) {
		for err == nil {
			var events []event.Event
			events, err = s.Next(ctx)
			for _, ev := range events {
				if !yield(ev, nil) {
					return
				}
			}
		}
		if !errors.Is(err, ErrClosed) {
			yield(event.Event{}, err)
		}
	}
}

func noEvents(err error) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) { yield(event.Event{}, err) }
}
