package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// Instance describes an instance as of its last commit.
type Instance struct {
	ID string
	// Process is its name, as {namespace}name, and Hash its version.
	Process, Hash string
	Status        vm.Status
	// Ended is zero until it has.
	Started, Ended time.Time
	// Parked counts its calls that have failed, and await an operator.
	Parked int
	// Stuck says that it cannot be stepped, and awaits an operator.
	Stuck bool
	// Fault names the fault that ended it. Reason explains that, or why it is stuck.
	Fault, Reason string
}

// Instance returns the instance with a public id, or [ErrNotFound].
func (e *Engine) Instance(ctx context.Context, id string) (Instance, error) {
	b, row, err := e.find(ctx, id)
	if err != nil {
		return Instance{}, err
	}
	d, err := b.store.Deployment(ctx, row.Deployment)
	if err != nil {
		return Instance{}, b.failedUnder(ctx, "read a deployment", err)
	}
	return describe(&row, d.Name, d.Hash), nil
}

// IDOf returns the id that begins with a number. A number can be guessed, so this
// is only for callers who may list instances.
func (e *Engine) IDOf(ctx context.Context, number int64) (string, error) {
	for _, b := range e.backends {
		switch row, err := b.store.Instance(ctx, store.ID(number)); {
		case err == nil:
			return publicID(row.ID, row.Token), nil
		case !errors.Is(err, store.ErrNotFound):
			return "", b.failedUnder(ctx, "read an instance", err)
		}
	}
	return "", ErrNotFound
}

func (e *Engine) find(ctx context.Context, public string) (*backend, store.Instance, error) {
	id, ok := rowOf(public)
	if !ok {
		return nil, store.Instance{}, ErrNotFound
	}
	for _, b := range e.backends {
		row, err := b.store.Instance(ctx, id)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, store.Instance{}, b.failedUnder(ctx, "read an instance", err)
		}
		if err == nil && publicID(id, row.Token) == public {
			return b, row, nil
		}
	}
	return nil, store.Instance{}, ErrNotFound
}

// Operate steps an instance with an operator's input, such as [vm.Suspend] or
// [vm.Terminate], and reports whether the input had any effect. An instance that
// is stuck goes on from its last commit; a nil input asks for just that.
func (e *Engine) Operate(ctx context.Context, id string, input vm.Input) (bool, error) {
	if s := e.options.Simulation; s != nil {
		defer s.awaitListeners()
	}
	if !e.enter() {
		return false, ErrShutdown
	}
	defer e.leave()
	for ctx.Err() == nil {
		b, row, err := e.find(ctx, id)
		if err != nil || row.Status.Ended() {
			return false, err
		}
		j := job{operator: true, input: input}
		switch r := e.perform(b, row.ID, j); {
		case errors.Is(r.err, ErrStuck) && j.terminates():
			return true, nil // It was ended without a step.
		case !errors.Is(r.err, errAgain):
			return r.err == nil && (r.taken > 0 || row.Stuck), r.err
		}
	}
	return false, ctx.Err()
}

// Counts returns the number of instances by process name and status.
func (e *Engine) Counts(ctx context.Context) (map[string]map[vm.Status]int, error) {
	totals := map[string]map[vm.Status]int{}
	for _, b := range e.backends {
		counts, err := b.store.Counts(ctx)
		if err != nil {
			return nil, b.failedUnder(ctx, "count instances", err)
		}
		for _, c := range counts {
			if totals[c.Name] == nil {
				totals[c.Name] = map[vm.Status]int{}
			}
			totals[c.Name][c.Status] += c.Total
		}
	}
	return totals, nil
}

// Events returns the committed events of an instance, in order.
func (e *Engine) Events(ctx context.Context, id string) ([]event.Event, error) {
	b, row, err := e.find(ctx, id)
	if err != nil {
		return nil, err
	}
	batches, err := b.store.Events(ctx, row.ID)
	if err != nil {
		return nil, b.failedUnder(ctx, "read events", err)
	}
	var events []event.Event
	for _, batch := range batches {
		if events, err = e.render(events, b, batch); err != nil {
			return nil, err
		}
	}
	return events, nil
}

// Feed returns the events that follow a cursor, in order of commit, from up to
// limit steps of each store, and the cursor that follows them. The empty cursor
// is the beginning. Events of a version that cannot be rebuilt are left out.
func (e *Engine) Feed(ctx context.Context, cursor string, limit int) ([]event.Event, string, error) {
	var events []event.Event
	places := make([]string, len(e.backends))
	copy(places, strings.Split(cursor, " "))
	for i, b := range e.backends {
		batches, next, err := b.store.Feed(ctx, store.Cursor(places[i]), limit)
		if err != nil {
			return nil, cursor, fmt.Errorf("reading events: %w", err)
		}
		for _, batch := range batches {
			if events, err = e.render(events, b, batch); err != nil && !errors.Is(err, ErrNoProgram) {
				return nil, cursor, err
			}
		}
		places[i] = string(next)
	}
	return events, strings.Join(places, " "), nil
}

// render appends the events of a batch.
func (e *Engine) render(events []event.Event, b *backend, batch store.Batch) ([]event.Event, error) {
	d, err := e.deployment(b, batch.Deployment)
	if err != nil {
		return events, err
	}
	more, err := d.Program.Events(publicID(batch.Instance, batch.Token), batch.Data)
	for i := range more {
		more[i].Engine = e.options.Name
	}
	return append(events, more...), err
}
