package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
)

// What an operator may have got wrong about versions, for [errors.Is].
var (
	ErrNoVersion = errors.New("no such version is deployed")
	ErrLive      = errors.New("it has live instances")
	ErrCannotRun = errors.New("it cannot be served")
)

// Deploy makes the definitions the versions that start new instances, and
// serves them, here and on every node of the store. It returns findings about those
// that cannot be served; unless keepGoing is set, it then deploys none.
//
// Before [App.Start] it is as [App.DeployChanged].
func (a *App) Deploy(ctx context.Context, definitions []*deploy.Definition, keepGoing bool) (diag.List, error) {
	return a.deploy(ctx, definitions, keepGoing, !a.ready.Load())
}

// DeployChanged is [App.Deploy] for the files that the engine was started with. It
// passes over a process whose files are as they were the last time, so that a
// restart undoes nothing that an operator has deployed or retired since.
func (a *App) DeployChanged(ctx context.Context, definitions []*deploy.Definition, keepGoing bool) (diag.List, error) {
	return a.deploy(ctx, definitions, keepGoing, true)
}

func (a *App) deploy(ctx context.Context, definitions []*deploy.Definition, keepGoing, named bool) (diag.List, error) {
	a.deploying.Lock()
	defer a.deploying.Unlock()
	if a.closed.Load() {
		return nil, engine.ErrShutdown
	}
	stored, err := a.engine.Versions(ctx)
	if err != nil {
		return nil, err
	}
	// At start the files that are named go before whatever else is stored.
	next, starting := &directory{}, !a.ready.Load()
	if !starting {
		next = a.taken(stored)
	}
	accepted, findings := admit(definitions, next)
	if len(findings) > 0 && !keepGoing {
		return findings, nil
	}
	var changes []store.Version
	if starting {
		if changes, err = a.displaced(ctx, stored, accepted, next); err != nil {
			return findings, err
		}
	}
	now := time.Now()
	for _, w := range accepted {
		v, err := a.keep(ctx, w, stored)
		switch {
		case err != nil:
			return findings, fmt.Errorf("deploying %s: %w", w.Program.Name, err)
		case w.Plan.Retired && (!named || !v.Named):
			for _, other := range stored {
				if other.Name == v.Name && other.ID != v.ID && (other.Standing == store.Current || other.Named) {
					other.Named = false
					changes = append(changes, withStanding(other.Version, min(other.Standing, store.Retired), now))
				}
			}
			v.Unit, v.Named = w.Unit, named
			changes = append(changes, withStanding(v, store.Retired, now))
		case named && v.Named && v.Standing != store.Current:
			if starting && !w.Plan.Retired {
				a.options.Logger.Warn("the files of a process are not its current version, as an operator has replaced or retired that",
					"process", v.Name, "file", w.Source.Name)
			}
		case v.Standing != store.Current || v.Unit != w.Unit || named && !v.Named:
			v.Unit, v.Named = w.Unit, v.Named || named
			changes = append(changes, withStanding(v, store.Current, now))
		}
	}
	return findings, a.arrange(ctx, changes)
}

// admit adds to next the definitions that can be served beside what it has.
func admit(definitions []*deploy.Definition, next *directory) (accepted []*wiring, findings diag.List) {
	for _, d := range definitions {
		w, err := wire(d)
		if err == nil {
			err = rivalOf(d, accepted)
		}
		if err == nil && !d.Plan.Retired {
			err = next.replace(w)
		}
		switch {
		case errors.Is(err, errSameFiles):
		case err != nil:
			findings = append(findings, finding(d, err))
		default:
			accepted = append(accepted, w)
		}
	}
	return accepted, findings
}

var errSameFiles = errors.New("the same process is named twice")

// rivalOf refuses a definition if another of the same name is being deployed.
func rivalOf(d *deploy.Definition, others []*wiring) error {
	for _, other := range others {
		switch {
		case other.Hash == d.Hash:
			return errSameFiles
		case other.Program.Name == d.Program.Name:
			return fmt.Errorf("process %s is defined in %s too", d.Program.Name, other.Source.Name)
		}
	}
	return nil
}

// taken returns the services that no other process may take over.
func (a *App) taken(stored []engine.Version) *directory {
	d := &directory{}
	for _, v := range stored {
		if w := a.wirings[v.ID]; w != nil && (v.Standing == store.Current || v.Live > 0) {
			d.services = append(d.services, w.services...)
		}
	}
	return d
}

