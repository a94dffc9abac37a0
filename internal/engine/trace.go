package engine

import (
	"cmp"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/trace"
	"github.com/tutti/tutti/internal/vm"
)

// A spanExporter is a listener that makes the spans which [trace.Context.Span] names.
type spanExporter interface{ ExportsSpans() }

// traceOf returns the context that a call carries: that of the request which led
// to it. The parent is the call's own span only if that will be exported into the
// same trace, as a parent that never arrives would break the trace in two.
func (e *Engine) traceOf(in *instance, c *vm.Call) trace.Context {
	first := in.state.Trace()
	cause := cmp.Or(c.Trace, first)
	if !e.exportsSpans(in.deployment) {
		return cause
	}
	run := c.Run
	if in.deployment.Level < event.LevelActivity {
		run = 0
	}
	if own := first.Span(in.name, run); c.Trace == "" || c.Trace.SameTrace(own) {
		return own
	}
	return cause
}

func (e *Engine) exportsSpans(d *deployment) bool {
	for i := range e.options.Listeners {
		l := &e.options.Listeners[i]
		if _, ok := l.Listener.(spanExporter); ok && d.Level > event.LevelOff {
			if f := (event.Filter{Processes: l.Filter.Processes}); f.Match(&event.Event{Process: d.name}) {
				return true
			}
		}
	}
	return false
}
