package engine

import (
	"context"
	"errors"
	"time"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// Guest is a shipment that this engine runs for another. It is an instance that no
// store knows of, and whose commit is a report home.
type Guest struct {
	engine *Engine
	in     *instance
	report func(data []byte)

	// ctx ends when the work is no longer wanted, or cannot go on.
	ctx          context.Context
	cancel       context.CancelCauseFunc
	acknowledged chan struct{}
	alarm        *time.Timer
}

// Host starts a shipment of the instance with a public id. The process need not be
// deployed. The guest calls report with the data of each [vm.Report], and calls
// fail if it cannot go on. It must be closed.
func (e *Engine) Host(p *Process, name string, s vm.Shipment, report func(data []byte), fail func(error)) (*Guest, error) {
	state, err := vm.Arrive(p.Program, s.Data)
	if err != nil {
		return nil, err
	}
	id, err := e.ids.take()
	if err != nil {
		return nil, err
	}
	if !e.enter() {
		return nil, ErrShutdown
	}
	b := e.backends[len(e.backends)-1]
	in := e.table.put(b, id, mailOf(s.Order))
	in.row, in.name, in.state, in.loaded = store.Instance{ID: id}, name, state, true
	in.deployment = &deployment{Process: p, backend: b, name: p.Program.Name.String()}
	g := &Guest{engine: e, in: in, report: report, acknowledged: make(chan struct{}, 1)}
	g.ctx, g.cancel = context.WithCancelCause(e.ctx)
	context.AfterFunc(g.ctx, func() { fail(context.Cause(g.ctx)) })
	in.guest = g
	e.runAside(in)
	return g, nil
}

// Order implements [Trip].
func (g *Guest) Order(o vm.Order) { g.give(o) }

// Acknowledge implements [Trip].
func (g *Guest) Acknowledge() {
	select {
	case g.acknowledged <- struct{}{}:
	default:
	}
}

// Close implements [Trip].
func (g *Guest) Close() {
	g.cancel(nil)
	g.give(&vm.Terminate{})
}

func (g *Guest) give(input vm.Input) { g.engine.send(g.in.backend, g.in.id, mailOf(input)) }

func mailOf(input vm.Input) mail { return mail{jobs: []job{{input: input, done: func(result) {}}}} }

// commit reports a step, and waits until home has committed that. If home never
// will, it keeps the step's calls from leaving.
func (g *Guest) commit(t *turn) {
	if t.effects.Report != nil && g.ctx.Err() == nil {
		g.report(t.effects.Report)
		select {
		case <-g.acknowledged:
		case <-g.ctx.Done():
		}
	}
	g.in.row = t.step.New
	if g.alarm != nil {
		g.alarm.Stop()
	}
	switch wake := t.effects.Wake; {
	case g.ctx.Err() != nil:
		t.effects.Calls, g.in.loaded = nil, false
	case !wake.IsZero():
		g.alarm = time.AfterFunc(time.Until(wake), func() { g.give(nil) })
	}
}

// fail tells home why a turn failed, as no operator would see it here.
func (g *Guest) fail(err error) {
	if err != nil && !errors.Is(err, errInert) {
		g.cancel(err)
	}
}
