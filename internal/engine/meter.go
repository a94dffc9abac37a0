package engine

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"time"

	"github.com/tutti/tutti/internal/value"
)

// Meter is told of the engine's work as it is done. Its methods are called from
// many goroutines, and must be quick.
type Meter interface {
	// Stepped counts a committed step.
	Stepped(process string)
	// Committed times a transaction of the durable store.
	Committed(took time.Duration)
	// Called times one attempt at a call.
	Called(process, partnerLink string, outcome CallOutcome, took time.Duration)
}

// CallOutcome is what came of an attempt at a call.
type CallOutcome string

// A fault is the partner's answer, and a failure the lack of one.
const (
	CallAnswered CallOutcome = "ok"
	CallFaulted  CallOutcome = "fault"
	CallFailed   CallOutcome = "failure"
)

// Measure gives the engine a meter. It must be called before Start.
func (e *Engine) Measure(m Meter) {
	e.meter = m
	for _, b := range e.backends {
		b.meter.Store(&m)
	}
}

func (e *Engine) noteStep(in *instance) {
	if e.meter != nil {
		e.meter.Stepped(in.deployment.name)
	}
	if e.log.Enabled(e.ctx, slog.LevelDebug) {
		e.log.Debug("step", "process", in.deployment.name, "instance", in.name, "status", in.row.Status.String())
	}
}

func (e *Engine) noteCall(c *call, err error) {
	outcome, took := CallAnswered, time.Duration(0)
	if _, ok := errors.AsType[*value.Fault](err); ok {
		outcome = CallFaulted
	} else if err != nil {
		outcome = CallFailed
	}
	if !c.sent.IsZero() {
		took = time.Since(c.sent)
	}
	if e.meter != nil {
		e.meter.Called(c.deployment.name, c.Port.Link, outcome, took)
	}
	if e.log.Enabled(e.ctx, slog.LevelDebug) {
		e.log.Debug("call", "process", c.deployment.name, "instance", c.name, "partnerLink", c.Port.Link,
			"operation", c.Operation.Name, "outcome", outcome, "took", took, "traceparent", c.trace.Parent())
	}
}

// Backlog is the work that waits.
type Backlog struct {
	// Inbox counts the early messages of each process.
	Inbox map[string]int
	// Pending counts incoming messages that are not yet committed, and QueuedCalls
	// the calls that wait for others to the same partner.
	Pending, QueuedCalls int
}

// Backlog costs one read of the store for each process.
func (e *Engine) Backlog(ctx context.Context) (Backlog, error) {
	e.catalog.mu.RLock()
	families := maps.Clone(e.catalog.families)
	e.catalog.mu.RUnlock()
	backlog := Backlog{Inbox: map[string]int{}, Pending: int(e.pending.Load()), QueuedCalls: int(e.lanes.queued.Load())}
	for name, f := range families {
		d := f.versions[0]
		n, err := d.backend.store.Waiting(ctx, d.process)
		if err != nil {
			return backlog, d.backend.failedUnder(ctx, "count the inbox", err)
		}
		backlog.Inbox[name] = n
	}
	return backlog, nil
}