// displaced returns, as retired, the stored processes whose addresses the named
// ones take.
func (a *App) displaced(ctx context.Context, stored []engine.Version, named []*wiring, next *directory) (changes []store.Version, err error) {
	for _, v := range stored {
		if v.Standing != store.Current || slices.ContainsFunc(named, func(w *wiring) bool { return w.Program.Name.String() == v.Name }) {
			continue
		}
		w, err := a.wiringOf(ctx, v.Version)
		if err != nil {
			return nil, err
		}
		if w == nil {
			continue
		}
		if clash := next.clone().replace(w); clash != nil {
			a.options.Logger.Warn("retiring a stored process", "process", v.Name, "reason", clash)
			v.Named = false
			changes = append(changes, withStanding(v.Version, store.Retired, time.Now()))
		} else {
			a.options.Logger.Info("a process that was deployed earlier is still deployed", "process", v.Name, "version", v.ID)
		}
	}
	return changes, nil
}

// keep returns the stored version of a wiring, and stores it if it is new.
func (a *App) keep(ctx context.Context, w *wiring, stored []engine.Version) (v store.Version, err error) {
	name := w.Program.Name.String()
	if i := slices.IndexFunc(stored, func(v engine.Version) bool { return v.Name == name && v.Hash == w.Hash }); i >= 0 {
		v = stored[i].Version
	} else if v, err = a.engine.Keep(ctx, name, w.Hash, w.Archive); err != nil {
		return v, err
	}
	a.wirings[v.ID] = w
	return v, nil
}

func withStanding(v store.Version, s store.Standing, now time.Time) store.Version {
	if v.Standing != s {
		if v.Standing, v.Changed = s, now; s == store.Current {
			v.Deployed = now
		}
	}
	return v
}

// arrange writes nothing if nothing changes, so that an engine can start on a full disk.
func (a *App) arrange(ctx context.Context, changes []store.Version) error {
	var err error
	if len(changes) > 0 {
		err = a.engine.Arrange(ctx, changes)
	}
	// A write that failed may have gone through.
	if failure := a.serveStored(context.WithoutCancel(ctx)); err == nil {
		err = failure
	}
	if err == nil && a.ready.Load() {
		for _, v := range changes {
			a.options.Logger.Info("a version is now "+v.Standing.String(), "process", v.Name, "version", v.ID)
		}
	}
	return err
}

// Versions returns the versions that are current or retired, the oldest first.
func (a *App) Versions(ctx context.Context) ([]engine.Version, error) {
	stored, err := a.engine.Versions(ctx)
	return slices.DeleteFunc(stored, func(v engine.Version) bool { return v.Standing == store.Undeployed }), err
}

// Retire has versions start no more instances. Those that they have go on.
func (a *App) Retire(ctx context.Context, ids ...store.DeploymentID) error {
	return a.change(ctx, ids, store.Retired, func(*engine.Version) error { return nil })
}

// Activate makes versions the current ones of their processes again.
func (a *App) Activate(ctx context.Context, ids ...store.DeploymentID) error {
	return a.change(ctx, ids, store.Current, func(v *engine.Version) error {
		stored, err := a.engine.Versions(ctx)
		if err != nil {
			return err
		}
		w, err := a.wiringOf(ctx, v.Version)
		switch {
		case err != nil:
			return err
		case w == nil:
			return fmt.Errorf("%w: it does not compile, and the log says why", ErrCannotRun)
		}
		if clash := a.taken(stored).replace(w); clash != nil {
			return fmt.Errorf("%w: %w", ErrCannotRun, clash)
		}
		return nil
	})
}

// Undeploy removes versions, or none if one has live instances. With force it
// terminates those first. Finished instances stay for as long as any others do.
func (a *App) Undeploy(ctx context.Context, force bool, ids ...store.DeploymentID) error {
	if force {
		var doomed []store.Version
		err := a.change(ctx, ids, store.Retired, func(v *engine.Version) error {
			doomed = append(doomed, v.Version)
			return nil
		})
		for i := 0; err == nil && i < len(doomed); i++ {
			err = a.engine.TerminateAll(ctx, doomed[i])
		}
		if err != nil {
			return err
		}
	}
	return a.change(ctx, ids, store.Undeployed, func(v *engine.Version) error {
		if v.Named = false; v.Live > 0 && !force {
			return fmt.Errorf("%w (%d); retire it and let them finish, or force it to terminate them", ErrLive, v.Live)
		}
		return nil
	})
}

// change gives all of some versions a standing or, if prepare refuses one, none.
func (a *App) change(ctx context.Context, ids []store.DeploymentID, to store.Standing, prepare func(*engine.Version) error) error {
	a.deploying.Lock()
	defer a.deploying.Unlock()
	stored, err := a.Versions(ctx)
	if err != nil {
		return err
	}
	var changes []store.Version
	for _, id := range ids {
		i := slices.IndexFunc(stored, func(v engine.Version) bool { return v.ID == id })
		if i < 0 {
			return fmt.Errorf("version %d: %w", id, ErrNoVersion)
		}
		if err := prepare(&stored[i]); err != nil {
			return fmt.Errorf("version %d of %s: %w", id, stored[i].Name, err)
		}
		changes = append(changes, withStanding(stored[i].Version, to, time.Now()))
	}
	return a.arrange(ctx, changes)
}
