package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// Version is a stored version of a process. Those of in-memory processes are
// stored too, so that they outlast a restart and reach every node.
type Version struct {
	store.Version
	// Live counts its instances that have not ended, and Instances all that are kept.
	Live, Instances int
}

// Versions returns the stored versions, in order of ID. One that has live
// instances is at least retired: a start may commit just as it is undeployed.
func (e *Engine) Versions(ctx context.Context) ([]Version, error) {
	stored, err := e.backends[0].store.Versions(ctx)
	if err != nil {
		return nil, e.backends[0].failedUnder(ctx, "list versions", err)
	}
	versions, byHash := make([]Version, len(stored)), map[[2]string]*Version{}
	for i, v := range stored {
		versions[i].Version, byHash[[2]string{v.Name, v.Hash}] = v, &versions[i]
	}
	for _, b := range e.backends {
		counts, err := b.store.Counts(ctx)
		if err != nil {
			return nil, b.failedUnder(ctx, "count instances", err)
		}
		for _, c := range counts {
			v := byHash[[2]string{c.Name, c.Hash}]
			if v == nil {
				continue
			}
			if v.Instances += c.Total; !c.Status.Ended() {
				v.Live, v.Standing = v.Live+c.Total, max(v.Standing, store.Retired)
			}
		}
	}
	return versions, nil
}

// Keep stores a version, if it is not stored yet, and leaves its standing as it is.
func (e *Engine) Keep(ctx context.Context, name, hash string, archive []byte) (store.Version, error) {
	d, err := e.backends[0].store.Deploy(ctx, store.Deployment{Name: name, Hash: hash, Archive: archive})
	if err != nil {
		return store.Version{}, e.backends[0].failedUnder(ctx, "store a version", err)
	}
	return store.Version{ID: d.ID, Process: d.Process, Name: name, Hash: hash}, nil
}

// Archive returns what was given to [Engine.Keep] for a version.
func (e *Engine) Archive(ctx context.Context, id store.DeploymentID) ([]byte, error) {
	d, err := e.backends[0].store.Deployment(ctx, id)
	if err != nil {
		return nil, e.backends[0].failedUnder(ctx, "read a deployment", err)
	}
	return d.Archive, nil
}

// Arrange is as in [store.Deployments], and has other nodes call Options.Follow.
// What this engine runs is changed only by [Engine.Serve].
func (e *Engine) Arrange(ctx context.Context, versions []store.Version) error {
	if !e.enter() {
		return ErrShutdown
	}
	defer e.leave()
	b := e.backends[0]
	if err := b.store.Arrange(ctx, versions); err != nil {
		return b.failedUnder(ctx, "arrange versions", err)
	}
	if b.node != nil {
		// Without the notice they follow at their next poll.
		_ = b.commit(&store.Change{Notices: []store.Notice{{Data: notice{kind: versionsNotice}.encode()}}})
	}
	return nil
}

// followVersions keeps a node's processes in line with the store.
func (n *node) followVersions() {
	for {
		select {
		case <-n.arranged.rung:
		case <-time.After(config.ClusterPoll):
		case <-n.ctx.Done():
			return
		}
		// The store's errors are logged where they happen, and the next poll tries again.
		_ = n.options.Follow(context.WithoutCancel(n.ctx))
	}
}

// Served is a stored version, ready to run.
type Served struct {
	store.Version
	Runs *Process
}

// Serve replaces the versions that take messages, all at once. For each process
// the current one must come first. Any other that has live instances stays.
func (e *Engine) Serve(ctx context.Context, versions []Served) error {
	c := &e.catalog
	c.changing.Lock()
	defer c.changing.Unlock()
	live, err := e.liveRefs(ctx)
	if err != nil {
		return err
	}
	families := map[string]family{}
	for _, v := range versions {
		d := &deployment{Process: v.Runs, backend: e.backendOf(v.Runs), id: v.ID, process: v.Process, name: v.Name}
		if d.backend != e.backends[0] {
			stored, err := d.backend.store.Deploy(ctx, store.Deployment{Name: v.Name, Hash: v.Hash, Archive: v.Runs.Archive})
			if err != nil {
				return d.backend.failedUnder(ctx, "store a version", err)
			}
			d.id, d.process = stored.ID, stored.Process
		}
		f := families[v.Name]
		if f.versions = append(f.versions, d); v.Standing == store.Current {
			f.current = d
		}
		families[v.Name] = f
		delete(live, d.ref())
	}
	c.replace(families, live)
	for _, b := range e.backends {
		b.timers.ring()
		b.inbox.ring()
	}
	return nil
}

// replace puts families in place of all that there are, but for some versions.
func (c *catalog) replace(families map[string]family, staying map[deploymentRef]bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for ref := range staying {
		if d := c.deployments[ref]; d != nil {
			f := families[d.name]
			f.versions = append(f.versions, d)
			families[d.name] = f
		}
	}
	c.families = families
	for _, f := range families {
		for _, d := range f.versions {
			c.know(d)
		}
	}
}

// TerminateAll terminates the live instances of a version.
func (e *Engine) TerminateAll(ctx context.Context, v store.Version) error {
	for _, b := range e.backends {
		counts, err := b.store.Counts(ctx)
		if err != nil {
			return b.failedUnder(ctx, "count instances", err)
		}
		if i := slices.IndexFunc(counts, func(c store.Count) bool { return c.Name == v.Name && c.Hash == v.Hash }); i >= 0 {
			live := store.Filter{Process: counts[i].Process, Deployment: counts[i].Deployment, Status: store.StatusesOf(vm.Running, vm.Suspended)}
			if err := e.terminateAll(ctx, b, live); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Engine) terminateAll(ctx context.Context, b *backend, live store.Filter) error {
	for before := store.ID(0); ; {
		rows, err := b.store.List(ctx, live, before, config.SweepBatch)
		if err != nil {
			return b.failedUnder(ctx, "list instances", err)
		}
		if len(rows) == 0 {
			return nil
		}
		// Steps that are made together share a commit.
		errs := make(chan error, len(rows))
		for _, row := range rows {
			go func() { errs <- e.terminate(ctx, b, row) }()
		}
		for range rows {
			if failure := <-errs; err == nil {
				err = failure
			}
		}
		if err != nil {
			return err
		}
		before = rows[len(rows)-1].ID
	}
}

// terminate ends an instance, and does without a step if it has no program.
func (e *Engine) terminate(ctx context.Context, b *backend, row store.Instance) error {
	_, err := e.Operate(ctx, publicID(row.ID, row.Token), &vm.Terminate{})
	switch {
	case errors.Is(err, ErrNotFound):
		return nil
	case !errors.Is(err, ErrNoProgram):
		return err
	case !e.enter():
		return ErrShutdown
	}
	defer e.leave()
	t := turn{Engine: e, in: &instance{id: row.ID, backend: b, row: row}}
	t.write(e.now(), vm.Terminated).Reason = ErrNoProgram.Error()
	return b.commit(&t.change)
}
