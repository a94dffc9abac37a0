package app

import (
	"context"

	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
)

// Ready reports whether the App has started, and is not closed.
func (a *App) Ready() bool { return a.ready.Load() }

// Definition returns that of a stored version, or nil if it does not compile.
func (a *App) Definition(ctx context.Context, v store.Version) (*deploy.Definition, error) {
	a.deploying.Lock()
	defer a.deploying.Unlock()
	w, err := a.wiringOf(ctx, v)
	if w == nil {
		return nil, err
	}
	return w.Definition, nil
}

// Withdraw is [App.Retire] for versions whose files have gone: if the same files come
// back, [App.DeployChanged] deploys them.
func (a *App) Withdraw(ctx context.Context, ids ...store.DeploymentID) error {
	return a.change(ctx, ids, store.Retired, func(v *engine.Version) error {
		v.Named = false
		return nil
	})
}
