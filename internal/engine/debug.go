package engine

import (
	"context"

	"github.com/tutti/tutti/internal/vm"
)

// Watch is an interest in the instance that a message starts.
type Watch struct {
	// Debug, unless nil, is in force from its first activity.
	Debug *vm.Debug
	// Started is given its id once its first step is committed, and before any
	// reply. It must not block.
	Started func(id string)
}

type watchKey struct{}

// Watching returns a context for [Engine.Deliver]. The watch has no effect if the
// message starts no instance, or has to wait in the inbox before it does.
func Watching(ctx context.Context, w *Watch) context.Context {
	return context.WithValue(ctx, watchKey{}, w)
}

func watchOf(ctx context.Context) *Watch {
	w, _ := ctx.Value(watchKey{}).(*Watch)
	return w
}

func (m *message) debug() *vm.Debug {
	if m.watch == nil {
		return nil
	}
	return m.watch.Debug
}

func (t *turn) tellWatch() {
	if m := t.start(); m != nil && m.watch != nil {
		m.watch.Started(t.in.name)
	}
}

// ProbeEnv returns the surroundings in which to read an instance between steps.
func (e *Engine) ProbeEnv(p *Process, id string) *vm.Env {
	return &vm.Env{Now: e.now(), Instance: id, Masked: p.Masked, Addresses: p.Addresses, MaxWork: e.options.MaxWork}
}
