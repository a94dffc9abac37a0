package load

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/host/spread"
	"github.com/tutti/tutti/internal/workbench"
)

const taskName = "load"

func init() { spread.Register(taskName, work) }

// A home is the coordinator, as a host sees it.
type home struct {
	line *line[report, command]
	last atomic.Uint64
	// answers has the chan command of each workbench call that is out.
	answers sync.Map
}

// work is a host's side of a run.
func work(ctx context.Context, t *spread.Task) error {
	h := &home{line: newLine[report, command](ctx, t.Stream)}
	first, err := h.line.receive()
	if err != nil {
		return err
	}
	if first.Order.Plan.Model == Once {
		return h.timeBranches(ctx, t)
	}
	// The run has an engine of its own, so that closing that ends its instances.
	options := t.App.Options()
	options.Workbench.Elsewhere = h
	a := app.New(options)
	defer a.Close(context.WithoutCancel(ctx))
	if _, err := a.Deploy(ctx, t.Definitions, false); err != nil {
		return err
	}
	if err := a.Start(ctx); err != nil {
		return err
	}
	g, err := newGenerator(a, t.Definitions[0], h, t.Host, *first.Order)
	if err != nil {
		return err
	}
	if ctx, err = h.begin(ctx); err == nil {
		g.runToEnd(ctx, h.hand)
	}
	return err
}

// timeBranches times the calls of what the coordinator ships to this host.
func (h *home) timeBranches(ctx context.Context, t *spread.Task) error {
	r := &recorder{host: t.Host, process: t.Definitions[0].Program.Name}
	t.App.Engine().Observe(r.attempt)
	ctx, err := h.begin(ctx)
	if err != nil {
		return err
	}
	for began, tick := time.Now(), time.Tick(sampleInterval); ; {
		select {
		case <-tick:
			h.hand(r.take(time.Since(began), 0))
		case <-ctx.Done():
			h.hand(r.take(time.Since(began), 0))
			return nil
		}
	}
}

func (h *home) hand(s sample) { h.line.send(report{Sample: &s}) }

// begin waits for the word to begin, and returns a context that ends with the word to stop.
func (h *home) begin(ctx context.Context) (context.Context, error) {
	h.line.send(report{})
	if _, err := h.line.receive(); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		for m, err := h.line.receive(); err == nil && !m.Stop; m, err = h.line.receive() {
			if answer, ok := h.answers.Load(m.Call); ok {
				answer.(chan command) <- m
			}
		}
	}()
	return ctx, nil
}

// Do implements [workbench.Service].
func (h *home) Do(ctx context.Context, r workbench.Request) (workbench.Response, error) {
	call, answer := h.last.Add(1), make(chan command, 1)
	h.answers.Store(call, answer)
	defer h.answers.Delete(call)
	h.line.send(report{Call: call, Request: &r})
	select {
	case m := <-answer:
		if m.Failure != "" {
			return m.Response, errors.New(m.Failure)
		}
		return m.Response, nil
	case <-ctx.Done():
		h.line.send(report{Call: call})
		return workbench.Response{}, ctx.Err()
	}
}
