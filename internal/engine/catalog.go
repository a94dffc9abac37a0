package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// A deployment is a version of a process in the store that it runs on.
type deployment struct {
	*Process
	backend *backend
	id      store.DeploymentID
	process store.ProcessID
	name    string
	// successor is the same version as it was served next, with the partners that it then had.
	successor atomic.Pointer[deployment]
}

// latest returns the version as it is served now.
func (d *deployment) latest() *deployment {
	for next := d.successor.Load(); next != nil; next = d.successor.Load() {
		d = next
	}
	return d
}

// Address returns where a call goes, or "" if only its binding knows.
func (p *Process) Address(c vm.Call) string {
	if c.Address == "" && c.Port.Index < len(p.Addresses) {
		return p.Addresses[c.Port.Index]
	}
	return c.Address
}

// A family is the versions of one process that take messages. It is immutable.
type family struct {
	// current starts the new instances. It is nil if the process is retired.
	current *deployment
	// versions begins with current, if there is one.
	versions []*deployment
}

type deploymentRef struct {
	backend *backend
	id      store.DeploymentID
}

type catalog struct {
	// changing is held to deploy or rebuild, which is slow.
	changing sync.Mutex

	mu          sync.RWMutex
	families    map[string]family
	names       map[*vm.Route]string
	deployments map[deploymentRef]*deployment
	// broken has the versions, all in the durable store, that cannot be rebuilt.
	broken map[store.DeploymentID]bool
}

func (c *catalog) init() {
	c.families = map[string]family{}
	c.names = map[*vm.Route]string{}
	c.deployments = map[deploymentRef]*deployment{}
	c.broken = map[store.DeploymentID]bool{}
}

func (e *Engine) backendOf(p *Process) *backend {
	if p.InMemory {
		return e.backends[len(e.backends)-1]
	}
	return e.backends[0]
}

// liveRefs returns the versions that have live instances.
func (e *Engine) liveRefs(ctx context.Context) (map[deploymentRef]bool, error) {
	live := map[deploymentRef]bool{}
	for _, b := range e.backends {
		ids, err := b.liveDeployments(ctx)
		if err != nil {
			return nil, b.failedUnder(ctx, "count instances", err)
		}
		for _, id := range ids {
			live[deploymentRef{b, id}] = true
		}
	}
	return live, nil
}

func (d *deployment) ref() deploymentRef { return deploymentRef{d.backend, d.id} }

func (b *backend) liveDeployments(ctx context.Context) ([]store.DeploymentID, error) {
	counts, err := b.store.Counts(ctx)
	return store.Live(counts), err
}

// Processes returns the versions that take messages, in order of name. For each
// process the deployed one is first, and then come those that were replaced or
// rebuilt and may have live instances.
func (e *Engine) Processes() []*Process {
	c := &e.catalog
	c.mu.RLock()
	defer c.mu.RUnlock()
	var all []*Process
	for _, name := range slices.Sorted(maps.Keys(c.families)) {
		for _, d := range c.families[name].versions {
			all = append(all, d.Process)
		}
	}
	return all
}

func (c *catalog) add(d *deployment, f family) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.know(d); len(f.versions) > 0 {
		c.families[d.name] = f
	}
}

func (c *catalog) know(d *deployment) {
	if old := c.deployments[d.ref()]; old != nil && old != d && old.Program == d.Program && d.successor.Load() == nil {
		old.successor.Store(d)
	}
	c.deployments[d.ref()] = d
	if d.backend.durable {
		delete(c.broken, d.id)
	}
	for _, port := range d.Program.Ports {
		for _, r := range port.Routes {
			c.names[r] = d.name
		}
	}
}

func (c *catalog) family(name string) family {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.families[name]
}

func (c *catalog) familyOf(r *vm.Route) family {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.families[c.names[r]]
}

// starter returns the version that starts instances of a process in b, or nil.
func (c *catalog) starter(b *backend, p store.ProcessID) *deployment {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, f := range c.families {
		if d := f.current; d != nil && d.backend == b && d.process == p {
			return d
		}
	}
	return nil
}

func (c *catalog) brokenIn(b *backend) []store.DeploymentID {
	if !b.durable {
		return nil
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	return slices.Collect(maps.Keys(c.broken))
}

// find returns nil and no error for a version that was never asked for.
func (c *catalog) find(ref deploymentRef) (*deployment, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if ref.backend.durable && c.broken[ref.id] {
		return nil, ErrNoProgram
	}
	return c.deployments[ref], nil
}

func (e *Engine) rebuildLive(ctx context.Context, b *backend) error {
	ids, err := b.liveDeployments(ctx)
	if err != nil {
		return err
	}
	for _, id := range slices.Backward(ids) {
		if _, err := e.deployment(b, id); errors.Is(err, ErrStore) {
			return err
		}
	}
	return nil
}

// deployment returns a stored version, and rebuilds it the first time if it was
// not deployed. Its error is ErrNoProgram, ErrStore or, after Close, ErrShutdown.
func (e *Engine) deployment(b *backend, id store.DeploymentID) (*deployment, error) {
	c, ref := &e.catalog, deploymentRef{b, id}
	if d, err := c.find(ref); d != nil || err != nil {
		return d, err
	}
	c.changing.Lock()
	defer c.changing.Unlock()
	if d, err := c.find(ref); d != nil || err != nil {
		return d, err
	}
	stored, err := b.store.Deployment(context.Background(), id)
	if err != nil {
		return nil, b.failed("read a deployment", err)
	}
	live, err := b.liveDeployments(context.Background())
	if err != nil {
		return nil, b.failed("count instances", err)
	}
	p, err := e.rebuild(stored)
	if err != nil {
		e.log.Error("cannot rebuild a stored version; its instances are left as they are",
			"process", stored.Name, "version", stored.Hash, "error", err)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.broken[id] = true
		return nil, ErrNoProgram
	}
	d := &deployment{Process: p, backend: b, id: id, process: stored.Process, name: stored.Name}
	f := c.family(d.name)
	if slices.Contains(live, id) {
		f.versions = append(slices.Clip(f.versions), d)
	}
	c.add(d, f)
	return d, nil
}

func (e *Engine) rebuild(d store.Deployment) (p *Process, err error) {
	if e.options.Rebuild == nil {
		return nil, errors.New("the engine has no way to compile it")
	}
	defer e.rescue(&err, "rebuilding a process")
	return e.options.Rebuild(d.Name, d.Hash, d.Archive)
}
