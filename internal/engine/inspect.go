package engine

import (
	"context"
	"errors"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// ErrNoState says that an instance ran in memory, and its state is gone.
var ErrNoState = errors.New("the instance ran in memory, and its state was not kept")

// Inspect calls read with the state of an instance as of its last commit, once
// that commit's replies have been handed out. It must neither change nor keep
// the state, and must be quick: the instance waits for it.
func (e *Engine) Inspect(ctx context.Context, id string, read func(*vm.State)) error {
	if !e.enter() {
		return ErrShutdown
	}
	defer e.leave()
	b, row, err := e.find(ctx, id)
	if err != nil {
		return err
	}
	if err := e.inspectLive(b, row.ID, read); !errors.Is(err, errAgain) {
		return err
	}
	s, err := e.stored(ctx, b, row.ID) // It has ended, or is stuck.
	if err == nil {
		read(s)
	}
	return err
}

func (e *Engine) stored(ctx context.Context, b *backend, id store.ID) (*vm.State, error) {
	r, err := b.store.Load(ctx, id)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, ErrNotFound
	case err != nil:
		return nil, b.failedUnder(ctx, "load an instance", err)
	case len(r.Root) == 0:
		return nil, ErrNoState
	}
	d, err := e.deployment(b, r.Deployment)
	if err != nil {
		return nil, err
	}
	return vm.Load(d.Program, r.Root, r.Chunks)
}

// inspectLive reads at the end of a turn that asks for no step, while the state
// still belongs to that turn. It returns errAgain if no state is in memory then.
func (e *Engine) inspectLive(b *backend, id store.ID, read func(*vm.State)) error {
	outcome := make(chan error, 1)
	done := func(r result) {
		e.table.mu.Lock()
		s := e.table.instances[id].state
		e.table.mu.Unlock()
		switch {
		case s != nil:
			read(s)
			outcome <- nil
		case r.err == nil:
			outcome <- errAgain
		default:
			outcome <- r.err
		}
	}
	if !e.send(b, id, mail{jobs: []job{{resend: true, done: done}}}) {
		return ErrShutdown
	}
	return <-outcome
}
