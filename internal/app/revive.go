package app

import (
	"context"
	"slices"

	"github.com/tutti/tutti/internal/store"
)

// revive returns the processes that are in the store, were not named this time,
// and are partners of a version with live instances. Without them those instances
// would fault at their next call. It adds their services to next.
func (a *App) revive(ctx context.Context, named []*wiring, next *directory) ([]*wiring, error) {
	if a.options.Store == nil || a.ready.Load() {
		return nil, nil
	}
	absent, err := a.absent(ctx, named)
	if err != nil || len(absent) == 0 {
		return nil, err
	}
	callers, err := a.liveVersions(ctx)
	if err != nil {
		return nil, err
	}
	var stored directory
	for _, w := range absent {
		stored.services = append(stored.services, w.services...)
	}
	var revived []*wiring
	for ; len(callers) > 0; callers = callers[1:] {
		w := callers[0]
		for i, role := range w.Program.Ports {
			s, port := stored.provider(w.ports[i]), w.ports[i]
			if role.Served || s == nil || next.provider(port) != nil {
				continue
			}
			// Who names a process without its partner may mean the partner's own address.
			isNamed := slices.ContainsFunc(named, func(n *wiring) bool { return n.Hash == w.Hash })
			if isNamed && port.Address() != "" || a.settings(w.Program.Name).Link(role.Link).Address.Reveal() != "" {
				continue
			}
			partner := absent[slices.IndexFunc(absent, func(p *wiring) bool { return p.Program == s.program })]
			if next.replace(partner) == nil {
				a.options.Logger.Info("deploying a stored process, which running instances call",
					"process", s.process.Local, "caller", w.Program.Name.Local)
				revived, callers = append(revived, partner), append(callers, partner)
			}
		}
	}
	return revived, nil
}

// absent returns the newest stored version of each process that is not named.
func (a *App) absent(ctx context.Context, named []*wiring) ([]*wiring, error) {
	newest, err := a.options.Store.Newest(ctx)
	if err != nil {
		return nil, err
	}
	var ids []store.DeploymentID
	for _, d := range newest {
		if !slices.ContainsFunc(named, func(w *wiring) bool { return w.Program.Name.String() == d.Name }) {
			ids = append(ids, d.ID)
		}
	}
	return a.restore(ctx, ids)
}

func (a *App) liveVersions(ctx context.Context) ([]*wiring, error) {
	counts, err := a.options.Store.Counts(ctx)
	if err != nil {
		return nil, err
	}
	return a.restore(ctx, store.Live(counts))
}

// restore leaves out the versions that cannot be compiled. The engine reports
// those that matter.
func (a *App) restore(ctx context.Context, ids []store.DeploymentID) ([]*wiring, error) {
	var restored []*wiring
	for _, id := range ids {
		d, err := a.options.Store.Deployment(ctx, id)
		if err != nil {
			return nil, err
		}
		if w, err := a.rewire(d.Archive); err == nil {
			restored = append(restored, w)
		}
	}
	return restored, nil
}

func (a *App) rewire(archive []byte) (*wiring, error) {
	d, err := a.options.Languages.Restore(archive)
	if err != nil {
		return nil, err
	}
	return wire(d)
}
