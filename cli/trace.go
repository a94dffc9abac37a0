package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/story"
)

// tracer is the listener of run --trace.
type tracer struct {
	mu     sync.Mutex
	story  story.Story
	events int
}

// withTrace has every event made, whatever the configuration says, and told to a tracer.
func withTrace(o *app.Options) *tracer {
	t := &tracer{}
	o.Config.Flags.Events.Level = event.LevelVariables.String()
	o.Listeners = append(slices.Clip(o.Listeners), engine.Listener{Name: "--trace", Listener: t})
	return t
}

func (t *tracer) Handle(_ context.Context, events []event.Event) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i := range events {
		if t.events++; t.events <= config.TraceEvents {
			t.story.Add(&events[i])
		}
	}
	return nil
}

func (t *tracer) write(w io.Writer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.story.Write(w) == nil && t.events > config.TraceEvents {
		fmt.Fprintf(w, "The story is cut short at the limit of %d events.\n", config.TraceEvents)
	}
}
