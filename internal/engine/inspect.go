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
	s, err := e.storedState(ctx, b, row.ID) // It has ended, or is stuck.
	if err == nil {
		read(s)
	}
	return err
}

func (e *Engine) storedState(ctx context.Context, b *backend, id store.ID) (*vm.State, error) {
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

// Examine is like [Engine.Inspect], and also gives the instance's version of its
// process. It reads a copy from the store if it can, and then holds nothing up.
func (e *Engine) Examine(ctx context.Context, id string, read func(*Process, *vm.State)) error {
	d, key, err := e.deploymentOf(ctx, id)
	if err != nil {
		return err
	}
	if !d.backend.durable {
		return e.Inspect(ctx, id, func(s *vm.State) { read(d.Process, s) })
	}
	s, err := e.storedState(ctx, d.backend, key)
	if err == nil {
		read(d.Process, s)
	} else if ctx.Err() == nil && !errors.Is(err, ErrStore) && !errors.Is(err, ErrShutdown) && !errors.Is(err, ErrNotFound) {
		return &stateError{err}
	}
	return err
}

// VersionOf returns the version of its process that an instance runs on.
func (e *Engine) VersionOf(ctx context.Context, id string) (*Process, error) {
	d, _, err := e.deploymentOf(ctx, id)
	if err != nil {
		return nil, err
	}
	return d.Process, nil
}

// deploymentOf returns the version that an instance runs on, and its key in that version's store.
func (e *Engine) deploymentOf(ctx context.Context, id string) (*deployment, store.ID, error) {
	b, row, err := e.find(ctx, id)
	if err != nil {
		return nil, 0, err
	}
	d, err := e.deployment(b, row.Deployment)
	return d, row.ID, err
}

// A stateError is an [ErrNoState] of a durable instance.
type stateError struct{ cause error }

func (s *stateError) Error() string {
	if errors.Is(s.cause, ErrNoState) {
		return "the instance ended before it had a state to store"
	}
	return s.cause.Error()
}

func (*stateError) Is(target error) bool { return target == ErrNoState }
