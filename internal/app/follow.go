package app

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
)

// A serving is a version that takes messages.
type serving struct {
	store.Version
	wiring *wiring
}

// follow brings what is served into line with what another node has arranged.
func (a *App) follow(ctx context.Context) error {
	a.deploying.Lock()
	defer a.deploying.Unlock()
	return a.serveStored(ctx)
}

// serveStored serves what the store says. It is the one way in which that changes,
// so a restart and another node come to the same.
func (a *App) serveStored(ctx context.Context) error {
	next, err := a.toServe(ctx)
	if err != nil || slices.Equal(next, a.serving) {
		return err
	}
	d := &directory{}
	for _, s := range next {
		d.fillIn(s.wiring)
	}
	served := make([]engine.Served, len(next))
	for i, s := range next {
		served[i] = engine.Served{Version: s.Version, Runs: a.process(s.wiring, d)}
	}
	if err := a.engine.Serve(ctx, served); err != nil {
		return err
	}
	a.serving = next
	a.publish(d)
	maps.DeleteFunc(a.wirings, func(id store.DeploymentID, w *wiring) bool {
		return w != nil && !slices.ContainsFunc(next, func(s serving) bool { return s.ID == id })
	})
	return nil
}

// toServe returns the current versions and then the retired ones that may have
// live instances, each the latest first.
func (a *App) toServe(ctx context.Context) (next []serving, err error) {
	stored, err := a.Versions(ctx)
	if err != nil {
		return nil, err
	}
	for _, v := range stored {
		if v.Standing == store.Retired && v.Live == 0 && time.Since(v.Changed) > config.RetireGrace {
			continue
		}
		w, err := a.wiringOf(ctx, v.Version)
		if err != nil {
			return nil, err
		}
		if w != nil {
			next = append(next, serving{v.Version, w})
		}
	}
	slices.SortFunc(next, func(s, t serving) int {
		return cmp.Or(cmp.Compare(t.Standing, s.Standing), t.Deployed.Compare(s.Deployed), cmp.Compare(t.ID, s.ID))
	})
	return next, nil
}

// wiringOf compiles a stored version, once. It returns nil if that fails.
func (a *App) wiringOf(ctx context.Context, v store.Version) (*wiring, error) {
	if w, ok := a.wirings[v.ID]; ok {
		return w, nil
	}
	archive, err := a.engine.Archive(ctx, v.ID)
	if err != nil {
		return nil, err
	}
	w, err := a.rewire(archive)
	if err != nil {
		a.options.Logger.Error("cannot compile a stored version, so it is not served", "process", v.Name, "version", v.ID, "error", err)
	} else {
		w.Unit = v.Unit
	}
	a.wirings[v.ID] = w
	return w, nil
}

// rebuild compiles a stored version that the engine needs and was not given.
func (a *App) rebuild(_, _ string, archive []byte) (*engine.Process, error) {
	w, err := a.rewire(archive)
	if err != nil {
		return nil, err
	}
	return a.process(w, a.directory.Load()), nil
}

func (a *App) rewire(archive []byte) (*wiring, error) {
	d, err := a.options.Languages.Restore(archive)
	if err != nil {
		return nil, err
	}
	return wire(d)
}
